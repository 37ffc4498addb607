#include "harness/checks.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/status.h"

static char notes[TOPICS][200];

int release_pool(void **state)
{
    (void)state;
    memset(notes, 0, sizeof notes);
    pool_release(0);
    return 0;
}

void note(topic about, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(notes[about], sizeof notes[about], format, arguments);
    va_end(arguments);
}

void fail_at(place where, const char *format, ...)
{
    char message[800];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fprintf(stderr, "%s:%d: rank %d: %s\n", where.file, where.line, dwf_comm_rank(test_comm()),
            message);
    for (int about = 0; about < TOPICS; about++)
        if (notes[about][0])
            fprintf(stderr, "    %s\n", notes[about]);
    _fail(where.file, where.line);
    abort();
}

void check_status(place where, dwf_status got, dwf_status want, const char *words)
{
    const char *message = got == DWF_OK ? "" : dwf_error_message();
    if (got != want || !strcasestr(message, words))
        fail_at(where, "got %s \"%s\", and wanted %s \"%s\"", dwf_status_name(got), message,
                dwf_status_name(want), words);
}

bool message_names(int64_t number)
{
    note(ON_CALL, "message: %s", dwf_error_message());
    for (char *at = (char *)dwf_error_message(); (at = strpbrk(at, "0123456789"));)
        if (strtoll(at, &at, 10) == number)
            return true;
    return false;
}

void check_at_most(place where, const char *what, double value, double bound)
{
    if (!(value <= bound))
        fail_at(where, "%s is %.17g, above %.17g", what, value, bound);
}

void check_close(place where, ref_field got, ref_field want, double tolerance)
{
    assert_int_equal(got.count, want.count);
    const double error = tolerance * ref_norm(want) / sqrt((double)want.count);
    for (int64_t i = 0; i < got.count; i++) {
        const double complex a = got.values[i], b = want.values[i];
        if (!(fabs(creal(a - b)) <= error && fabs(cimag(a - b)) <= error))
            fail_at(where, "site %d, slice %d, component %d is %.17g%+.17gi, not %.17g%+.17gi",
                    (int)(i / got.width / got.slices), (int)(i / got.width % got.slices),
                    (int)(i % got.width), creal(a), cimag(a), creal(b), cimag(b));
    }
}

double tolerance_of(dwf_precision precision)
{
    return precision == DWF_DOUBLE ? 1e-12 : 1e-5;
}

bool is_last_rank(void)
{
    return dwf_comm_rank(test_comm()) == dwf_comm_size(test_comm()) - 1;
}

bool same_on_all_ranks(dwf_comm *comm, const void *data, size_t bytes)
{
    void *first = memcpy(pool_allocate(bytes, 1), data, bytes);
    assert_ok(dwf_comm_broadcast(comm, first, bytes, 0));
    return memcmp(first, data, bytes) == 0;
}

bool same_message_on_all_ranks(void)
{
    char message[DWF_MESSAGE_BYTES] = {0};
    strncpy(message, dwf_error_message(), sizeof message - 1);
    return same_on_all_ranks(test_comm(), message, sizeof message);
}
