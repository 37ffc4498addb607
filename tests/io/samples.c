/* Every format and quirk that must be read. */
#include "io/sample.h"
#include "io/sample_texts.h"

/* clang-format off */
#define CHECKED_NERSC .format = DWF_FORMAT_NERSC, .checksum = DWF_CHECKSUM_NERSC, .has_plaquette = true
#define CHECKED_ILDG .format = DWF_FORMAT_ILDG, .checksum = DWF_CHECKSUM_SCIDAC
#define CHECKED_SCIDAC .format = DWF_FORMAT_SCIDAC, .checksum = DWF_CHECKSUM_SCIDAC
#define MILC(magic) .format = DWF_FORMAT_MILC, .precision = DWF_SINGLE, .milc_magic = (magic)
#define SINGLE .precision = DWF_SINGLE
#define LITTLE .little_endian = true

const sample samples[] = {
    {"nersc", CHECKED_NERSC,
     .text = NERSC(THREE_ROWS DIMENSIONS CHECKS ENCODING("IEEE64BIG"))},
    {"nersc-cps", CHECKED_NERSC, LITTLE, .two_rows = true,
     .text = NERSC(TWO_ROWS DIMENSIONS "PLAQUETTE  = {plaquette%.8f}\nBOUNDARY_1 = GPARITY\n"
                   "BOUNDARY_4 = ANTIPERIODIC\nCHECKSUM = {suma%8x}\nENSEMBLE_ID = a = b\n"
                   "ENSEMBLE_LABEL = two words\nSEQUENCE_NUMBER = 500\n" ENCODING("IEEE64LITTLE"))},
    {"nersc-checksum-first", CHECKED_NERSC, SINGLE, .two_rows = true,
     .text = NERSC(CHECKS TWO_ROWS DIMENSIONS ENCODING("IEEE32BIG"))},
    {"nersc-32-little", CHECKED_NERSC, SINGLE, LITTLE,
     .text = NERSC(THREE_ROWS DIMENSIONS CHECKS "CRC32HASH = 0\n" ENCODING("IEEE32LITTLE"))},
    {"nersc-bare-32-big", CHECKED_NERSC, SINGLE, .two_rows = true,
     .text = NERSC(TWO_ROWS DIMENSIONS CHECKS ENCODING("IEEE32"))},
    {"nersc-bare-32-little", CHECKED_NERSC, SINGLE, LITTLE,
     .text = NERSC(THREE_ROWS DIMENSIONS CHECKS ENCODING("IEEE32"))},
    {"nersc-bare-64-big", CHECKED_NERSC,
     .text = NERSC(THREE_ROWS DIMENSIONS CHECKS ENCODING("IEEE64"))},
    {"nersc-bare-64-little", CHECKED_NERSC, LITTLE, .two_rows = true,
     .text = NERSC(TWO_ROWS DIMENSIONS CHECKS ENCODING("IEEE64"))},
    {"nersc-milc", CHECKED_NERSC, SINGLE, .two_rows = true,
     .text = NERSC(TWO_ROWS DIMENSIONS CHECKS
                   "MILC_INFO = -------BEGIN-------\nplaquette = 7\nMILC_INFO = -------END-------\n")},
    {"nersc-grid", CHECKED_NERSC,
     .text = NERSC(THREE_ROWS "STORAGE_FORMAT = \n" DIMENSIONS "PLAQUETTE  = {plaquette%.5f}\n"
                   "CHECKSUM = {suma%10x}\nSCIDAC_CHECKSUMA =          0\nSEQUENCE_NUMBER = \n"
                   ENCODING("IEEE64BIG"))},
    {"nersc-fortran", DWF_FORMAT_NERSC, LITTLE, .has_plaquette = true,
     .text = NERSC(DIMENSIONS ENCODING("IEEE64LITTLE") "DATATYPE = 4D_SU3_GAUGE_3X3\nCHECKSUM = 1234567\n"
                   "PLAQUETTE =  {plaquette%.14f}E+000\nLINK_TRACE =  {trace%.14f}D-000\n")},
    {"nersc-glu", CHECKED_NERSC, .eight_parameters = true,
     .text = NERSC("DATATYPE = 4D_SU3_GAUGE_SMALL\n" DIMENSIONS CHECKS ENCODING("IEEE64BIG"))},
    {"nersc-unchecked", DWF_FORMAT_NERSC, .text = NERSC(THREE_ROWS DIMENSIONS)},
    {"nersc-edited", CHECKED_NERSC,
     .text = "\xef\xbb\xbf\r\n begin_header \r\n\r\n\tdatatype\t=\t4d_su3_gauge_3X3\r\n"
             "Dimension_1={x}\r\n dimension_2  =  {y} \r\nDIMENSION_3 = {z}\r\n\r\nDIMENSION_4 = {t}\r\n"
             "DIMENSION_4 = {t}\r\nchecksum = 0X{suma%X}\r\nplaquette = {plaquette%+.9E}\r\n"
             "floating_point = ieee64big\r\n End_Header  \r\n\r\n"},

    {"ildg", CHECKED_ILDG,
     .records = {SINGLE_FILE, {"scidac-file-xml", "<gauge/>"}, DOUBLE_LINKS,
                 {"scidac-record-xml", "no XML"}, ILDG_FORMAT("su3gauge", "64"), ILDG_DATA, RIGHT_SUMS}},
    {"ildg-tmlqcd", CHECKED_ILDG, .has_plaquette = true,
     .records = {{"xlf-info", "plaquette = {plaquette%.12f}\n trajectory nr = 42\n beta = 6, mu = 0\n"},
                 ILDG_FORMAT("su3gauge", "64"), ILDG_DATA, RIGHT_SUMS, {"ildg-data-lfn", "lfn://a/b"}}},
    {"ildg-grid", CHECKED_ILDG, .has_plaquette = true,
     .records = {{"grid-format", "<FieldMetaData><ensemble_id />\n<sequence_number>7</sequence_number></FieldMetaData>"},
                 SINGLE_FILE, {"scidac-record-xml", ELEMENT("plaq", "{plaquette}") ELEMENT("linktr", "{trace}")},
                 DOUBLE_LINKS, ILDG_FORMAT("su3gauge", "64"), {"ildg-data-lfn", "name"}, ILDG_DATA, RIGHT_SUMS}},
    {"ildg-foreign", DWF_FORMAT_ILDG, SINGLE,
     .records = {{"alien", "Hello\n"},
                 {"ildg-format", "\n" XML "<ildgFormat a=\"unclosed>" ELEMENT("precision", "32") EXTENTS},
                 ILDG_DATA}},
    {"ildg-edited", CHECKED_ILDG,
     .records = {{"ILDG-Format", "<FIELD> SU3Gauge </FIELD>\r\n\r\n<Precision >\r\n 64\r\n</Precision>\r\n"
                                 "<LX> {x}</LX><ly unit='a'>{y} </ly><lz>\t{z}</lz><lt>{t}</lt>"},
                 ILDG_DATA, SUMS(" {suma%08X} ", "\r\n{sumb}")}},
    {"ildg-two-rows", CHECKED_ILDG, .two_rows = true,
     .records = {{"ildg-format", ELEMENT("rows", "2") ELEMENT("precision", "64") EXTENTS}, ILDG_DATA, RIGHT_SUMS}},
    {"ildg-bare-64", DWF_FORMAT_ILDG, .records = {ILDG_DATA}},
    {"ildg-bare-32", DWF_FORMAT_ILDG, SINGLE, .records = {ILDG_DATA}},
    {"scidac", CHECKED_SCIDAC, .records = {SINGLE_FILE, DOUBLE_LINKS, SCIDAC_DATA, RIGHT_SUMS}},
    {"scidac-old", CHECKED_SCIDAC, SINGLE,
     .records = {PRIVATE_FILE("multifile", "0"), PRIVATE_RECORD("Lattice", "F", "72", "4"),
                 SCIDAC_DATA, RIGHT_SUMS}},
    {"scidac-grid", CHECKED_SCIDAC,
     .records = {SINGLE_FILE, {"scidac-record-xml", "<a/>"}, DOUBLE_LINKS, ILDG_DATA, RIGHT_SUMS}},
    {"scidac-grid-record-only", CHECKED_SCIDAC,
     .records = {{"grid-format", ELEMENT("dimension", ELEMENT("elem", "{x}") ELEMENT("elem", "{y}")
                                                      ELEMENT("elem", "{z}") ELEMENT("elem", "{t}"))},
                 DOUBLE_LINKS, ILDG_DATA, {"grid-field-norm", "1"}, RIGHT_SUMS}},
    {"scidac-several", CHECKED_SCIDAC,
     .records = {SINGLE_FILE, PRIVATE_RECORD("Real", "F", "4", "1"), {"scidac-binary-data", "1234"},
                 SUMS("1", "2"), DOUBLE_LINKS, SCIDAC_DATA, RIGHT_SUMS, DOUBLE_LINKS,
                 {"scidac-binary-data", "a second field"}, SUMS("3", "4")}},

    {"milc", MILC(20103), .checksum = DWF_CHECKSUM_MILC},
    {"milc-little", MILC(20103), LITTLE, .checksum = DWF_CHECKSUM_MILC},
    {"milc-info", MILC(20103), .checksum = DWF_CHECKSUM_MILC, .has_plaquette = true,
     .text = "gauge.ssplaq = {plaquette3%f}\ngauge.stplaq = {plaquette3%f}\ngauge.nersc_linktr = {trace%e}\n"},
    {"milc-site-list", MILC(20103), LITTLE, .checksum = DWF_CHECKSUM_MILC, .has_site_list = true},
    {"milc-v1", MILC(59354)},
    {"milc-v1-little", MILC(59354), LITTLE},
    {"milc-1996", MILC(53546)},
    {"milc-1996-site-list", MILC(53546), LITTLE, .has_site_list = true},

    {"openqcd", DWF_FORMAT_OPENQCD, LITTLE, .has_plaquette = true},
    {"ddalphaamg", DWF_FORMAT_DDALPHAAMG, LITTLE, .has_plaquette = true},
};
/* clang-format on */

const int sample_count = sizeof samples / sizeof samples[0];
