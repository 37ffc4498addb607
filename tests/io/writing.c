/* What is written: round trips, the exact data, labels, and files that are already there. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "io/harness.h"

static field links;

static dwf_read_report read_back(const char *path, const field *wanted, double tolerance)
{
    dwf_gauge *gauge = make_gauge_on(wanted->dims, rank_grid_count() - 1);
    dwf_read_report report;
    assert_done(dwf_gauge_read_with(gauge, path, &(dwf_read_options){.as_stored = true}, &report));
    assert_links(gauge, wanted, tolerance);
    assert_int_equal(report.checksum_verdict, DWF_PASSED);
    assert_int_equal(report.plaquette_verdict, DWF_PASSED);
    assert_int_equal(report.link_trace_verdict, DWF_PASSED);
    dwf_gauge_destroy(gauge);
    return report;
}

static dwf_status write_field(const field *source, const char *path,
                              const dwf_write_options *options)
{
    dwf_gauge *gauge = make_gauge(source);
    const dwf_status status = dwf_gauge_write(gauge, path, options, NULL);
    dwf_gauge_destroy(gauge);
    return status;
}

/* The file holds the bytes that the tests' own writer gives. */
static void assert_data(const char *path, const dwf_write_options *options)
{
    const blob plain = sample_file(
        &(sample){.precision = options->precision, .two_rows = options->two_rows, .text = ""},
        &links);
    const blob file = load(path);
    assert_non_null(memmem(file.bytes, file.size, plain.bytes, plain.size));
    free(plain.bytes);
    free(file.bytes);
}

static void every_encoding_makes_a_round_trip(void **state)
{
    (void)state;
    dwf_gauge *gauge = make_gauge(&links);
    for (int i = 0; i < 6; i++) {
        const dwf_write_options options = {i < 4 ? DWF_FORMAT_NERSC : DWF_FORMAT_ILDG,
                                           i % 2 ? DWF_SINGLE : DWF_DOUBLE, .two_rows = i / 2 == 1,
                                           .overwrite = true};
        dwf_file_info written;
        assert_done(dwf_gauge_write(gauge, scratch("file"), &options, &written));
        assert_data(scratch("file"), &options);
        const dwf_file_info found = read_back(scratch("file"), &links,
                                              i % 2              ? 2e-7
                                              : options.two_rows ? 1e-15
                                                                 : 0)
                                        .file;
        assert_int_equal(found.format, options.format);
        assert_int_equal(found.precision, options.precision);
        assert_int_equal(found.rows, written.rows);
        assert_int_equal(found.bytes, written.bytes);
        assert_memory_equal(&found.checksum, &written.checksum, sizeof found.checksum);
        assert_near(written.plaquette, field_plaquette(&links), 1e-14);
    }
    assert_int_equal(scratch_file_count(), 1);
    dwf_gauge_destroy(gauge);
}

static void the_default_is_what_every_reader_takes(void **state)
{
    (void)state;
    assert_done(write_field(&links, scratch("file"), NULL));
    const blob file = load(scratch("file"));
    const char *lines[] = {"\nDATATYPE = 4D_SU3_GAUGE_3x3\n", "\nSEQUENCE_NUMBER = 0\n",
                           "\nFLOATING_POINT = IEEE64BIG\nEND_HEADER\n"};
    for (int i = 0; i < 3; i++)
        assert_non_null(strstr(file.bytes, lines[i]));
    free(file.bytes);
}

static void a_file_is_the_same_from_every_rank_grid(void **state)
{
    (void)state;
    const dwf_write_options options = {DWF_FORMAT_ILDG, .overwrite = true};
    assert_done(write_field(&links, scratch("first"), &options));
    const blob first = load(scratch("first"));
    for (int grid = 0; grid < rank_grid_count(); grid++) {
        dwf_gauge *gauge = make_gauge_on(test_dims, grid);
        assert_done(dwf_gauge_read(gauge, scratch("first")));
        assert_done(dwf_gauge_write(gauge, scratch("second"), &options, NULL));
        const blob second = load(scratch("second"));
        assert_int_equal(second.size, first.size);
        assert_memory_equal(second.bytes, first.bytes, first.size);
        free(second.bytes);
        dwf_gauge_destroy(gauge);
    }
    free(first.bytes);
}

static void two_rows_are_refused_where_they_would_change_links(void **state)
{
    (void)state;
    const dwf_write_options two = {.two_rows = true},
                            rounded = {.precision = DWF_SINGLE, .two_rows = true};
    field other = field_random(test_dims, 0.5, 2);
    field_scale_slice(&other, 3, test_dims[3] - 1, -1);
    assert_refused(write_field(&other, scratch("file"), &rounded), DWF_ERROR_ARGUMENT,
                   "would change 48 links");
    field_scale_slice(&other, 3, test_dims[3] - 1, -1 - 1e-7);
    assert_refused(write_field(&other, scratch("file"), &two), DWF_ERROR_ARGUMENT,
                   "or single precision");
    assert_int_equal(scratch_file_count(), 0);

    assert_done(write_field(&other, scratch("rounded"), &rounded));
    field_scale_slice(&other, 3, test_dims[3] - 1, 0);
    assert_done(write_field(&other, scratch("open"), &two));
    assert_int_equal(read_back(scratch("open"), &other, 1e-15).zero_links, 48);
    field_free(&other);
}

