/* The messages of the Wilson hop's offsets, against a count of the faces. */
#include "stencil/links.h"

enum { SPINOR_BYTES = sizeof(dwf_complex[4][3]) };

static void count_sites(const dwf_site_run *run, void *user)
{
    (void)user;
    dwf_sum_add(run->sums, run->count);
}

static dwf_stencil *plan_wilson(dwf_lattice *lattice)
{
    int neighbours[8][4] = {{0}}, here_and_behind[4][2][4] = {{{0}}};
    dwf_stencil_input inputs[5] = {[4] = {SPINOR_BYTES, 8, neighbours}};
    for (int leg = 0; leg < 8; leg++) {
        const int mu = leg / 2;
        neighbours[leg][mu] = leg % 2 ? -1 : 1;
        here_and_behind[mu][1][mu] = -1;
        inputs[mu] = (dwf_stencil_input){sizeof(matrix), 2, here_and_behind[mu]};
    }
    dwf_stencil *stencil = NULL;
    assert_ok(dwf_stencil_create(
        &stencil, lattice,
        &(dwf_stencil_params){count_sites, inputs, .input_count = 5, .sum_count = 1}));
    return stencil;
}

static void assert_sends(dwf_stencil *stencil, dwf_field *inputs[5], int messages, int64_t bytes)
{
    dwf_lattice *lattice = dwf_field_describe(inputs[0]).lattice;
    double sites = 0;
    dwf_lattice_reset_counters(lattice);
    assert_ok(dwf_stencil_apply(stencil, NULL, (const dwf_field **)inputs, NULL, &sites));
    assert_near(sites, VOLUME, 0);
    assert_int_equal(dwf_lattice_counters(lattice).sent_messages, messages);
    assert_int_equal(dwf_lattice_counters(lattice).sent_bytes, bytes);
}

static void check_faces(dwf_lattice *lattice)
{
    const dwf_lattice_info info = dwf_lattice_describe(lattice);
    int neighbours = 0, faces_of_links = 0;
    int64_t spinor_bytes = 0, link_bytes = 0;
    for (int mu = 0; mu < 4; mu++) {
        if (info.ranks[mu] == 1)
            continue;
        const int64_t face = info.local_sites / info.local_dims[mu];
        const bool is_one_face = info.ranks[mu] == 2 && info.local_dims[mu] == 1;
        neighbours += info.ranks[mu] == 2 ? 1 : 2;
        spinor_bytes += (is_one_face ? 1 : 2) * face * SPINOR_BYTES;
        faces_of_links++;
        link_bytes += face * (int64_t)sizeof(matrix);
    }

    dwf_gauge *gauge = cold_gauge(lattice);
    dwf_field *inputs[5] = {NULL};
    for (int mu = 0; mu < 4; mu++)
        assert_ok(dwf_field_create_links(&inputs[mu], gauge, mu));
    assert_ok(dwf_field_create(&inputs[4], lattice, SPINOR_BYTES));
    dwf_stencil *stencil = plan_wilson(lattice);

    assert_sends(stencil, inputs, neighbours, spinor_bytes + link_bytes);
    assert_sends(stencil, inputs, 0, 0);
    dwf_field_edit(inputs[4]);
    assert_sends(stencil, inputs, neighbours, spinor_bytes);
    assert_ok(dwf_gauge_randomize(gauge, 1));
    assert_sends(stencil, inputs, faces_of_links, link_bytes);
    assert_sends(stencil, inputs, 0, 0);

    dwf_stencil_destroy(stencil);
    for (int k = 0; k < 5; k++)
        dwf_field_destroy(inputs[k]);
    dwf_gauge_destroy(gauge);
}

DEFINE_TEST(each_face_travels_once_and_only_after_a_change)
{
    on_every_grid(check_faces);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {TEST(each_face_travels_once_and_only_after_a_change)};
    return RUN_TESTS(tests, argc, argv);
}
