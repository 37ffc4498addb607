/* Damaged and foreign files are refused by cause, and nothing is computed from them. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "dwf/field.h"
#include "io/harness.h"
#include "io/sample_texts.h"

static field links;

/* Only rank 0 parses, so on several ranks a part of each list shows that they agree. */
static int stride(void)
{
    return test_comm() ? 7 : 1;
}

/* It fails in its header, and so leaves the links as they were. */
static void assert_header_refused(const char *path, dwf_status status, const char *cause)
{
    dwf_gauge *gauge = make_gauge(&links);
    assert_refused(dwf_gauge_read(gauge, path), status, cause);
    assert_non_null(strstr(dwf_error_message(), path));
    assert_links(gauge, &links, 0);
    dwf_gauge_destroy(gauge);
}

/* It fails in its links. Returns the report. */
static dwf_read_report assert_links_refused(const char *path, const char *cause)
{
    dwf_gauge *gauge = make_gauge(&links);
    dwf_read_report refused, accepted;
    assert_refused(dwf_gauge_read_with(gauge, path, NULL, &refused), DWF_ERROR_FORMAT, cause);
    assert_spoilt(gauge);
    dwf_field *one_direction;
    assert_done(dwf_field_create_links(&one_direction, gauge, 0));
    dwf_field_edit(one_direction);
    dwf_field_destroy(one_direction);
    assert_spoilt(gauge);
    assert_refused(dwf_gauge_write(gauge, scratch("copy"), NULL, NULL), DWF_ERROR_ARGUMENT,
                   "failed to read");

    double trace;
    assert_done(
        dwf_gauge_read_with(gauge, path, &(dwf_read_options){.ignore_checks = true}, &accepted));
    assert_done(dwf_gauge_link_trace(gauge, &trace));
    assert_int_equal(accepted.checksum_verdict, refused.checksum_verdict);
    assert_int_equal(accepted.plaquette_verdict, refused.plaquette_verdict);
    dwf_gauge_destroy(gauge);
    return refused;
}

static void a_flipped_bit_is_noticed(void **state)
{
    (void)state;
    for (int i = 0; i < sample_count; i += stride()) {
        const sample *how = &samples[i];
        /* A checksum notices the least bit of a number. Unitarity needs a higher one. */
        const int size = how->precision == DWF_SINGLE ? 4 : 8, place = how->checksum ? 0 : size - 2;
        blob file = sample_file(how, &links);
        file.bytes[file.data_offset + file.data_bytes -
                   (how->little_endian ? size - place : 1 + place)] ^= how->checksum ? 1 : 0x40;
        const dwf_read_report report = assert_links_refused(
            save(file, "flipped"), how->checksum ? "checksum mismatch" : "not unitary");
        assert_int_equal(how->checksum ? report.checksum_verdict : report.links_verdict,
                         DWF_FAILED);
    }
}

static void a_byte_too_few_or_too_many_is_noticed(void **state)
{
    (void)state;
    for (int i = 0; i < sample_count; i += stride()) {
        const sample *how = &samples[i];
        blob shorter = sample_file(how, &links), longer = sample_file(how, &links);
        shorter.size--;
        longer.size++; /* onto its final NUL */
        /* This one ends its header with a blank line, which now looks like data. */
        const bool may_mislead = strcmp(how->name, "nersc-edited") == 0;
        assert_header_refused(save(shorter, "short"), DWF_ERROR_FORMAT,
                              may_mislead ? "wrong size" : "cut short");
        assert_header_refused(save(longer, "long"), DWF_ERROR_FORMAT,
                              how->records[0].type ? "LIME header" : "too long");
    }
}

static void swapped_sites_are_noticed(void **state)
{
    (void)state;
    const char *names[] = {"nersc", "nersc-checksum-first", "openqcd", "ildg", "milc"};
    for (int i = 0; i < 5; i++) {
        blob file = sample_file(sample_named(names[i]), &links);
        const size_t site_bytes = file.data_bytes / links.sites;
        char *first = file.bytes + file.data_offset, *other = first + 101 * site_bytes, kept[576];
        memcpy(kept, first, site_bytes);
        memcpy(first, other, site_bytes);
        memcpy(other, kept, site_bytes);
        assert_links_refused(save(file, "swapped"),
                             i < 3 ? "plaquette mismatch" : "checksum mismatch");
    }
}

static const char *save_nersc(const char *header)
{
    return save_sample(&(sample){"file", .checksum = DWF_CHECKSUM_NERSC, .text = header}, &links);
}

