/* dwf check: stdout gets the computed lines and nothing else, and stderr the verdicts. */
#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "builtin_cases.h"
#include "case_lines.h"
#include "commands.h"
#include "text_file.h"

static const command check = {
    .name = "dwf check",
    .operands = "[CASE...]",
    .max_operands = INT_MAX,
    .about = "Recomputes each line of each case file. The computed lines go to stdout, in the\n"
             "file's format, and the verdicts to stderr. With no file it runs the built-in cases.\n"
             "Solutions and correlators are always held in double precision; --precision single\n"
             "computes them with the mixed-precision solver.\n",
    .examples = "  dwf check                                  the self-test\n"
                "  mpirun -n 4 dwf check --ranks 1x1x2x2      the same on four ranks\n"
                "  dwf check my_case.txt --precision single --isa avx2\n",
    .takes = TAKES_PRECISION | TAKES_KERNEL_OPTIONS};

typedef struct tally {
    int right, wrong, not_computed;
    int code; /* of the first failure */
} tally;

static void keep_first(tally *total, int code)
{
    if (!total->code)
        total->code = code;
}

/* Frees `text`. */
static void give_verdict(const case_file *file, const case_entry *line, char *text)
{
    char *whole = format_text("%s:%d: %.40s: %s", file->path, line->line_number, line->name, text);
    char *shown = printable(whole);
    notice("%s", shown);
    free(shown);
    free(whole);
    free(text);
}

static void print_values(const line_values *found)
{
    print("%s", found->name);
    for (int i = 0; i < found->count; i++) /* the sign of a NaN is not reproducible */
        print(" %.17g", isnan(found->values[i]) ? NAN : found->values[i]);
    print("\n");
}

static bool compare(const case_file *file, const case_entry *line, const line_values *found)
{
    double *expected = allocate(found->count, sizeof *expected);
    bool right = case_entry_numbers(line, found->count, expected);
    if (right) {
        double distance = found->distance(found->values, expected, found->count);
        right = distance <= found->tolerance;
        give_verdict(file, line,
                     format_text("%s (off by %.1e, allowed %.0e)", right ? "ok" : "MISMATCH",
                                 distance, found->tolerance));
    } else {
        give_verdict(file, line,
                     format_text("MISMATCH (expected %d finite number%s, found '%.60s')",
                                 found->count, found->count == 1 ? "" : "s", line->values));
    }
    free(expected);
    return right;
}

static void check_line(case_problem *problem, const case_entry *line, tally *total)
{
    const line_kind *kind = find_line_kind(line->name);
    line_values found = {0};
    if (!kind)
        case_problem_refuse(problem, EXIT_FAILED_CHECK,
                            "no line has this name, and a key needs '='");
    if (!kind || !compute_line(problem, kind, &found)) {
        give_verdict(problem->file, line, format_text("NOT COMPUTED: %s", problem->failure.cause));
        total->not_computed++;
        keep_first(total, problem->failure.code);
    } else {
        print_values(&found);
        if (compare(problem->file, line, &found)) {
            total->right++;
        } else {
            total->wrong++;
            keep_first(total, EXIT_FAILED_CHECK);
        }
    }
    free(found.values);
}

static void check_lines(case_problem *problem, tally *total)
{
    const case_file *file = problem->file;
    int lines = 0;
    for (const case_entry *entry = file->entries; entry < file->entries + file->count; entry++) {
        if (!entry->is_key) {
            check_line(problem, entry, total);
            lines++;
        } else if (find_line_kind(entry->name)) {
            give_verdict(file, entry, format_text("not checked, since '=' makes it a key"));
        }
    }
    if (!lines)
        keep_first(total, fail(EXIT_BAD_FILE, "%s has no line to check", file->path));
}

static void check_file(const invocation *run, const solver_options *solver, const char *path,
                       tally *total)
{
    case_file file;
    case_problem problem = {.file = &file, .run = run, .solver = solver};
    int code = case_file_read(&file, run->lattice.comm, path);
    keep_first(total, code);
    if (!code)
        check_lines(&problem, total);
    case_problem_free(&problem);
    case_file_free(&file);
}

/* The smallest cases do not fit every grid of ranks, which is no fault of the installation. */
static void check_builtin(const invocation *run, const solver_options *solver,
                          const builtin_case *builtin, tally *total)
{
    case_file file;
    case_problem problem = {.file = &file, .run = run, .solver = solver};
    keep_first(total, case_file_parse(&file, builtin->name, builtin->text));
    if (!case_problem_prepare(&problem, 0) && problem.failure.code == EXIT_FAILED_CHECK)
        notice("%s: SKIPPED, since it cannot be split among these ranks: %s", builtin->name,
               problem.failure.cause);
    else
        check_lines(&problem, total);
    case_problem_free(&problem);
    case_file_free(&file);
}

int run_check(int argc, char **argv)
{
    solver_options solver = {0};
    const option_spec options[] = {
        solver_option(&solver), restart_option(&solver), no_preconditioner_option(&solver), {0}};
    command with_options = check;
    with_options.options = options;
    invocation run = program_start(&with_options, argc, argv);
    tally total = {0};
    for (int i = 0; i < run.operand_count; i++)
        check_file(&run, &solver, run.operands[i], &total);
    for (int i = 0; !run.operand_count && builtin_cases[i].name; i++)
        check_builtin(&run, &solver, &builtin_cases[i], &total);

    if (!total.code && !total.right)
        return fail(EXIT_USAGE, "no built-in case can be split among these ranks");
    notice("%s in %s precision: %d right, %d wrong, %d not computed",
           total.code ? "FAILED" : "passed", precision_names[run.precision], total.right,
           total.wrong, total.not_computed);
    return total.code;
}
