/* The kernels of one instruction set and precision. They work on runs of consecutive sites, in
 * plain arrays, and know no lattice. The output may be one of the inputs, but for the hop's. */
#ifndef DWF_SIMD_KERNELS_H
#define DWF_SIMD_KERNELS_H

#include "dwf/lattice.h"
#include "simd/fifth_table.h"
#include "simd/format.h"
#include "simd/step.h"

enum { DWF_MOST_TERMS = 10, DWF_MOST_FIFTH_TERMS = 4, DWF_WEIGHT_REALS = 8 };

/* An array of sites. */
typedef struct dwf_operand {
    char *start;
    int64_t step;  /* to the next site; 0 if the array holds only the run at hand */
    int64_t ahead; /* how many bytes ahead to prefetch; 0 for none */
    bool passes;   /* the caches by: it is not needed again soon */
} dwf_operand;

typedef struct dwf_hop_plan {
    const dwf_step *steps;
    const dwf_forecast *forecast;
    int64_t forecast_lag; /* in bytes of the input: some of a site's wide chunks */
    /* [step][leg][row][column][re, im]: as they multiply, times -1/2. If these pass the caches by,
     * so do the last reads of sites. */
    dwf_operand links;
    /* NULL but in the temporal gauge. There only the steps with a leg that wraps around in t have
     * their links in t, and this counts those before each step. */
    const int32_t *wraps_before;
    const dwf_format *in_format;
    const char *in;
    const float *scales; /* of a 16-bit input */
    const char *halo;    /* half spinors; NULL where no step needs one */
    bool is_adjoint;
} dwf_hop_plan;

typedef struct dwf_rotation {
    const dwf_complex *matrices; /* [site][row][column] */
    bool is_adjoint;
} dwf_rotation;

/* What a kernel is to do. It is set up once, for many runs. */
typedef struct dwf_task {
    const dwf_format *format; /* of the output, or else of the inputs */
    dwf_operand out;
    bool streams; /* store past the caches; the caller fences */
    int count;
    dwf_operand in[DWF_MOST_TERMS];
    double factors[DWF_MOST_TERMS];
    double *values; /* for the sites of a run */
    union {
        const dwf_hop_plan *plan;
        const dwf_fifth_table *table;
        const char *weights;
        dwf_rotation rotation;
        const dwf_format *in_format;
        float *scales; /* of the 16-bit operand */
    };
} dwf_task;

/* Does the task on the run of sites from `first` on. */
typedef void dwf_kernel(const dwf_task *task, int64_t first, int64_t sites);

typedef enum dwf_kernel_kind {
    DWF_KERNEL_HOP, /* If it has an input besides its plan's, it only prefetches that. */
    /* The sum of `count` inputs, which may be none, times their factors. Unless `values` is NULL,
     * it gets |out|^2 for each site, computed in the precision of the field. */
    DWF_KERNEL_COMBINE,
    /* The same, for up to DWF_MOST_FIFTH_TERMS, with the table applied to the first. */
    DWF_KERNEL_FIFTH,
    DWF_KERNEL_TIMES_I,
    DWF_KERNEL_WEIGH,   /* the first input times the weights, plus the second if there is one */
    DWF_KERNEL_ROTATE,  /* in colour */
    DWF_KERNEL_CONVERT, /* from the other precision */
    /* Re <x, y> in double precision: for each site; or for each site and, fastest, each slice. */
    DWF_KERNEL_DOT,
    DWF_KERNEL_DOT_COLUMNS,
    /* For 16-bit fields. NULL but in single precision, on AVX2 and AVX-512. */
    DWF_KERNEL_FIXED_HOP,
    DWF_KERNEL_PACK,
    DWF_KERNEL_UNPACK,
    DWF_KERNEL_KINDS
} dwf_kernel_kind;

/* One site to project, and the leg by which its receiver will reach it. */
typedef struct dwf_face_site {
    int32_t slot, leg;
} dwf_face_site;

enum { DWF_TRANSFER_SITES_AHEAD = 4 };

/* A host's spinors: slice s of the site lies `offset` bytes past slices[s]. */
typedef struct dwf_host_site {
    char *const *slices;
    int64_t offset;
    int64_t offset_ahead; /* of the site that many on */
    bool is_single, transposed;
} dwf_host_site;

typedef struct dwf_kernels {
    int lanes, real_bytes;
    dwf_kernel *run[DWF_KERNEL_KINDS];

    /* The half spinors that the hop would make of these sites of its input. */
    void (*project)(const dwf_hop_plan *plan, char *out, const dwf_face_site *faces, int64_t count);

    /* Lays out weights[chirality][s] for DWF_KERNEL_WEIGH. That takes DWF_WEIGHT_REALS for each
     * slice, up to a whole number of wide chunks. */
    void (*tabulate_weights)(const dwf_format *format, char *table,
                             const double complex *const weights[2]);

    void (*import_site)(const dwf_format *format, char *site, const dwf_host_site *host);
    void (*export_site)(const dwf_format *format, const char *site, const dwf_host_site *host);
} dwf_kernels;

/* `isa` is available, and not the default. */
const dwf_kernels *dwf_kernels_for(dwf_isa isa, dwf_precision precision);

dwf_format dwf_format_for(const dwf_kernels *kernels, int ls);
dwf_format dwf_format_in_16_bits(dwf_format single);

#endif
