/* A file's binary data: records of equal size, of which each rank moves its own. */
#ifndef DWF_IO_PAYLOAD_H
#define DWF_IO_PAYLOAD_H

#include "io/header.h"
#include "lattice/lattice.h"

/* A rank works through a list of items. Unless `locate` is set they are its sites, and the file
 * holds one record for each site, in lexicographic order. The callbacks run on several threads. */
typedef struct dwf_payload {
    const dwf_file *file;
    int64_t offset;
    int reals; /* of a record; at most DWF_PROPAGATOR_REALS */
    dwf_precision precision;
    bool big_endian;
    dwf_checksum_kind checksum_kind;

    const void *context;
    int64_t items;
    /* An item's record, or -1 to leave the item out. */
    int64_t (*locate)(const void *context, int64_t item);
    /* For reading. Returns false if the record counts towards the checksum under another item. */
    bool (*store)(const void *context, int64_t item, const double *values);
    /* For writing. */
    void (*fetch)(const void *context, int64_t item, double *values);
} dwf_payload;

/* The data of an open file, without the callbacks. */
dwf_payload dwf_payload_of(const dwf_file *file, const dwf_header *header);

/* Reads or writes, by which callback is set. Collective; `path` is for messages. */
dwf_status dwf_payload_move(const dwf_payload *payload, const dwf_lattice *lattice,
                            const char *path, dwf_checksum *checksum);

dwf_verdict dwf_checksum_verdict(const dwf_checksum *stored, const dwf_checksum *computed);

/* DWF_ERROR_FORMAT, with both in the message. */
dwf_status dwf_refuse_checksum(const dwf_checksum *stored, const dwf_checksum *computed);

/* The number in this rank's block of the site at global `x`, or -1 if another rank has it. */
static inline int64_t dwf_local_site(const dwf_geometry *geometry, const int x[4])
{
    int local[4];
    for (int mu = 0; mu < 4; mu++) {
        local[mu] = x[mu] - geometry->origin[mu];
        if (local[mu] < 0 || local[mu] >= geometry->local[mu])
            return -1;
    }
    return dwf_site_number(geometry->local, local);
}

static inline void dwf_global_coords(const dwf_geometry *geometry, int64_t local_site, int x[4])
{
    dwf_site_coords(geometry->local, local_site, x);
    for (int mu = 0; mu < 4; mu++)
        x[mu] += geometry->origin[mu];
}

#endif