static void wrong_header_values_are_noticed(void **state)
{
    (void)state;
    assert_links_refused(save_nersc(NERSC(THREE_ROWS DIMENSIONS "LINK_TRACE = {plaquette}\n")),
                         "link trace mismatch");
    assert_links_refused(save_nersc(NERSC(THREE_ROWS DIMENSIONS "PLAQUETTE = 1\n")),
                         "plaquette mismatch");
    assert_links_refused(
        save_nersc(NERSC(THREE_ROWS DIMENSIONS "PLAQUETTE = {plaquette%.6f}000\n")),
        "plaquette mismatch");
    assert_links_refused(save_nersc(NERSC(THREE_ROWS DIMENSIONS ENCODING("IEEE64LITTLE"))),
                         "links are not");
    sample grid = *sample_named("ildg-grid");
    grid.records[2].text = ELEMENT("plaq", "{trace}");
    assert_links_refused(save_sample(&grid, &links), "plaquette mismatch");
}

static void links_that_are_not_finite_are_refused(void **state)
{
    (void)state;
    field broken = field_random(test_dims, 0.5, 2);
    broken.links[broken.sites - 1][2][1][1] = NAN;
    assert_links_refused(save_sample(sample_named("scidac"), &broken), "1 links are not finite");
    field_free(&broken);
}

static void bad_nersc_headers_are_refused(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {NERSC("DATATYPE = 4D_SU2_GAUGE_2x2\n" DIMENSIONS), "'4D_SU2_GAUGE_2x2'; only SU(3)"},
        {NERSC(DIMENSIONS), "no DATATYPE"},
        {NERSC(THREE_ROWS "DIMENSION_1 = 4\n"), "no DIMENSION_2"},
        {NERSC(THREE_ROWS "DIMENSION_1 = 1000000\n"), "extent of 1000000 in x"},
        {NERSC(THREE_ROWS "DIMENSION_1 = 0\n"), "extent of 0 in x"},
        {NERSC(THREE_ROWS "DIMENSION_1 = -4\n"), "DIMENSION_1 is '-4'"},
        {NERSC(THREE_ROWS "DIMENSION_1 = 4.5\n"), "DIMENSION_1 is '4.5'"},
        {NERSC(THREE_ROWS "DIMENSION_1 = 18446744073709551620\n"), "not an extent"},
        {NERSC(THREE_ROWS "DIMENSION_1 = 16384\nDIMENSION_2 = 16384\nDIMENSION_3 = "
                          "16384\nDIMENSION_4 = 16384\n" ENCODING("IEEE64BIG")),
         "needs 41505174165846491136 bytes"},
        {NERSC(THREE_ROWS DIMENSIONS "dimension_4 = 12\n"), "DIMENSION_4 twice"},
        {NERSC(TWO_ROWS DIMENSIONS ENCODING("IEEE64BIG")), "too long"},
        {NERSC(THREE_ROWS DIMENSIONS ENCODING("TIDSP32")), "'TIDSP32'"},
        {NERSC(THREE_ROWS DIMENSIONS "CHECKSUM = 123456789\n"), "32-bit checksum"},
        {NERSC(THREE_ROWS DIMENSIONS "PLAQUETTE = 0,59\n"), "'0,59', which is not a number"},
        {NERSC(THREE_ROWS DIMENSIONS "PLAQUETTE = a\x1b[2J\n"), "'a [2J'"},
        {"BEGIN_HEADER\n" THREE_ROWS DIMENSIONS, "no END_HEADER"},
        {"Dear colleague,\n", "unknown format"},
        {"\x1f\x8b\x08", "gzip"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i += stride())
        assert_header_refused(save_nersc(cases[i][0]), DWF_ERROR_FORMAT, cases[i][1]);
}

static void bad_lime_files_are_refused(void **state)
{
    (void)state;
    /* clang-format off */
    static const sample cases[] = {
        {"'su2gauge'; only SU(3)", .records = {ILDG_FORMAT("su2gauge", "64"), ILDG_DATA}},
        {"precision is '16'", .records = {ILDG_FORMAT("su3gauge", "16"), ILDG_DATA}},
        {"too long", .records = {ILDG_FORMAT("su3gauge", "32"), ILDG_DATA}},
        {"cut short", .two_rows = true, .records = {ILDG_FORMAT("su3gauge", "64"), ILDG_DATA}},
        {"extent of 1000000", .records = {{"ildg-format", ELEMENT("lx", "1000000")}, ILDG_DATA}},
        {"both 4 and 6", .records = {SINGLE_FILE, {"ildg-format", ELEMENT("lx", "6")}, ILDG_DATA}},
        {"more than four", .records = {{"scidac-private-file-xml", ELEMENT("dims", "8 4 2 6 8")}, ILDG_DATA}},
        {"partitioned", .records = {PRIVATE_FILE("volfmt", "2"), DOUBLE_LINKS, SCIDAC_DATA}},
        {"no binary data", .records = {SINGLE_FILE, DOUBLE_LINKS}},
        {"'Fermions' with 3 x 192", .records = {SINGLE_FILE, PRIVATE_RECORD("Fermions", "D", "192", "3"), SCIDAC_DATA}},
        {"sumb is 'xyz'", .records = {SINGLE_FILE, DOUBLE_LINKS, SCIDAC_DATA, SUMS("1", "xyz")}},
    };
    /* clang-format on */
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i += stride())
        assert_header_refused(save(sample_file(&cases[i], &links), "file"), DWF_ERROR_FORMAT,
                              cases[i].name);
}

