/* Global access to anything that can read and write one of its sites. */
#ifndef DWF_STENCIL_ACCESS_H
#define DWF_STENCIL_ACCESS_H

#include "lattice/lattice.h"

typedef struct dwf_site_store {
    dwf_lattice *lattice;
    dwf_parity parity;
    size_t site_bytes;
    void *field;
    /* `site` is lexicographic in this rank's block. */
    void (*read)(const void *field, int32_t site, void *value);
    void (*write)(void *field, int32_t site, const void *value);
} dwf_site_store;

typedef enum dwf_deposit { DWF_REPLACE, DWF_ADD_DOUBLES, DWF_ADD_FLOATS } dwf_deposit;

dwf_status dwf_store_gather(const dwf_site_store *store, int64_t count, const int (*sites)[4],
                            void *values);
dwf_status dwf_store_deposit(const dwf_site_store *store, dwf_deposit how, int64_t count,
                             const int (*sites)[4], const void *values);

#endif
