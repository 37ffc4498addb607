/* The LIME container, which ILDG and SciDAC files share. */
#ifndef DWF_IO_LIME_H
#define DWF_IO_LIME_H

#include "dwf/base.h"

/* A record is a big-endian header, its data, and zeros up to a multiple of 8 bytes. The header is
 * the magic number (4 bytes), version (2), flags (2), the data's length (8) and the type. */
enum { DWF_LIME_MAGIC = 0x456789ab, DWF_LIME_TYPE_BYTES = 128, DWF_LIME_HEADER_BYTES = 144 };

static inline int dwf_lime_padding(int64_t bytes)
{
    return (int)(-bytes & 7);
}

#endif
