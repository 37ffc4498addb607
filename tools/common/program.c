#include "common/program.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/ranks.h"

const char *const precision_names[] = {"double", "single", NULL};
const char *const isa_names[] = {"auto", "portable", "avx2", "avx512", NULL};
const char *const schedule_names[] = {"auto", "outer", "collapsed", "explicit", NULL};
const char *const order_names[] = {"auto", "lexicographic", "tiled", "zcurve", NULL};
const char *const overlap_names[] = {"auto", "joined", "dedicated", "none", NULL};
static const char *const transport_names[] = {"auto", "mpi", "qmp", NULL};

enum { MAX_THREADS = 4096 };

static const char *program_name = "";
static dwf_comm *world;

typedef struct shared_options {
    int precision, isa, schedule, order, overlap, threads, ranks[4], transport;
    bool precision_given, help, version;
} shared_options;

bool is_first_rank(void)
{
    return dwf_comm_rank(world) == 0;
}

void print(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (is_first_rank())
        vprintf(format, arguments);
    va_end(arguments);
}

static noreturn void out_of_memory(void)
{
    fprintf(stderr, "%s: out of memory on rank %d\n", program_name, dwf_comm_rank(world));
    ranks_abort(EXIT_FAILURE);
}

static char *format_list(const char *format, va_list arguments)
{
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        out_of_memory();
    return text;
}

static void write_notice(const char *format, va_list arguments)
{
    if (!is_first_rank())
        return;
    char *text = format_list(format, arguments);
    fflush(stdout);
    fprintf(stderr, "%s: %s\n", program_name, text);
    free(text);
}

void notice(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_notice(format, arguments);
    va_end(arguments);
}

int fail(int code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_notice(format, arguments);
    va_end(arguments);
    return code;
}

char *format_text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = format_list(format, arguments);
    va_end(arguments);
    return text;
}

void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        out_of_memory();
    return memory;
}

int exit_code_of(dwf_status status)
{
    switch (status) {
    case DWF_OK: return EXIT_SUCCESS;
    case DWF_ERROR_ARGUMENT: return EXIT_USAGE;
    case DWF_ERROR_IO:
    case DWF_ERROR_FORMAT: return EXIT_BAD_FILE;
    case DWF_LIMIT_REACHED:
    case DWF_STALLED:
    case DWF_NOT_FINITE:
    case DWF_STOPPED: return EXIT_FAILED_SOLVE;
    default: return EXIT_FAILURE;
    }
}

int report(dwf_status status)
{
    return status == DWF_OK ? EXIT_SUCCESS : fail(exit_code_of(status), "%s", dwf_error_message());
}

int agree_on_code(int code)
{
    int size = dwf_comm_size(world), agreed = 0;
    int *codes = allocate(size, sizeof *codes);
    if (dwf_comm_gather(world, codes, &code, sizeof code) != DWF_OK)
        ranks_abort(EXIT_FAILURE);
    for (int rank = 0; rank < size && !agreed; rank++)
        agreed = codes[rank];
    free(codes);
    return agreed;
}

int flush_output(void)
{
    errno = EIO; /* for a write that failed earlier */
    bool failed = fflush(stdout) != 0 || ferror(stdout);
    return agree_on_code(failed ? fail(EXIT_BAD_FILE, "cannot write to stdout: %s", strerror(errno))
                                : EXIT_SUCCESS);
}

noreturn void program_exit(int code)
{
    code = agree_on_code(code);
    if (code == EXIT_SUCCESS)
        code = flush_output();
    fflush(stdout); /* a launcher may end this process as soon as another has left */
    ranks_stop(world);
    exit(code);
}

static option_spec choice(const char *name, int *target, const char *const *names, const char *help)
{
    return (option_spec){name, OPTION_CHOICE, target, .help = help, .choices = names};
}

