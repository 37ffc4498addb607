/* Every format and quirk reads as the links that went in, and the report says what was found. */
#include <stdlib.h>
#include <string.h>

#include "io/harness.h"
#include "io/sample_texts.h"

static double rounding(const sample *how)
{
    if (how->eight_parameters) /* divided by the square of a small element */
        return how->precision == DWF_SINGLE ? 1e-3 : 1e-12;
    return how->precision == DWF_SINGLE ? 2e-7 : how->two_rows ? 1e-15 : 0;
}

static dwf_read_report read_back(const sample *how, const field *links, const char *path, int grid)
{
    dwf_gauge *gauge = make_gauge_on(links->dims, grid);
    dwf_read_report report;
    assert_done(dwf_gauge_read_with(gauge, path, &(dwf_read_options){.as_stored = true}, &report));
    assert_links(gauge, links, rounding(how));
    assert_int_equal(report.file.format, how->format);
    dwf_gauge_destroy(gauge);
    return report;
}

static dwf_read_report save_and_read(const sample *how, const field *links)
{
    return read_back(how, links, save_sample(how, links), 0);
}

static void check_description(const sample *how, const dwf_read_report *report)
{
    assert_int_equal(report->file.precision, how->precision);
    assert_int_equal(report->file.big_endian, !how->little_endian);
    assert_int_equal(report->file.rows, how->eight_parameters ? 1 : how->two_rows ? 2 : 3);
    assert_int_equal(report->file.checksum.kind, how->checksum);
    assert_int_equal(report->checksum_verdict, how->checksum ? DWF_PASSED : DWF_NOT_CHECKED);
    assert_int_equal(report->plaquette_verdict, how->has_plaquette ? DWF_PASSED : DWF_NOT_CHECKED);
    assert_int_not_equal(report->link_trace_verdict, DWF_FAILED);
    assert_int_equal(report->links_verdict, DWF_PASSED);
}

static void every_sample_reads_on_every_rank_grid(void **state)
{
    (void)state;
    field links = field_random(test_dims, 0.5, 1);
    for (const sample *how = samples; how < samples + sample_count; how++) {
        const char *path = save_sample(how, &links);
        const dwf_read_report first = read_back(how, &links, path, 0);
        check_description(how, &first);
        for (int grid = 1; grid < rank_grid_count(); grid++) {
            const dwf_read_report other = read_back(how, &links, path, grid);
            assert_memory_equal(other.checksum.words, first.checksum.words,
                                sizeof first.checksum.words);
        }
        int dims[4];
        if (strncmp(how->name, "ildg-bare", 9) == 0)
            continue;
        assert_done(dwf_gauge_file_dims(test_comm(), path, dims));
        assert_memory_equal(dims, test_dims, sizeof dims);
    }
    field_free(&links);
}

static void a_field_larger_than_the_buffers_reads(void **state)
{
    (void)state;
    field links = field_random((int[]){8, 8, 8, 12}, 0.5, 2);
    save_and_read(sample_named("nersc-checksum-first"), &links);
    save_and_read(sample_named("milc-site-list"), &links);
    field_free(&links);
}

static void glus_parameters_give_unit_and_single_precision_links(void **state)
{
    (void)state;
    sample how = *sample_named("nersc-glu");
    field unit = field_random(test_dims, 0, 0), rough = field_random(test_dims, 100, 0);
    save_and_read(&how, &unit);
    how.precision = DWF_SINGLE;
    how.text = NERSC("DATATYPE = 4D_SU3_GAUGE_SMALL\n" DIMENSIONS CHECKS ENCODING("IEEE32BIG"));
    save_and_read(&how, &rough);
    field_free(&unit);
    field_free(&rough);
}

static void openqcd_and_ddalphaamg_are_told_apart(void **state)
{
    (void)state;
    const int shapes[][4] = {{4, 2, 6, 8}, {4, 6, 4, 4}, {4, 2, 2, 4}};
    const double roughness[] = {0.001, 0.5, 100};
    for (int i = 0; i < 9; i++) {
        field links = field_random(shapes[i / 3], roughness[i % 3], i);
        save_and_read(sample_named("openqcd"), &links);
        save_and_read(sample_named("ddalphaamg"), &links);
        field_free(&links);
    }
}

static void labels_and_further_fields_are_reported(void **state)
{
    (void)state;
    field links = field_random(test_dims, 0.5, 3);
    dwf_file_info file = save_and_read(sample_named("nersc-cps"), &links).file;
    assert_string_equal(file.labels.ensemble_id, "a = b");
    assert_string_equal(file.labels.ensemble_label, "two words");
    assert_int_equal(file.labels.sequence_number, 500);
    file = save_and_read(sample_named("ildg-tmlqcd"), &links).file;
    assert_string_equal(file.labels.logical_name, "lfn://a/b");
    assert_int_equal(file.labels.sequence_number, 42);
    assert_int_equal(file.fields, 1);
    file = save_and_read(sample_named("ildg-grid"), &links).file;
    assert_int_equal(file.labels.sequence_number, 7);
    assert_string_equal(file.labels.ensemble_id, "");
    assert_int_equal(save_and_read(sample_named("scidac-several"), &links).file.fields, 2);
    field_free(&links);
}

