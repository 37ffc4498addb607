#include <jansson.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "common/program.h"

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
} commands[] = {{"check", run_check},           {"info", run_info},
                {"convert", run_convert},       {"generate", run_generate},
                {"propagator", run_propagator}, {"pion", run_pion},
                {"solvers", run_solvers}};

static const command overview = {
    .name = "dwf",
    .operands = "COMMAND",
    .min_operands = 1,
    .max_operands = INT_MAX,
    .about = "Domain-wall fermions from the command line. Each command has its own --help.\n\n"
             "  check       recompute reference values; with no file, the self-test\n"
             "  info        describe and verify a gauge file\n"
             "  convert     write a gauge file in another format\n"
             "  generate    make quenched configurations\n"
             "  propagator  solve for a quark propagator, and write it\n"
             "  pion        measure the pion correlator, its mass and the residual mass\n"
             "  solvers     solve one system by every method, and compare them\n",
    .examples = "  dwf check\n"
                "  dwf generate lat.nersc --lattice 8x8x8x16 --beta 6.0\n"
                "  dwf pion lat.nersc --ls 12 --mass 0.04\n"};

/* With this, no jansson call fails for want of memory. */
static void *allocate_for_json(size_t bytes)
{
    return allocate(bytes, 1);
}

int main(int argc, char **argv)
{
    json_set_alloc_funcs(allocate_for_json, free);
    for (size_t i = 0; argc > 1 && i < sizeof commands / sizeof *commands; i++)
        if (strcmp(argv[1], commands[i].name) == 0)
            program_exit(commands[i].run(argc - 1, argv + 1));

    /* The options after an unknown command are not what is wrong. */
    bool names_command = argc > 1 && argv[1][0] != '-';
    invocation run = program_start(&overview, names_command ? 2 : argc, argv);
    if (names_command)
        program_exit(fail(EXIT_USAGE, "unknown command '%s' (see dwf --help)", run.operands[0]));
    program_exit(fail(EXIT_USAGE, "the command comes before its options (see dwf --help)"));
}
