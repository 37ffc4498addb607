/* Pieces of headers, for sample.h. */
#ifndef TESTS_IO_SAMPLE_TEXTS_H
#define TESTS_IO_SAMPLE_TEXTS_H

/* clang-format off */
#define DIMENSIONS "DIMENSION_1 = {x}\nDIMENSION_2 = {y}\nDIMENSION_3 = {z}\nDIMENSION_4 = {t}\n"
#define CHECKS "CHECKSUM = {suma}\nLINK_TRACE = {trace}\nPLAQUETTE = {plaquette}\n"
#define THREE_ROWS "DATATYPE = 4D_SU3_GAUGE_3x3\n"
#define TWO_ROWS "DATATYPE = 4D_SU3_GAUGE\n"
#define ENCODING(name) "FLOATING_POINT = " name "\n"
#define NERSC(lines) "BEGIN_HEADER\n" lines "END_HEADER\n"

#define XML "<?xml version=\"1.0\" encoding=\"UTF-8\"?>"
#define ELEMENT(tag, text) "<" tag ">" text "</" tag ">"
#define EXTENTS ELEMENT("lx", "{x}") ELEMENT("ly", "{y}") ELEMENT("lz", "{z}") ELEMENT("lt", "{t}")
#define ILDG_FORMAT(group, bits) \
    {"ildg-format", XML ELEMENT("ildgFormat", ELEMENT("field", group) ELEMENT("precision", bits) EXTENTS)}
#define PRIVATE_FILE(tag, text) \
    {"scidac-private-file-xml", XML ELEMENT("scidacFile", ELEMENT("dims", "{x} {y} {z} {t} ") ELEMENT(tag, text))}
#define SINGLE_FILE PRIVATE_FILE("volfmt", "0")
#define PRIVATE_RECORD(type, letter, bytes, count) \
    {"scidac-private-record-xml", XML ELEMENT("scidacRecord", ELEMENT("datatype", type) \
        ELEMENT("precision", letter) ELEMENT("typesize", bytes) ELEMENT("datacount", count))}
#define DOUBLE_LINKS PRIVATE_RECORD("QDP_D3_ColorMatrix", "D", "144", "4")
#define SUMS(a, b) {"scidac-checksum", XML ELEMENT("scidacChecksum", ELEMENT("suma", a) ELEMENT("sumb", b))}
#define RIGHT_SUMS SUMS("{suma}", "{sumb}")
#define ILDG_DATA {"ildg-binary-data", NULL}
#define SCIDAC_DATA {"scidac-binary-data", NULL}
/* clang-format on */

#endif
