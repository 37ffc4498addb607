/* Propagator files: their layout, round trips and text. */
#include <endian.h>
#include <stdlib.h>
#include <string.h>

#include "io/harness.h"

typedef struct propagator {
    dwf_fermion *columns[12];
} propagator;

/* Different for every real of the propagator, and exact in single precision. */
static double value_at(int site, int column, int real)
{
    return 1 + real + 24 * (column + 12 * site);
}

static int site_at(const int x[4])
{
    return x[0] + test_dims[0] * (x[1] + test_dims[1] * (x[2] + test_dims[2] * x[3]));
}

static void supply(const int x[4], double *values, void *column)
{
    for (int real = 0; real < 24; real++)
        values[real] = value_at(site_at(x), *(int *)column, real);
}

static void compare(const int x[4], const double *values, void *column)
{
    double wanted[24];
    supply(x, wanted, column);
    assert_memory_equal(values, wanted, sizeof wanted);
}

/* Its columns have both precisions. */
static propagator make_propagator(int rank_grid, bool is_filled)
{
    dwf_gauge *gauge = make_gauge_on(test_dims, rank_grid);
    propagator made;
    for (int i = 0; i < 12; i++) {
        assert_done(dwf_fermion_create(&made.columns[i], dwf_gauge_lattice(gauge), 1,
                                       i % 2 ? DWF_SINGLE : DWF_DOUBLE, DWF_WHOLE));
        if (is_filled)
            assert_done(dwf_fermion_import_sites(made.columns[i], supply, &i, DWF_CALL_SERIAL));
    }
    dwf_gauge_destroy(gauge);
    return made;
}

static void destroy(const propagator *made)
{
    for (int i = 0; i < 12; i++)
        dwf_fermion_destroy(made->columns[i]);
}

static void assert_filled(const propagator *made)
{
    for (int i = 0; i < 12; i++)
        assert_done(dwf_fermion_export_sites(made->columns[i], compare, &i, DWF_CALL_SERIAL));
}

static const char *write_propagator(const dwf_propagator_options *options)
{
    const propagator source = make_propagator(0, true);
    assert_done(dwf_propagator_write(source.columns, scratch("file"), options));
    destroy(&source);
    return scratch("file");
}

static char *data_of(const blob *file)
{
    char *type = memmem(file->bytes, file->size, "scidac-binary-data", 18);
    assert_non_null(type);
    return type + 128;
}

static void a_site_has_the_layout_of_qdp(void **state)
{
    (void)state;
    const blob file = load(write_propagator(NULL));
    const char *data = data_of(&file);
    for (int n = 0; n < 288 * site_at((int[]){0, 0, 0, test_dims[3]}); n++) {
        const int part = n % 2, source_colour = n / 2 % 3, sink_colour = n / 6 % 3;
        const int source_spin = n / 18 % 4, sink_spin = n / 72 % 4;
        const double wanted = value_at(n / 288, 3 * source_spin + source_colour,
                                       6 * sink_spin + 2 * sink_colour + part);
        uint64_t bits;
        memcpy(&bits, data + 8 * n, sizeof bits);
        bits = be64toh(bits);
        assert_memory_equal(&bits, &wanted, sizeof bits);
    }
    free(file.bytes);
}

static void both_precisions_make_a_round_trip(void **state)
{
    (void)state;
    for (dwf_precision precision = DWF_DOUBLE; precision <= DWF_SINGLE; precision++) {
        const char *path =
            write_propagator(&(dwf_propagator_options){precision, .overwrite = true});
        dwf_file_info info;
        assert_done(dwf_propagator_file_info(test_comm(), path, &info, NULL, 0));
        assert_memory_equal(info.dims, test_dims, sizeof info.dims);
        assert_int_equal(info.precision, precision);
        assert_int_equal(info.checksum.kind, DWF_CHECKSUM_SCIDAC);
        const propagator copy = make_propagator(rank_grid_count() - 1, false);
        assert_done(dwf_propagator_read(copy.columns, path));
        assert_filled(&copy);
        destroy(&copy);
    }
}

static void assert_text(const char *text, size_t room, const char *wanted)
{
    const char *path = write_propagator(&(dwf_propagator_options){.overwrite = true, .text = text});
    dwf_file_info info;
    char *found = malloc(room);
    assert_done(dwf_propagator_file_info(test_comm(), path, &info, found, room));
    assert_string_equal(found, wanted);
    free(found);
}

