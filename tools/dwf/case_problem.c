#include "case_problem.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/fields.h"
#include "common/parse.h"
#include "gauge_file.h"

bool case_problem_refuse(case_problem *problem, int code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    problem->failure.code = code;
    vsnprintf(problem->failure.cause, sizeof problem->failure.cause, format, arguments);
    va_end(arguments);
    return false;
}

bool case_problem_accept(case_problem *problem, dwf_status status)
{
    /* An argument that the library refuses came from the case, not from the command line. */
    int code = status == DWF_ERROR_ARGUMENT ? EXIT_FAILED_CHECK : exit_code_of(status);
    return status == DWF_OK || case_problem_refuse(problem, code, "%s", dwf_error_message());
}

static bool has_key(const case_problem *problem, const char *name)
{
    return case_file_key(problem->file, name, NULL) != NULL;
}

static const case_entry *need_key(case_problem *problem, const char *name)
{
    const case_entry *key = case_file_key(problem->file, name, NULL);
    if (!key)
        case_problem_refuse(problem, EXIT_BAD_FILE, "the file has no '%s = ...'", name);
    for (const case_entry *twin = key; twin; twin = case_file_key(problem->file, name, twin))
        if (strcmp(twin->values, key->values) != 0) {
            case_problem_refuse(problem, EXIT_BAD_FILE, "lines %d and %d set '%s' differently",
                                key->line_number, twin->line_number, name);
            return NULL;
        }
    return key;
}

static bool refuse_key(case_problem *problem, const case_entry *key, const char *expected)
{
    return case_problem_refuse(problem, EXIT_BAD_FILE, "line %d: '%s' takes %s, not '%.60s'",
                               key->line_number, key->name, expected, key->values);
}

static bool read_real(case_problem *problem, const char *name, double *value)
{
    const case_entry *key = need_key(problem, name);
    return key && (case_entry_numbers(key, 1, value) ||
                   refuse_key(problem, key, "one number, such as 1.5 or 2e-3"));
}

static bool read_seed(case_problem *problem, const char *name, uint64_t *seed)
{
    const case_entry *key = need_key(problem, name);
    return key && (parse_uint64(key->values, seed) ||
                   refuse_key(problem, key, "an integer from 0 to 2^64 - 1"));
}

static bool read_ls(case_problem *problem, int *ls)
{
    char expected[64];
    snprintf(expected, sizeof expected, "an integer from 1 to %d", DWF_MAX_LS);
    const case_entry *key = need_key(problem, "ls");
    return key && (parse_int(key->values, 1, DWF_MAX_LS, ls) || refuse_key(problem, key, expected));
}

static bool read_pairs(case_problem *problem, const char *name, int count, dwf_complex *values)
{
    double numbers[2 * DWF_MAX_LS];
    const case_entry *key = need_key(problem, name);
    if (!key)
        return false;
    if (!case_entry_numbers(key, 2 * count, numbers)) {
        char expected[64];
        snprintf(expected, sizeof expected, "%d numbers (%d real, imaginary pairs)", 2 * count,
                 count);
        return refuse_key(problem, key, expected);
    }
    memcpy(values, numbers, count * sizeof *values);
    return true;
}

static bool read_coefficients(case_problem *problem, const char *name, const char *list_name,
                              dwf_complex *values)
{
    if (has_key(problem, list_name))
        return read_pairs(problem, list_name, problem->action.ls, values);
    double value;
    if (!read_real(problem, name, &value))
        return false;
    for (int s = 0; s < problem->action.ls; s++)
        values[s] = (dwf_complex){value, 0};
    return true;
}

/* Returns text to free, or NULL. A relative path starts at the case file. */
static char *read_gauge_path(case_problem *problem)
{
    const case_entry *key = need_key(problem, "gauge");
    if (!key || (!*key->values && !refuse_key(problem, key, "the name of a file")))
        return NULL;
    const char *base = problem->file->path, *slash = strrchr(base, '/');
    int folder_length = slash && key->values[0] != '/' ? (int)(slash + 1 - base) : 0;
    return format_text("%.*s%s", folder_length, base, key->values);
}

