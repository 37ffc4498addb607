/* Joining a matrix in the fifth dimension to the combination that uses it. */
#include <string.h>

#include "lattice/sweep.h"

static int times_read(const dwf_operation *operation, int field)
{
    int times = 0;
    for (int k = 0; k < operation->in_count; k++)
        times += operation->in[k] == field;
    return times;
}

/* The combination that alone uses the temporary result of a matrix in the fifth dimension, if the
 * matrix can wait until then. */
static dwf_operation *sole_user(dwf_sweep *sweep, dwf_operation *fifth)
{
    const dwf_operation *end = sweep->operations + sweep->operation_count;
    dwf_operation *user = fifth + 1;
    if (fifth->kind != DWF_KERNEL_FIFTH || fifth->in_count > 1 || fifth->factors[0] != 1 ||
        fifth->first_sum >= 0 || sweep->fields[fifth->out]->data[sweep->parity == DWF_ODD])
        return NULL;
    for (; user < end && !times_read(user, fifth->out); user++)
        if (user->out == fifth->out || user->out == fifth->in[0])
            return NULL;
    if (user == end || user->kind != DWF_KERNEL_COMBINE || user->in_count > DWF_MOST_FIFTH_TERMS ||
        times_read(user, fifth->out) > 1)
        return NULL;
    for (const dwf_operation *later = user + 1; later < end && user->out != fifth->out; later++)
        if (times_read(later, fifth->out))
            return NULL;
    return user;
}

/* Makes `user` do both, which spares a trip through L1. */
static void fuse(dwf_operation *user, const dwf_operation *fifth)
{
    int k = 0;
    while (user->in[k] != fifth->out)
        k++;
    const double factor = user->factors[k];
    user->in[k] = user->in[0];
    user->factors[k] = user->factors[0];
    user->in[0] = fifth->in[0];
    user->factors[0] = factor;
    user->kind = DWF_KERNEL_FIFTH;
    memcpy(user->tables, fifth->tables, sizeof user->tables);
}

void dwf_sweep_fuse(dwf_sweep *sweep)
{
    for (int i = sweep->operation_count - 1; i >= 0; i--) {
        dwf_operation *fifth = &sweep->operations[i], *user = sole_user(sweep, fifth);
        if (user) {
            fuse(user, fifth);
            memmove(fifth, fifth + 1, (--sweep->operation_count - i) * sizeof *fifth);
        }
    }
}
