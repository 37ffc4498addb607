/* A program's life on one rank or many: its command line, output, errors and exit. */
#ifndef COMMON_PROGRAM_H
#define COMMON_PROGRAM_H

#include <stdnoreturn.h>

#include "common/options.h"
#include "dwf/dwf.h"

/* Beside EXIT_SUCCESS, and EXIT_FAILURE for memory, communication and the like. */
enum { EXIT_USAGE = 2, EXIT_BAD_FILE = 3, EXIT_FAILED_SOLVE = 4, EXIT_FAILED_CHECK = 5 };

/* Names by enum value, ending with NULL. A default is "auto". */
extern const char *const precision_names[],
    *const isa_names[], *const schedule_names[], *const order_names[], *const overlap_names[];

/* Every command takes --threads, --ranks, --comm, --help and --version. These add to them. */
enum {
    TAKES_PRECISION = 1,
    TAKES_KERNEL_OPTIONS = 2 /* --isa, --schedule, --order, --overlap */
};

typedef struct command {
    const char *name;     /* "dwf check" */
    const char *operands; /* "[CASE...]", or NULL if there are none */
    int min_operands, max_operands;
    const char *about, *examples; /* whole lines */
    const option_spec *options;   /* its own; may be NULL */
    unsigned takes;
    dwf_precision default_precision;
} command;

typedef struct invocation {
    dwf_lattice_params lattice; /* all but dims and ls; `comm` is NULL without MPI or QMP */
    dwf_precision precision;
    bool precision_given;
    char **operands;
    int operand_count;
} invocation;

/* Reads the command line, and starts MPI or QMP if a launcher or an option asks for it. It does
 * not return after --help, --version or a usage error. */
invocation program_start(const command *self, int argc, char **argv);

/* Collective; destroy every lattice first. All ranks exit with the code of the lowest one that
 * failed, or with EXIT_BAD_FILE if stdout could not be written. */
noreturn void program_exit(int code);

/* Collective: gives all ranks the code of the lowest one whose code is not 0. */
int agree_on_code(int code);

/* Collective. Returns EXIT_BAD_FILE, and says so, if anything printed has been lost. */
int flush_output(void);

bool is_first_rank(void);

#define PRINTF_LIKE(index) __attribute__((format(printf, index, (index) + 1)))

/* These print on the first rank only. `print` writes to stdout as printf does. The others write a
 * line to stderr, after the command's name. */
PRINTF_LIKE(1) void print(const char *format, ...);
PRINTF_LIKE(1) void notice(const char *format, ...);
PRINTF_LIKE(2) int fail(int code, const char *format, ...); /* returns `code` */

int exit_code_of(dwf_status status);

/* 0 for DWF_OK. Otherwise it prints the library's message and returns the status's exit code. */
int report(dwf_status status);

/* Zeroed memory, and formatted text, for the caller to free. If there is no memory, they say so
 * and end all ranks. */
void *allocate(size_t count, size_t size);
PRINTF_LIKE(1) char *format_text(const char *format, ...);

#endif