static void a_file_without_a_checksum_gets_scidacs(void **state)
{
    (void)state;
    field links = field_random(test_dims, 0.5, 4);
    const dwf_checksum computed = save_and_read(sample_named("ildg-bare-64"), &links).checksum;
    const dwf_checksum stored = save_and_read(sample_named("ildg"), &links).file.checksum;
    assert_memory_equal(&computed, &stored, sizeof stored);
    field_free(&links);
}

static void a_folded_sign_is_taken_out_unless_asked_for(void **state)
{
    (void)state;
    const sample *how = sample_named("nersc");
    for (int mu = 0; mu < 4; mu++) {
        field links = field_random(test_dims, 0.5, 5);
        const int slice = mu == 2 ? 0 : test_dims[mu] - 1;
        field_scale_slice(&links, mu, slice, -1);
        const char *path = save_sample(how, &links);
        const dwf_read_report report = read_back(how, &links, path, 0);
        for (int nu = 0; nu < 4; nu++)
            assert_int_equal(report.folded_sign[nu], nu == mu);
        assert_int_equal(report.negative_links, 0);

        field_scale_slice(&links, mu, slice, -1);
        dwf_gauge *gauge = make_gauge_on(test_dims, 0);
        assert_done(dwf_gauge_read(gauge, path));
        assert_links(gauge, &links, 0);
        dwf_gauge_destroy(gauge);
        field_free(&links);
    }
}

static void other_signs_and_zero_links_are_only_reported(void **state)
{
    (void)state;
    field links = field_random(test_dims, 0.5, 6);
    const int slice_sites = links.sites / test_dims[3];
    field_scale_slice(&links, 0, test_dims[0] - 1, 0);
    /* As many as one slice has, and around a whole number, but on two slices. */
    for (int i = 0; i < slice_sites * 9; i++)
        links.links[i / 9 + (i / 9 % 2 ? 2 * slice_sites : 0)][3][i % 9 / 3][i % 3] *= -1;
    dwf_gauge *gauge = make_gauge_on(test_dims, 0);
    dwf_read_report report;
    assert_done(
        dwf_gauge_read_with(gauge, save_sample(sample_named("openqcd"), &links), NULL, &report));
    assert_links(gauge, &links, 0);
    assert_false(report.folded_sign[3]);
    assert_int_equal(report.negative_links, slice_sites);
    assert_int_equal(report.zero_links, links.sites / test_dims[0]);
    dwf_gauge_destroy(gauge);
    field_free(&links);
}

static void an_unreliable_plaquette_does_not_outvote_a_checksum(void **state)
{
    (void)state;
    field links = field_random(test_dims, 0.5, 7);
    sample tmlqcd = *sample_named("ildg-tmlqcd"), milc = *sample_named("milc-info");
    tmlqcd.records[0].text = "plaquette = 0.123456\n";
    milc.text = "gauge.ssplaq = 2.5\ngauge.stplaq = 2.5\n";
    assert_int_equal(save_and_read(&tmlqcd, &links).plaquette_verdict, DWF_FAILED);
    assert_int_equal(save_and_read(&milc, &links).plaquette_verdict, DWF_FAILED);

    tmlqcd.records[3].type = NULL;
    dwf_gauge *gauge = make_gauge_on(test_dims, 0);
    assert_refused(dwf_gauge_read(gauge, save_sample(&tmlqcd, &links)), DWF_ERROR_FORMAT,
                   "plaquette mismatch");
    dwf_gauge_destroy(gauge);
    field_free(&links);
}

static void links_outside_su3_read_if_a_checksum_vouches_for_them(void **state)
{
    (void)state;
    field links = field_random(test_dims, 0.5, 8);
    field_scale_slice(&links, 1, 0, 1.125);
    assert_int_equal(save_and_read(sample_named("scidac"), &links).links_verdict, DWF_PASSED);
    field_free(&links);
}

static void single_precision_links_stored_as_doubles_read(void **state)
{
    (void)state;
    field links = field_random(test_dims, 0.5, 9);
    sample how = *sample_named("nersc-fortran");
    blob header = sample_text(&how, &links);
    how.text = header.bytes;
    double *reals = (double *)links.links;
    for (int i = 0; i < 72 * links.sites; i++)
        reals[i] = (float)reals[i];
    check_description(&how, (dwf_read_report[]){save_and_read(&how, &links)});
    free(header.bytes);
    field_free(&links);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        FILE_TEST(every_sample_reads_on_every_rank_grid),
        FILE_TEST(a_field_larger_than_the_buffers_reads),
        FILE_TEST(glus_parameters_give_unit_and_single_precision_links),
        FILE_TEST(openqcd_and_ddalphaamg_are_told_apart),
        FILE_TEST(labels_and_further_fields_are_reported),
        FILE_TEST(a_file_without_a_checksum_gets_scidacs),
        FILE_TEST(a_folded_sign_is_taken_out_unless_asked_for),
        FILE_TEST(other_signs_and_zero_links_are_only_reported),
        FILE_TEST(an_unreliable_plaquette_does_not_outvote_a_checksum),
        FILE_TEST(links_outside_su3_read_if_a_checksum_vouches_for_them),
        FILE_TEST(single_precision_links_stored_as_doubles_read),
    };
    return RUN_TESTS(tests, argc, argv);
}
