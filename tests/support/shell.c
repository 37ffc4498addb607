#include "support/shell.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OUTPUT_BYTES = 1 << 20, COMMAND_BYTES = 1 << 14 };

static void read_all(FILE *file, char text[OUTPUT_BYTES])
{
    assert_non_null(file);
    text[fread(text, 1, OUTPUT_BYTES - 1, file)] = '\0';
    assert_true(feof(file));
}

outcome run_shell(const char *format, ...)
{
    static char out[OUTPUT_BYTES], err[OUTPUT_BYTES];
    char command[COMMAND_BYTES];
    FILE *errors = tmpfile();
    assert_non_null(errors);
    int used = snprintf(command, sizeof command, "exec </dev/null 2>>/dev/fd/%d; ", fileno(errors));
    va_list arguments;
    va_start(arguments, format);
    used += vsnprintf(command + used, sizeof command - used, format, arguments);
    va_end(arguments);
    assert_true(used < COMMAND_BYTES);

    FILE *pipe = popen(command, "r");
    read_all(pipe, out);
    int status = pclose(pipe);
    read_all(errors, err);
    fclose(errors);
    return (outcome){WIFEXITED(status) ? WEXITSTATUS(status) : -1, out, err};
}

outcome assert_exit(outcome run, int code)
{
    if (run.code != code) {
        fputs(run.err, stderr);
        fail_msg("exit code %d, not %d", run.code, code);
    }
    return run;
}

void assert_refusal(outcome run, int code, const char *cause)
{
    assert_exit(run, code);
    assert_string_equal(run.out, "");
    assert_contains(run.err, cause);
    const char *first = strstr(run.err, cause);
    if (first && strstr(first + 1, cause))
        fail_msg("'%s' is said twice in: %s", cause, run.err);
}

void assert_contains(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("'%s' is not in: %s", part, text);
}

void assert_png(const char *path)
{
    assert_string_equal(run_shell("head -c 4 '%s'", path).out, "\x89PNG");
}

/* Debian's own Python has Debian's matplotlib, even where another one comes first in PATH. */
const char *python_with_matplotlib(void)
{
    static const char *const pythons[] = {"/usr/bin/python3", "python3"};
    for (int i = 0; i < 2; i++)
        if (run_shell("%s -c 'import matplotlib'", pythons[i]).code == 0)
            return pythons[i];
    print_message("skipped: there is no matplotlib\n");
    skip();
    return NULL;
}

int enter_scratch_folder(void **state)
{
    char *name = *state = strdup("scratch-XXXXXX");
    return name && mkdtemp(name) ? chdir(name) : -1;
}

int leave_scratch_folder(void **state)
{
    int code = chdir("..") == 0 ? run_shell("rm -rf '%s'", (char *)*state).code : -1;
    free(*state);
    return code;
}
