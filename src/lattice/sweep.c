/* Writing a sweep down. sweep_run.c runs it. */
#include "lattice/sweep.h"

void dwf_terms_add(dwf_terms *terms, double factor, const dwf_fermion *field)
{
    if (factor != 0)
        terms->term[terms->count++] = (struct dwf_weighted){factor, field};
}

void dwf_terms_scale(dwf_terms *terms, double factor)
{
    for (int k = 0; k < terms->count; k++)
        terms->term[k].factor *= factor;
}

void dwf_sweep_begin(dwf_sweep *sweep, const dwf_fermion *like)
{
    sweep->lattice = like->lattice;
    sweep->parity = like->parity;
    sweep->field_count = sweep->operation_count = sweep->temporary_count = sweep->sum_count = 0;
    sweep->weighing_count = 0;
    sweep->hop_in = NULL;
    sweep->totals = sweep->own_totals;
    sweep->totals_room = DWF_SWEEP_TOTALS;
    sweep->overflows = false;
}

void dwf_sweep_keep_totals(dwf_sweep *sweep, double *totals, int room)
{
    sweep->totals = totals;
    sweep->totals_room = room;
}

/* The first of `more` new places in a list. If it has none, the sweep is spoilt. */
static int lengthen(dwf_sweep *sweep, int *count, int more, int room)
{
    if (*count + more > room) {
        sweep->overflows = true;
        return 0;
    }
    return (*count += more) - more;
}

static dwf_fermion *temporary_in(dwf_sweep *sweep, int ls, dwf_precision precision)
{
    dwf_fermion *temporary =
        &sweep->temporaries[lengthen(sweep, &sweep->temporary_count, 1, DWF_SWEEP_TEMPORARIES)];
    *temporary = dwf_fermion_shape(sweep->lattice, ls, dwf_computed_in(precision), sweep->parity);
    return temporary;
}

dwf_fermion *dwf_sweep_temporary(dwf_sweep *sweep, const dwf_fermion *like)
{
    return temporary_in(sweep, like->format.ls, like->precision);
}

static int index_of(dwf_sweep *sweep, const dwf_fermion *field)
{
    const int parity = sweep->parity == DWF_ODD;
    for (int i = 0; i < sweep->field_count; i++)
        if (sweep->fields[i] == field ||
            (field->data[parity] && sweep->fields[i]->data[parity] == field->data[parity]))
            return i;
    const int index = lengthen(sweep, &sweep->field_count, 1, DWF_SWEEP_FIELDS);
    sweep->fields[index] = field;
    sweep->stand_in[index] = -1;
    sweep->needs_packing[index] = false;
    return index;
}

static dwf_operation *append_by_index(dwf_sweep *sweep, dwf_kernel_kind kind, int out, int in)
{
    dwf_operation *operation =
        &sweep->operations[lengthen(sweep, &sweep->operation_count, 1, DWF_SWEEP_OPERATIONS)];
    *operation =
        (dwf_operation){.kind = kind, .out = out, .in_count = in >= 0, .in = {in}, .first_sum = -1};
    return operation;
}

/* The index of what operations use for that field. */
static int operand(dwf_sweep *sweep, const dwf_fermion *field, bool is_output)
{
    const int index = index_of(sweep, field);
    if (field->precision != DWF_FIXED)
        return index;
    if (sweep->stand_in[index] < 0) {
        sweep->stand_in[index] = index_of(sweep, dwf_sweep_temporary(sweep, field));
        if (!is_output)
            append_by_index(sweep, DWF_KERNEL_UNPACK, sweep->stand_in[index], index);
    }
    sweep->needs_packing[index] |= is_output;
    return sweep->stand_in[index];
}

void dwf_sweep_close(dwf_sweep *sweep)
{
    for (int i = 0; i < sweep->field_count; i++)
        if (sweep->needs_packing[i])
            append_by_index(sweep, DWF_KERNEL_PACK, i, sweep->stand_in[i]);
    dwf_sweep_fuse(sweep);
}

static dwf_operation *append_terms(dwf_sweep *sweep, dwf_kernel_kind kind, const dwf_fermion *out,
                                   const dwf_terms *terms)
{
    int in[DWF_MOST_TERMS];
    for (int k = 0; k < terms->count; k++)
        in[k] = operand(sweep, terms->term[k].field, false);
    dwf_operation *operation =
        append_by_index(sweep, kind, out ? operand(sweep, out, true) : -1, -1);
    operation->in_count = terms->count;
    for (int k = 0; k < terms->count; k++) {
        operation->in[k] = in[k];
        operation->factors[k] = terms->term[k].factor;
    }
    return operation;
}

static dwf_operation *append(dwf_sweep *sweep, dwf_kernel_kind kind, const dwf_fermion *out,
                             const dwf_fermion *in)
{
    return append_terms(sweep, kind, out, &(dwf_terms){in != NULL, {{1, in}}});
}

void dwf_sweep_hop(dwf_sweep *sweep, dwf_fermion *out, const dwf_fermion *in, dwf_hop_links links,
                   bool is_adjoint)
{
    append(sweep, in->precision == DWF_FIXED ? DWF_KERNEL_FIXED_HOP : DWF_KERNEL_HOP, out, NULL);
    sweep->hop_in = in;
    sweep->hop_links = links;
    sweep->hop_is_adjoint = is_adjoint;
}

