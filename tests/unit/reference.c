/* The reference itself, against the values that other codes give for the case files. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/fixture.h"
#include "harness/checks.h"
#include "reference/operator.h"

/* The numbers on the line that starts with `name`. Returns how many there are. */
static int read_line(FILE *file, const char *name, double values[2 * DWF_MAX_LS])
{
    char line[4096];
    int count = 0;
    rewind(file);
    while (fgets(line, sizeof line, file))
        if (strcmp(strtok(line, " "), name) == 0)
            for (const char *word; (word = strtok(NULL, " =x\n"));)
                values[count++] = strtod(word, NULL);
    return count;
}

static double read_number(FILE *file, const char *name)
{
    double values[2 * DWF_MAX_LS];
    assert_that(read_line(file, name, values) == 1);
    return values[0];
}

/* A list of complex numbers, or else one real number for all of them. */
static void read_list(FILE *file, const char *name, const char *otherwise, dwf_complex *list,
                      int count)
{
    double values[2 * DWF_MAX_LS];
    const bool is_listed = read_line(file, name, values) == 2 * count;
    for (int i = 0; i < count; i++)
        list[i] = is_listed ? (dwf_complex){values[2 * i], values[2 * i + 1]}
                            : (dwf_complex){read_number(file, otherwise), 0};
}

static ref_operator read_problem(FILE *file)
{
    double extents[2 * DWF_MAX_LS];
    assert_that(read_line(file, "lattice", extents) == 4);
    const int dims[] = {extents[0], extents[1], extents[2], extents[3]};
    dwf_action action = {.ls = (int)read_number(file, "ls"),
                         .m5 = read_number(file, "m5"),
                         .mass = read_number(file, "mass")};
    read_list(file, "b_s", "b", action.b, action.ls);
    read_list(file, "c_s", "c", action.c, action.ls);
    read_list(file, "phases", "", action.boundary.phases, 4);
    return (ref_operator){
        ref_links(dims, read_number(file, "gauge_seed"), read_number(file, "eps")), action};
}

static void check_line(FILE *file, const char *name, ref_field field)
{
    double got[5] = {0}, want[2 * DWF_MAX_LS];
    note(ON_CALL, "line %s", name);
    assert_that(read_line(file, name, want) == 5);
    for (int64_t n = 0; n < field.sites; n++)
        for (int s = 0; s < field.slices; s++)
            for (int i = 0; i < REF_SPINOR; i++)
                fixture_fingerprint_add(got, n, field.slices, s, i / 3, i % 3,
                                        creal(ref_at(field, n, s)[i]),
                                        cimag(ref_at(field, n, s)[i]));
    for (int k = 0; k < 5; k++)
        assert_near(got[k], want[k], 1e-12 * (k ? sqrt(want[0]) : want[0]));
}

static const struct {
    const char *names[2]; /* of the matrix and of its adjoint */
    dwf_matrix matrix;
    dwf_parity input;
} lines[] = {{{"hop", "hop_dag"}, REF_HOP, DWF_WHOLE},
             {{"hop_eo", "hop_dag_eo"}, REF_HOP, DWF_ODD},
             {{"hop_oe", "hop_dag_oe"}, REF_HOP, DWF_EVEN},
             {{"m", "m_dag"}, DWF_M, DWF_WHOLE},
             {{"diag", "diag_dag"}, DWF_DIAG, DWF_EVEN},
             {{"diag_inv", "diag_inv_dag"}, DWF_DIAG_INVERSE, DWF_EVEN},
             {{"offdiag_eo", "offdiag_dag_eo"}, DWF_OFFDIAG, DWF_ODD},
             {{"offdiag_oe", "offdiag_dag_oe"}, DWF_OFFDIAG, DWF_EVEN},
             {{"schur_asym", "schur_asym_dag"}, DWF_SCHUR_ASYM, DWF_ODD},
             {{"schur_left", "schur_left_dag"}, DWF_SCHUR_LEFT, DWF_ODD},
             {{"schur_right", "schur_right_dag"}, DWF_SCHUR_RIGHT, DWF_ODD},
             {{"dminus"}, DWF_DMINUS, DWF_WHOLE}};

static void check_case(FILE *file)
{
    const ref_operator op = read_problem(file);
    const uint64_t seed = read_number(file, "source_seed");
    const ref_field source = ref_fermion(op.links.dims, op.action.ls, seed);
    check_line(file, "source", source);
    for (int i = 0; i < COUNT(lines); i++)
        for (dwf_mode mode = DWF_PLAIN; mode <= DWF_ADJOINT && lines[i].names[mode]; mode++)
            check_line(file, lines[i].names[mode],
                       ref_apply(&op, lines[i].matrix, mode, ref_restrict(source, lines[i].input)));
    check_line(file, "import_physical",
               ref_import_physical(&op, ref_fermion(op.links.dims, 1, seed)));
    check_line(file, "export_physical", ref_export_physical(source));
}

DEFINE_TEST(reference_gives_the_values_of_other_codes)
{
    const char *const paths[] = {CASES "/shamir8.txt", CASES "/zmobius10.txt",
                                 CASES "/phases16.txt", CASES "/open7.txt", CASES "/tiny5.txt"};
    for (int i = 0; i < COUNT(paths); i++) {
        note(ON_CASE, "%s", paths[i]);
        FILE *file = fopen(paths[i], "r");
        assert_that(file);
        check_case(file);
        fclose(file);
        pool_release(0);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {TEST(reference_gives_the_values_of_other_codes)};
    return RUN_TESTS(tests, argc, argv);
}
