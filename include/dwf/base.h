/* Statuses, and the small types that every other header uses. */
#ifndef DWF_BASE_H
#define DWF_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define DWF_API extern "C" __attribute__((visibility("default")))
#else
#define DWF_API __attribute__((visibility("default")))
#endif

enum { DWF_MAX_LS = 256, DWF_MAX_EXTENT = 16384 };

typedef enum dwf_status {
    DWF_OK,
    DWF_ERROR_ARGUMENT,
    DWF_ERROR_MEMORY,
    DWF_ERROR_UNSUPPORTED, /* by this build or this processor, or beyond a stated limit */
    DWF_ERROR_IO,          /* a file cannot be opened, read or written */
    DWF_ERROR_FORMAT,      /* a file is damaged, or of a kind that is not known */
    DWF_ERROR_COMM,
    /* A solve that ends in one of these still returns its best x and that x's true residual. */
    DWF_LIMIT_REACHED,
    DWF_STALLED,
    DWF_NOT_FINITE,
    DWF_STOPPED /* by the caller's monitor */
} dwf_status;

/* Laid out as C's double _Complex and C++'s std::complex<double> are. */
typedef struct dwf_complex {
    double re, im;
} dwf_complex;

typedef enum dwf_precision { DWF_DOUBLE, DWF_SINGLE } dwf_precision;

/* A site is even when x + y + z + t is, in global coordinates. */
typedef enum dwf_parity { DWF_EVEN, DWF_ODD, DWF_WHOLE } dwf_parity;

/* An operator X as itself, as X^+, or as X^+ X. */
typedef enum dwf_mode { DWF_PLAIN, DWF_ADJOINT, DWF_NORMAL } dwf_mode;

/* The cause of this thread's last status other than DWF_OK. */
DWF_API const char *dwf_error_message(void);

/* A few words for a status, such as "out of memory". */
DWF_API const char *dwf_status_name(dwf_status status);

/* "major.minor.patch" */
DWF_API const char *dwf_version(void);

#endif
