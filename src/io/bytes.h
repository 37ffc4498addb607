/* Numbers as they lie in files, at any alignment and in either byte order. */
#ifndef DWF_IO_BYTES_H
#define DWF_IO_BYTES_H

#include <endian.h>
#include <string.h>

#include "dwf/base.h"

typedef union dwf_float_bits {
    float real;
    uint32_t bits;
} dwf_float_bits;

typedef union dwf_double_bits {
    double real;
    uint64_t bits;
} dwf_double_bits;

static inline int dwf_real_bytes(dwf_precision precision)
{
    return precision == DWF_SINGLE ? 4 : 8;
}

static inline uint32_t dwf_get32(const void *bytes, bool big_endian)
{
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return big_endian ? be32toh(word) : le32toh(word);
}

static inline uint64_t dwf_get64(const void *bytes, bool big_endian)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return big_endian ? be64toh(word) : le64toh(word);
}

static inline double dwf_get_real(const void *bytes, dwf_precision precision, bool big_endian)
{
    if (precision == DWF_SINGLE)
        return (dwf_float_bits){.bits = dwf_get32(bytes, big_endian)}.real;
    return (dwf_double_bits){.bits = dwf_get64(bytes, big_endian)}.real;
}

/* Every format that is written is big endian. */
static inline void dwf_put_real(void *bytes, dwf_precision precision, double value)
{
    if (precision == DWF_SINGLE) {
        const uint32_t word = htobe32((dwf_float_bits){.real = (float)value}.bits);
        memcpy(bytes, &word, sizeof word);
    } else {
        const uint64_t word = htobe64((dwf_double_bits){.real = value}.bits);
        memcpy(bytes, &word, sizeof word);
    }
}

#endif
