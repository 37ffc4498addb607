/* Gauge and propagator files. The format is told from the content (docs/files.md).
 * Every rank must see the file under the same path. Options and reports may be NULL. */
#ifndef DWF_IO_H
#define DWF_IO_H

#include "dwf/fermion.h"
#include "dwf/gauge.h"

/* Sizes of strings, with the final NUL. */
enum { DWF_LABEL_BYTES = 256, DWF_MAX_TEXT_BYTES = 65536 };

typedef enum dwf_file_format {
    DWF_FORMAT_NERSC,
    DWF_FORMAT_ILDG,
    DWF_FORMAT_SCIDAC,
    DWF_FORMAT_MILC,
    DWF_FORMAT_OPENQCD,
    DWF_FORMAT_DDALPHAAMG
} dwf_file_format;

typedef enum dwf_checksum_kind {
    DWF_CHECKSUM_NONE,
    DWF_CHECKSUM_NERSC,  /* one word; the second is 0 */
    DWF_CHECKSUM_SCIDAC, /* suma, sumb */
    DWF_CHECKSUM_MILC    /* sum29, sum31 */
} dwf_checksum_kind;

typedef struct dwf_checksum {
    dwf_checksum_kind kind;
    uint32_t words[2];
} dwf_checksum;

/* Where a configuration comes from. What a file does not say is empty, or 0. */
typedef struct dwf_gauge_labels {
    int64_t sequence_number; /* the trajectory */
    char ensemble_id[DWF_LABEL_BYTES];
    char ensemble_label[DWF_LABEL_BYTES];
    char logical_name[DWF_LABEL_BYTES]; /* ILDG's LFN */
} dwf_gauge_labels;

/* What a file says of itself. */
typedef struct dwf_file_info {
    dwf_file_format format;
    int dims[4];
    dwf_precision precision;
    bool big_endian;
    int rows;                     /* of each link: 3, 2, or 1 for GLU's eight parameters */
    int fields;                   /* a LIME file may hold several; the first is read */
    int64_t bytes;                /* of the whole file */
    dwf_checksum checksum;        /* as stored */
    double plaquette, link_trace; /* as stated, scaled to 1 for unit links; NaN if not stated */
    dwf_gauge_labels labels;      /* bytes from the file: escape them before printing */
    uint64_t reserved[8];
} dwf_file_info;

typedef struct dwf_read_options {
    bool as_stored;     /* leave a folded-in boundary sign in the links */
    bool ignore_checks; /* accept links that fail a check; the report still says which */
    uint64_t reserved[8];
} dwf_read_options;

typedef enum dwf_verdict { DWF_NOT_CHECKED, DWF_PASSED, DWF_FAILED } dwf_verdict;

typedef struct dwf_read_report {
    dwf_file_info file;
    dwf_checksum checksum;        /* computed; of SciDAC's kind if the file has none */
    double plaquette, link_trace; /* computed from the links as stored */
    /* DWF_NOT_CHECKED: the file has no such value. A plaquette from a source that is known to be
     * unreliable can fail without failing the read, if the checksum passed. */
    dwf_verdict checksum_verdict, plaquette_verdict, link_trace_verdict;
    /* Links must be finite, and in a file without a checksum each must be unitary or zero. */
    dwf_verdict links_verdict;
    /* The file has det U_mu = -1 on exactly one whole slice: an antiperiodic sign. It has been
     * taken out of the links, unless they were asked for as stored. */
    bool folded_sign[4];
    int64_t negative_links; /* others with det U = -1, which are left as they are */
    int64_t zero_links;     /* as open boundaries have */
    uint64_t reserved[8];
} dwf_read_report;

/* Zeros give a NERSC file of three rows in double precision, and replace nothing. */
typedef struct dwf_write_options {
    dwf_file_format format; /* DWF_FORMAT_NERSC or DWF_FORMAT_ILDG */
    dwf_precision precision;
    bool two_rows; /* NERSC only; refused unless every third row follows from the other two */
    bool overwrite;
    const dwf_gauge_labels *labels;
    uint64_t reserved[8];
} dwf_write_options;

typedef struct dwf_propagator_options {
    dwf_precision precision; /* of the file */
    bool overwrite;
    const char *text; /* UTF-8, kept in the file: the place for parameters */
    uint64_t reserved[8];
} dwf_propagator_options;

/* "NERSC", "ILDG", "SciDAC", "MILC", "openQCD" or "DDalphaAMG" */
DWF_API const char *dwf_file_format_name(dwf_file_format format);

/* The lattice of a file, from its header alone. */
DWF_API dwf_status dwf_gauge_file_dims(dwf_comm *comm, const char *path, int dims[4]);

/* Reads the header, and checks it against the file's size. `dims` is the lattice that the caller
 * expects, or NULL or zeros for any. A file that states none needs it: DWF_ERROR_ARGUMENT. */
DWF_API dwf_status dwf_gauge_file_info(dwf_comm *comm, const char *path, const int dims[4],
                                       dwf_file_info *info);

/* Reads links for the lattice of `gauge`, and verifies the file's checksum and plaquette. A
 * folded-in antiperiodic sign is taken out, so that an action's phases mean the same for every
 * file. A failure in the header leaves the old links. After a later one, nothing can be computed
 * from `gauge` until it is filled again. */
DWF_API dwf_status dwf_gauge_read(dwf_gauge *gauge, const char *path);

/* The same. The report is also filled in when a check fails. */
DWF_API dwf_status dwf_gauge_read_with(dwf_gauge *gauge, const char *path,
                                       const dwf_read_options *options, dwf_read_report *report);

/* The file appears under `path` only when it is whole and on disk. `written` describes it. */
DWF_API dwf_status dwf_gauge_write(const dwf_gauge *gauge, const char *path,
                                   const dwf_write_options *options, dwf_file_info *written);

/* Fails now if a write to `path` could not begin: for use before a long computation. */
DWF_API dwf_status dwf_file_check_output(dwf_comm *comm, const char *path, bool overwrite);

/* A SciDAC file that QDP++ reads as a LatticePropagator. columns[3 spin + colour] is the solution
 * for that spin and colour of the source: a whole 4D field, of either precision. */
DWF_API dwf_status dwf_propagator_write(dwf_fermion *const columns[12], const char *path,
                                        const dwf_propagator_options *options);

/* The lattice, precision and checksum of such a file, and its text, cut to `text_bytes` with the
 * final NUL. `text` may be NULL. */
DWF_API dwf_status dwf_propagator_file_info(dwf_comm *comm, const char *path, dwf_file_info *info,
                                            char *text, size_t text_bytes);

/* Verifies the checksum. A failure in the header leaves the columns; a later one zeroes them. */
DWF_API dwf_status dwf_propagator_read(dwf_fermion *const columns[12], const char *path);

#endif