static void text_stays_text(void **state)
{
    (void)state;
    const char *text =
        " {\"m\": \"<0.04> &amp; </text>\"}\r\n\t\xce\xb2 \xe2\x82\xac \xf0\x9d\x9c\x93\n";
    assert_text(text, 100, text);
    assert_text(text, 4, " {\"");
    assert_text(NULL, 100, "");
    /* A control character, a lone byte, an overlong form, a surrogate, and a character cut short.
     */
    assert_text("\x01 \x80 \xc0\xaf \xed\xa0\x80 \xe2\x82", 100, "? ? ?? ??? ??");
    static char longest[DWF_MAX_TEXT_BYTES];
    memset(longest, '"', sizeof longest - 1);
    assert_text(longest, sizeof longest, longest);
}

static void a_damaged_file_leaves_nothing_to_compute_from(void **state)
{
    (void)state;
    const char *path = write_propagator(NULL);
    blob flipped = load(path), shorter = load(path);
    data_of(&flipped)[7] ^= 1;
    shorter.size--;
    const propagator copy = make_propagator(0, true);
    assert_refused(dwf_propagator_read(copy.columns, save(shorter, "short")), DWF_ERROR_FORMAT,
                   "cut short");
    assert_filled(&copy);
    assert_refused(dwf_propagator_read(copy.columns, save(flipped, "flipped")), DWF_ERROR_FORMAT,
                   "checksum mismatch");
    for (int i = 0; i < 12; i++) {
        double norm2;
        assert_done(dwf_fermion_norm2(copy.columns[i], &norm2));
        assert_near(norm2, 0, 0);
    }
    destroy(&copy);
}

static void propagators_and_links_are_not_mistaken(void **state)
{
    (void)state;
    int dims[4];
    assert_refused(dwf_gauge_file_dims(test_comm(), write_propagator(NULL), dims), DWF_ERROR_FORMAT,
                   "DiracPropagator");
    field links = field_random(test_dims, 0.5, 1);
    const propagator copy = make_propagator(0, false);
    assert_refused(dwf_propagator_read(copy.columns, save_sample(sample_named("ildg"), &links)),
                   DWF_ERROR_FORMAT, "no propagator");
    assert_refused(dwf_propagator_read(copy.columns, save_sample(sample_named("nersc"), &links)),
                   DWF_ERROR_FORMAT, "not a SciDAC");
    destroy(&copy);
    field_free(&links);
}

static void bad_requests_are_refused(void **state)
{
    (void)state;
    const char *path = write_propagator(NULL);
    const propagator good = make_propagator(0, true), elsewhere = make_propagator(0, true);
    assert_refused(dwf_propagator_write(good.columns, path, NULL), DWF_ERROR_IO, "exists");
    static char too_long[DWF_MAX_TEXT_BYTES + 1];
    memset(too_long, 'a', DWF_MAX_TEXT_BYTES);
    assert_refused(
        dwf_propagator_write(good.columns, path, &(dwf_propagator_options){.text = too_long}),
        DWF_ERROR_ARGUMENT, "limit");

    dwf_fermion *wrong[] = {NULL, dwf_fermion_part(good.columns[0], DWF_EVEN), elsewhere.columns[0],
                            good.columns[0]};
    const char *causes[] = {"NULL", "not a whole field", "lattice", "the same field"};
    for (int i = 0; i < 4; i++) {
        propagator bad = good;
        bad.columns[11] = wrong[i];
        assert_refused(dwf_propagator_read(bad.columns, path), DWF_ERROR_ARGUMENT, causes[i]);
    }
    destroy(&good);
    destroy(&elsewhere);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        FILE_TEST(a_site_has_the_layout_of_qdp),
        FILE_TEST(both_precisions_make_a_round_trip),
        FILE_TEST(text_stays_text),
        FILE_TEST(a_damaged_file_leaves_nothing_to_compute_from),
        FILE_TEST(propagators_and_links_are_not_mistaken),
        FILE_TEST(bad_requests_are_refused),
    };
    return RUN_TESTS(tests, argc, argv);
}