static void labels_stay_text(void **state)
{
    (void)state;
    dwf_gauge_labels labels = {1234, "x\nEND_HEADER\r\nCHECKSUM = 0",
                               "</a> & \"\xc3\xa9\" \xff<plaq>1</plaq>", "lfn://"};
    memset(labels.logical_name + 6, 'n', 200);
    assert_done(write_field(&links, scratch("nersc"), &(dwf_write_options){.labels = &labels}));
    dwf_gauge_labels found = read_back(scratch("nersc"), &links, 0).file.labels;
    assert_int_equal(found.sequence_number, 1234);
    assert_string_equal(found.ensemble_id, "x END-HEADER  CHECKSUM = 0");
    assert_string_equal(found.ensemble_label, "?/a? ? \"\xc3\xa9\" \?\?plaq?1?/plaq?");
    assert_int_equal(strlen(found.logical_name), 100);

    assert_done(write_field(&links, scratch("ildg"),
                            &(dwf_write_options){DWF_FORMAT_ILDG, .labels = &labels}));
    found = read_back(scratch("ildg"), &links, 0).file.labels;
    assert_int_equal(found.sequence_number, 1234);
    assert_string_equal(found.ensemble_id, labels.ensemble_id);
    assert_string_equal(found.ensemble_label, "</a> & \"\xc3\xa9\" ?<plaq>1</plaq>");
    assert_string_equal(found.logical_name, labels.logical_name);
}

static void nothing_is_replaced_unasked(void **state)
{
    (void)state;
    const char *path = save_sample(sample_named("milc"), &links);
    assert_int_equal(chmod(path, 0640), 0);
    assert_refused(write_field(&links, path, NULL), DWF_ERROR_IO, "exists");
    assert_refused(dwf_file_check_output(test_comm(), path, false), DWF_ERROR_IO, "exists");
    assert_done(dwf_file_check_output(test_comm(), path, true));
    assert_done(dwf_file_check_output(test_comm(), scratch("new"), false));
    assert_int_equal(scratch_file_count(), 1);
    dwf_file_info info;
    assert_done(dwf_gauge_file_info(test_comm(), path, NULL, &info));
    assert_int_equal(info.format, DWF_FORMAT_MILC);

    assert_done(write_field(&links, path, &(dwf_write_options){.overwrite = true}));
    read_back(path, &links, 0);
    struct stat facts;
    assert_int_equal(stat(path, &facts), 0);
    assert_int_equal(facts.st_mode & 0777, 0640);
}

static void only_a_regular_file_is_a_destination(void **state)
{
    (void)state;
    const dwf_write_options options = {.overwrite = true};
    mkfifo(scratch("pipe"), 0600);
    assert_refused(write_field(&links, scratch("pipe"), &options), DWF_ERROR_IO,
                   "not a regular file");
    assert_refused(write_field(&links, scratch(""), &options), DWF_ERROR_IO, "not a regular file");
    assert_refused(write_field(&links, scratch("absent/file"), &options), DWF_ERROR_IO,
                   "No such file");
    assert_refused(write_field(&links, "", &options), DWF_ERROR_IO, "No such file");
    char longest[256] = "";
    memset(longest, 'n', sizeof longest - 1);
    assert_done(write_field(&links, scratch(longest), NULL));
    assert_int_equal(scratch_file_count(), 2);
}

static void bad_requests_are_refused(void **state)
{
    (void)state;
    const char *path = scratch("file");
    dwf_gauge_labels labels = {.sequence_number = -1};
    const struct {
        dwf_write_options options;
        const char *cause;
    } cases[] = {{{.format = DWF_FORMAT_MILC}, "not MILC"},
                 {{.format = DWF_FORMAT_ILDG, .two_rows = true}, "only a NERSC file"},
                 {{.precision = 7}, "not a precision"},
                 {{.labels = &labels}, "sequence number"},
                 {{.reserved = {1}}, "zeros"}};
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++)
        assert_refused(write_field(&links, path, &cases[i].options), DWF_ERROR_ARGUMENT,
                       cases[i].cause);
    memset(labels.ensemble_id, 'a', sizeof labels.ensemble_id);
    assert_refused(write_field(&links, path, &cases[3].options), DWF_ERROR_ARGUMENT,
                   "no final NUL");
    assert_refused(write_field(&links, NULL, NULL), DWF_ERROR_ARGUMENT, "NULL");

    field broken = field_random(test_dims, 0.5, 3);
    broken.links[0][0][0][0] = INFINITY;
    assert_refused(write_field(&broken, path, NULL), DWF_ERROR_ARGUMENT, "not finite");
    field_free(&broken);
    assert_int_equal(scratch_file_count(), 0);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        FILE_TEST(every_encoding_makes_a_round_trip),
        FILE_TEST(the_default_is_what_every_reader_takes),
        FILE_TEST(a_file_is_the_same_from_every_rank_grid),
        FILE_TEST(two_rows_are_refused_where_they_would_change_links),
        FILE_TEST(labels_stay_text),
        FILE_TEST(nothing_is_replaced_unasked),
        FILE_TEST(only_a_regular_file_is_a_destination),
        FILE_TEST(bad_requests_are_refused),
    };
    links = field_random(test_dims, 0.5, 1);
    const int failures = RUN_TESTS(tests, argc, argv);
    field_free(&links);
    return failures;
}
