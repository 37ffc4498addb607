/* The kernels of one instruction set and precision. They work on runs of consecutive sites, in
 * plain arrays, and know no lattice. A run's output may be one of its inputs, but for the hop's. */
#ifndef DWF_SIMD_KERNELS_H
#define DWF_SIMD_KERNELS_H

#include "dwf/lattice.h"
#include "simd/fifth_table.h"
#include "simd/format.h"
#include "simd/step.h"

enum { DWF_MOST_TERMS = 10, DWF_MOST_STREAMS = 4, DWF_WEIGHT_REALS = 8 };

typedef struct dwf_run {
    const dwf_format *format; /* of the output */
    char *out;
    int64_t sites;
    bool streams; /* store past the caches; the caller fences */
} dwf_run;

/* An array that is read in step with the hop's output, and that the hop prefetches. */
typedef struct dwf_stream {
    const char *start;
    int64_t site_bytes;
} dwf_stream;

typedef struct dwf_hop_plan {
    const dwf_step *steps;
    const char *links; /* [step][leg][row][column][re, im]: as they multiply, times -1/2 */
    const dwf_format *in_format;
    const char *in;
    const float *scales; /* of a 16-bit input */
    const char *halo;    /* half spinors; NULL where no step needs one */
    bool is_adjoint;
    int steps_ahead; /* to prefetch; 0 for none */
    int stream_count;
    dwf_stream streams[DWF_MOST_STREAMS];
} dwf_hop_plan;

/* One site to project, and the leg by which its receiver will reach it. */
typedef struct dwf_face_site {
    int32_t slot, leg;
} dwf_face_site;

typedef struct dwf_term {
    double factor;
    const char *in;
} dwf_term;

enum { DWF_TRANSFER_SITES_AHEAD = 4 };

/* A host's spinors: slice s of the site lies `offset` bytes past slices[s]. */
typedef struct dwf_host_site {
    char *const *slices;
    int64_t offset;
    int64_t offset_ahead; /* of the site that many on */
    bool is_single, transposed;
} dwf_host_site;

typedef struct dwf_hop_kernels {
    /* The hop, for the steps from `first` on. */
    void (*sites)(const dwf_run *run, const dwf_hop_plan *plan, int64_t first);
    /* The half spinors that the hop would make of these sites of its input. */
    void (*faces)(const dwf_run *run, const dwf_hop_plan *plan, const dwf_face_site *faces);
} dwf_hop_kernels;

typedef struct dwf_kernels {
    int lanes, real_bytes;
    dwf_hop_kernels hop;

    /* For 16-bit fields. NULL but in single precision, on AVX2 and AVX-512. */
    dwf_hop_kernels fixed_hop;
    void (*pack)(const dwf_run *run, const char *in, float *scales);
    void (*unpack)(const dwf_run *run, const char *in, const float *scales);

    /* The sum of `count` terms, which may be none. Unless `norms` is NULL, it gets |out|^2 for each
     * site, computed in the precision of the field. */
    void (*combine)(const dwf_run *run, const dwf_term *terms, int count, double *norms);
    void (*times_i)(const dwf_run *run, const char *in);
    void (*fifth)(const dwf_run *run, const char *in, const dwf_fifth_table *table);
    /* out = w x + y, where y may be NULL, and w is weights[chirality][s] as a table. That takes
     * DWF_WEIGHT_REALS for each slice, up to a whole number of wide chunks. */
    void (*tabulate_weights)(const dwf_format *format, char *table,
                             const double complex *const weights[2]);
    void (*weigh)(const dwf_run *run, const char *table, const char *x, const char *y);
    /* From the other precision. */
    void (*convert)(const dwf_run *run, const char *in, const dwf_format *in_format);

    /* Re <x, y> in double precision: for each site; or for each site and, fastest, each slice. */
    void (*dot)(const dwf_run *run, const char *x, const char *y, double *dots);
    void (*dot_columns)(const dwf_run *run, const char *x, const char *y, double *dots);

    void (*import_site)(const dwf_format *format, char *site, const dwf_host_site *host);
    void (*export_site)(const dwf_format *format, const char *site, const dwf_host_site *host);
} dwf_kernels;

/* `isa` is available, and not the default. */
const dwf_kernels *dwf_kernels_for(dwf_isa isa, dwf_precision precision);

dwf_format dwf_format_for(const dwf_kernels *kernels, int ls);
dwf_format dwf_format_in_16_bits(dwf_format single);

#endif