static void assert_patch_refused(const char *name, size_t offset, uint32_t word, const char *cause)
{
    blob file = sample_file(sample_named(name), &links);
    memcpy(file.bytes + offset, &word, sizeof word);
    assert_header_refused(save(file, "patched"), DWF_ERROR_FORMAT, cause);
}

static void bad_binary_headers_are_refused(void **state)
{
    (void)state;
    assert_patch_refused("milc-little", 4, 1000000, "extent of 1000000 in x");
    assert_patch_refused("milc-little", 16, 16384, "cut short");
    assert_patch_refused("milc-site-list", 88, 1000000, "outside the lattice");
    assert_patch_refused("milc-site-list", 88, links.sites - 1, "twice");
    assert_patch_refused("milc-1996-site-list", 20, 4, "only 4 bytes");
    assert_patch_refused("openqcd", 0, 1000000, "extent of 1000000 in t");
    assert_patch_refused("openqcd", 20, 0x7ff80000, "not a number");
    assert_patch_refused("ildg", 8, UINT32_MAX, "cut short");
    assert_patch_refused("ildg-bare-64", 12, 0, "no LIME record starts at byte 144");
}

static void what_is_no_file_is_refused(void **state)
{
    (void)state;
    assert_header_refused(scratch("absent"), DWF_ERROR_IO, "No such file");
    assert_header_refused(scratch(""), DWF_ERROR_IO, "a directory");
    assert_header_refused(save((blob){.bytes = malloc(1)}, "empty"), DWF_ERROR_FORMAT, "is empty");
    mkfifo(scratch("pipe"), 0600);
    assert_header_refused(scratch("pipe"), DWF_ERROR_IO, "a pipe");

    char long_path[1000] = "";
    for (size_t i = 0; i + 1 < sizeof long_path; i++)
        long_path[i] = "a/"[i % 2];
    int dims[4];
    assert_refused(dwf_gauge_file_dims(test_comm(), long_path, dims), DWF_ERROR_IO, "No such file");
}

static void the_wrong_lattice_is_refused(void **state)
{
    (void)state;
    field other = field_random((int[]){2, 4, 6, 8}, 0.5, 3);
    assert_header_refused(save_sample(sample_named("milc"), &other), DWF_ERROR_ARGUMENT,
                          "2x4x6x8, not 4x2x6x8");
    field_free(&other);

    dwf_file_info info;
    const char *bare = save_sample(sample_named("ildg-bare-64"), &links);
    assert_refused(dwf_gauge_file_info(test_comm(), bare, (int[4]){0}, &info), DWF_ERROR_ARGUMENT,
                   "no dimensions");
    assert_refused(dwf_gauge_file_info(test_comm(), bare, (int[]){4, 4, 4, 4}, &info),
                   DWF_ERROR_FORMAT, "wrong size");
    assert_refused(dwf_gauge_file_info(test_comm(), bare, (int[]){4, -2, 6, -8}, &info),
                   DWF_ERROR_ARGUMENT, "for y is -2");
    /* Twice the sites in single precision have the same size. */
    dwf_gauge *gauge = make_gauge_on((int[]){4, 4, 6, 8}, 0);
    assert_refused(dwf_gauge_read(gauge, bare), DWF_ERROR_FORMAT, "links are not");
    dwf_gauge_destroy(gauge);
}

static void bad_arguments_are_refused(void **state)
{
    (void)state;
    dwf_gauge *gauge = make_gauge(&links);
    assert_refused(dwf_gauge_read(NULL, "file"), DWF_ERROR_ARGUMENT, "NULL");
    assert_refused(dwf_gauge_read(gauge, NULL), DWF_ERROR_ARGUMENT, "NULL");
    assert_refused(dwf_gauge_file_dims(test_comm(), "file", NULL), DWF_ERROR_ARGUMENT, "NULL");
    assert_refused(dwf_gauge_read_with(gauge, "file", &(dwf_read_options){.reserved = {1}}, NULL),
                   DWF_ERROR_ARGUMENT, "zeros");
    dwf_gauge_destroy(gauge);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        FILE_TEST(a_flipped_bit_is_noticed),
        FILE_TEST(a_byte_too_few_or_too_many_is_noticed),
        FILE_TEST(swapped_sites_are_noticed),
        FILE_TEST(wrong_header_values_are_noticed),
        FILE_TEST(links_that_are_not_finite_are_refused),
        FILE_TEST(bad_nersc_headers_are_refused),
        FILE_TEST(bad_lime_files_are_refused),
        FILE_TEST(bad_binary_headers_are_refused),
        FILE_TEST(what_is_no_file_is_refused),
        FILE_TEST(the_wrong_lattice_is_refused),
        FILE_TEST(bad_arguments_are_refused),
    };
    links = field_random(test_dims, 0.5, 1);
    const int failures = RUN_TESTS(tests, argc, argv);
    field_free(&links);
    return failures;
}