void dwf_sweep_combine(dwf_sweep *sweep, dwf_fermion *out, const dwf_terms *terms)
{
    /* A first term with the factor 1 needs no multiplication. */
    dwf_terms sorted = *terms;
    for (int k = 1; k < sorted.count && sorted.term[0].factor != 1; k++)
        if (sorted.term[k].factor == 1) {
            sorted.term[0] = terms->term[k];
            sorted.term[k] = terms->term[0];
        }
    append_terms(sweep, DWF_KERNEL_COMBINE, out, &sorted);
}

void dwf_sweep_times_i(dwf_sweep *sweep, dwf_fermion *out, const dwf_fermion *in)
{
    append(sweep, DWF_KERNEL_TIMES_I, out, in);
}

void dwf_sweep_fifth(dwf_sweep *sweep, dwf_fermion *out, const dwf_fermion *in,
                     const dwf_fifth_table *even, const dwf_fifth_table *odd)
{
    dwf_operation *operation = append(sweep, DWF_KERNEL_FIFTH, out, in);
    operation->tables[DWF_EVEN] = even;
    operation->tables[DWF_ODD] = odd;
}

void dwf_sweep_weigh(dwf_sweep *sweep, dwf_fermion *out, const dwf_weights *upper,
                     const dwf_weights *lower, const dwf_fermion *x, const dwf_fermion *y)
{
    char *table = sweep->weights[lengthen(sweep, &sweep->weighing_count, 1, DWF_SWEEP_WEIGHINGS)];
    x->kernels->tabulate_weights(&x->format, table,
                                 (const double complex *[]){upper->at, lower->at});
    const dwf_terms inputs = {y ? 2 : 1, {{1, x}, {1, y}}};
    append_terms(sweep, DWF_KERNEL_WEIGH, out, &inputs)->weights = table;
}

dwf_fermion *dwf_sweep_rotated(dwf_sweep *sweep, const dwf_fermion *in, dwf_rotation rotation)
{
    dwf_fermion *out = dwf_sweep_temporary(sweep, in);
    append(sweep, DWF_KERNEL_ROTATE, out, in)->rotation = rotation;
    return out;
}

const dwf_fermion *dwf_sweep_in_precision(dwf_sweep *sweep, const dwf_fermion *field,
                                          dwf_precision precision)
{
    if (dwf_computed_in(field->precision) == dwf_computed_in(precision))
        return field;
    dwf_fermion *converted = temporary_in(sweep, field->format.ls, precision);
    append(sweep, DWF_KERNEL_CONVERT, converted, field);
    return converted;
}

void dwf_sweep_copy(dwf_sweep *sweep, dwf_fermion *out, const dwf_fermion *in)
{
    dwf_sweep_combine(sweep, out,
                      DWF_TERMS({1, dwf_sweep_in_precision(sweep, in, out->precision)}));
}

static int reserve_sums(dwf_sweep *sweep, int count)
{
    const int first = lengthen(sweep, &sweep->sum_count, count, sweep->totals_room);
    for (int i = first; i < sweep->sum_count; i++)
        sweep->totals[i] = 0;
    return first;
}

static dwf_operation *append_dot(dwf_sweep *sweep, dwf_kernel_kind kind, const dwf_fermion *x,
                                 const dwf_fermion *y)
{
    return append_terms(sweep, kind, NULL, DWF_TERMS({1, x}, {1, y}));
}

int dwf_sweep_real_dot(dwf_sweep *sweep, const dwf_fermion *x, const dwf_fermion *y)
{
    return append_dot(sweep, DWF_KERNEL_DOT, x, y)->first_sum = reserve_sums(sweep, 1);
}

int dwf_sweep_real_dot_columns(dwf_sweep *sweep, const dwf_fermion *x, const dwf_fermion *y)
{
    return append_dot(sweep, DWF_KERNEL_DOT_COLUMNS, x, y)->first_sum =
               reserve_sums(sweep, x->format.ls);
}

void dwf_sweep_real_dot_sites(dwf_sweep *sweep, const dwf_fermion *x, const dwf_fermion *y,
                              int columns, double *by_site)
{
    const dwf_kernel_kind kind = columns > 1 ? DWF_KERNEL_DOT_COLUMNS : DWF_KERNEL_DOT;
    append_dot(sweep, kind, x, y)->by_site = by_site;
}

int dwf_sweep_norm2(dwf_sweep *sweep, const dwf_fermion *x)
{
    const int index = operand(sweep, x, false);
    dwf_operation *last =
        sweep->operation_count > 0 ? &sweep->operations[sweep->operation_count - 1] : NULL;
    if (last && last->kind == DWF_KERNEL_COMBINE && last->out == index && last->first_sum < 0)
        return last->first_sum = reserve_sums(sweep, 1);
    return dwf_sweep_real_dot(sweep, x, x);
}

int dwf_sweep_share(dwf_sweep *sweep, double mine)
{
    const int index = reserve_sums(sweep, 1);
    sweep->totals[index] = mine;
    return index;
}