static bool read_dims(case_problem *problem, int dims[4])
{
    if (has_key(problem, "lattice") || !has_key(problem, "gauge")) {
        const case_entry *key = need_key(problem, "lattice");
        return key && (parse_four(key->values, 1, INT32_MAX, dims) ||
                       refuse_key(problem, key, "four extents, such as 4x4x4x8"));
    }
    dwf_comm *comm = problem->run->lattice.comm;
    char *path = read_gauge_path(problem);
    bool ok = path && case_problem_accept(problem, dwf_gauge_file_dims(comm, path, dims));
    free(path);
    return ok;
}

static bool need_lattice(case_problem *problem)
{
    dwf_lattice_params params = problem->run->lattice;
    return problem->lattice ||
           (read_dims(problem, params.dims) &&
            case_problem_accept(problem, dwf_lattice_create(&problem->lattice, &params)));
}

static bool fill_links(case_problem *problem)
{
    if (!has_key(problem, "gauge")) {
        uint64_t seed;
        double eps;
        return read_seed(problem, "gauge_seed", &seed) && read_real(problem, "eps", &eps) &&
               case_problem_accept(problem, fill_gauge(problem->links, seed, eps));
    }
    dwf_read_report found;
    char *path = read_gauge_path(problem);
    bool ok = path &&
              case_problem_accept(problem, dwf_gauge_read_with(problem->links, path, NULL, &found));
    if (ok)
        note_gauge_quirks(path, &found, false);
    free(path);
    return ok;
}

/* A file that cannot be read is tried only once. */
static bool need_links(case_problem *problem)
{
    if (!problem->links && !problem->links_failure.code) {
        if (!case_problem_accept(problem, dwf_gauge_create(&problem->links, problem->lattice)) ||
            !fill_links(problem))
            problem->links_failure = problem->failure;
    }
    problem->gauge = problem->links;
    problem->failure = problem->links_failure;
    return !problem->failure.code;
}

/* An operator is made from links even if what is asked of it does not depend on them. */
static bool need_any_links(case_problem *problem)
{
    bool ok =
        problem->unit_links ||
        case_problem_accept(problem, dwf_gauge_create(&problem->unit_links, problem->lattice));
    problem->gauge = problem->unit_links;
    return ok;
}

static bool read_action(case_problem *problem, unsigned needs)
{
    int ls = 1;
    if ((needs & NEEDS_LS) && !read_ls(problem, &ls))
        return false;
    dwf_action *action = &problem->action;
    *action = dwf_shamir(ls, 1, 0);
    return (!(needs & NEEDS_PHASES) || read_pairs(problem, "phases", 4, action->boundary.phases)) &&
           (!(needs & NEEDS_M5) || read_real(problem, "m5", &action->m5)) &&
           (!(needs & NEEDS_MASS) || read_real(problem, "mass", &action->mass)) &&
           (!(needs & NEEDS_B) || read_coefficients(problem, "b", "b_s", action->b)) &&
           (!(needs & NEEDS_C) || read_coefficients(problem, "c", "c_s", action->c));
}

bool case_problem_prepare(case_problem *problem, unsigned needs)
{
    problem->failure.code = 0;
    return need_lattice(problem) && read_action(problem, needs) &&
           (!(needs & NEEDS_SOURCE) || read_seed(problem, "source_seed", &problem->source_seed)) &&
           (!(needs & NEEDS_SHIFT) || read_real(problem, "shift", &problem->shift)) &&
           (!(needs & NEEDS_TWIST) || (read_real(problem, "kappa", &problem->kappa) &&
                                       read_real(problem, "mu", &problem->mu))) &&
           (needs & NEEDS_LINKS ? need_links(problem) : need_any_links(problem));
}

void case_problem_free(case_problem *problem)
{
    quark_result_free(&problem->correlators);
    dwf_gauge_destroy(problem->unit_links);
    dwf_gauge_destroy(problem->links);
    dwf_lattice_destroy(problem->lattice);
}