static void list_options(const command *self, shared_options *to, option_spec *table)
{
    const option_spec precision[] = {{"precision", OPTION_CHOICE, &to->precision,
                                      .choices = precision_names, .given = &to->precision_given,
                                      .help = self->default_precision == DWF_DOUBLE
                                                  ? "of the fields (default: double)"
                                                  : "of the fields (default: single)"},
                                     {0}};
    const option_spec kernel[] = {
        choice("isa", &to->isa, isa_names, "instruction set (default: the widest that runs here)"),
        choice("schedule", &to->schedule, schedule_names, "how threads share the sites"),
        choice("order", &to->order, order_names, "the order in which sites are visited"),
        choice("overlap", &to->overlap, overlap_names, "what the master thread does meanwhile"),
        {0}};
    const option_spec always[] = {
        {"threads", OPTION_INT, &to->threads, "N", "on each rank (default: OpenMP's)", .min = 1,
         .max = MAX_THREADS},
        {"ranks", OPTION_FOUR, to->ranks, "PXxPYxPZxPT",
         "the grid of ranks (default: the one with the least surface)", .min = 1,
         .max = DWF_MAX_EXTENT},
        choice("comm", &to->transport, transport_names,
               "between ranks (default: qmp if it is built in, else mpi)"),
        {"help", OPTION_FLAG, &to->help, .help = "print this text"},
        {"version", OPTION_FLAG, &to->version, .help = "print the version"},
        {0}};
    table = options_append(table, self->options);
    if (self->takes & TAKES_PRECISION)
        table = options_append(table, precision);
    if (self->takes & TAKES_KERNEL_OPTIONS)
        table = options_append(table, kernel);
    options_append(table, always);
}

static void print_help(const command *self, const option_spec *table)
{
    if (!is_first_rank())
        return;
    printf("Usage: %s%s%s [OPTION...]\n\n%s\nOptions:\n", self->name, self->operands ? " " : "",
           self->operands ? self->operands : "", self->about);
    options_print_help(table);
    printf("\nExamples:\n%s\n"
           "Exit codes: 0 success, 2 usage error, 3 bad file, 4 failed solve, 5 failed check,\n"
           "1 anything else.\n",
           self->examples);
}

/* A lone process does not pay for MPI, nor fail where MPI cannot start. */
static void start_ranks(const shared_options *shared, bool only_if_launched)
{
    bool available = transport_available(shared->transport);
    bool asked = available && shared->transport != TRANSPORT_AUTO;
    for (int mu = 0; mu < 4; mu++)
        asked |= shared->ranks[mu] > 1;
    int launched = launched_processes();
    if (launched || (asked && !only_if_launched)) {
        const char *cause = ranks_start(available ? shared->transport : TRANSPORT_AUTO, &world);
        if (cause)
            ranks_abort(fail(EXIT_FAILURE, "%s", cause));
    }
    if (!available)
        program_exit(fail(EXIT_USAGE, "--comm %s: this build does not have it",
                          transport_names[shared->transport]));
    if (launched > 1 && dwf_comm_size(world) == 1)
        program_exit(fail(EXIT_FAILURE,
                          "%d processes were started, but each is alone: use a build with MPI, and "
                          "that MPI's own launcher",
                          launched));
}

static void check_operands(const command *self, int count, char **operands, char *error)
{
    if (count < self->min_operands)
        snprintf(error, OPTION_ERROR_SIZE, "expected %s", self->operands);
    else if (count > self->max_operands)
        snprintf(error, OPTION_ERROR_SIZE, "unexpected argument '%s'",
                 operands[self->max_operands]);
}

invocation program_start(const command *self, int argc, char **argv)
{
    shared_options shared = {.precision = self->default_precision};
    option_spec table[MAX_OPTIONS + 1] = {{0}};
    char error[OPTION_ERROR_SIZE];
    program_name = self->name;
    list_options(self, &shared, table);
    int first = options_parse(table, argc, argv, error);
    if (first >= 0)
        check_operands(self, argc - first, argv + first, error);

    start_ranks(&shared, shared.help || shared.version || error[0]);
    if (shared.help)
        print_help(self, table);
    else if (shared.version)
        print("libdwf %s\n", dwf_version());
    if (shared.help || shared.version)
        program_exit(EXIT_SUCCESS);
    if (error[0])
        program_exit(fail(EXIT_USAGE, "%s (see %s --help)", error, self->name));
    if (agree_on_code(shared.isa != DWF_ISA_DEFAULT && !dwf_isa_available(shared.isa)))
        program_exit(fail(EXIT_USAGE, "--isa %s: this processor or this build does not have it",
                          isa_names[shared.isa]));

    invocation run = {.lattice = {.comm = world,
                                  .threads = shared.threads,
                                  .isa = shared.isa,
                                  .schedule = shared.schedule,
                                  .order = shared.order,
                                  .overlap = shared.overlap},
                      .precision = shared.precision,
                      .precision_given = shared.precision_given,
                      .operands = argv + first,
                      .operand_count = argc - first};
    memcpy(run.lattice.ranks, shared.ranks, sizeof shared.ranks);
    return run;
}
