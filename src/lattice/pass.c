#include "lattice/pass.h"

#include "core/status.h"
#include "lattice/forecast.h"
#include "lattice/traffic.h"

/* A block's temporaries, and the sites that its hop reads, share L1. */
enum { BLOCK_BYTES = 2304 };
/* Far enough to hide a load from memory, at the pace of a sweep with a hop. */
enum { PREFETCH_BYTES = 2304 };
/* And at the pace of memory itself, for one or two fields. */
enum { BYTES_IN_FLIGHT = 8192 };
/* The processor's own prefetching does better on a longer sum of fields. */
enum { MOST_PREFETCHED_TERMS = 4 };

/* Which fields come from memory, and which go back. One that is only written can stream. */
static void trace_fields(dwf_pass *self)
{
    const dwf_sweep *sweep = self->sweep;
    for (int i = 0; i < sweep->operation_count; i++) {
        const dwf_operation *operation = &sweep->operations[i];
        for (int k = 0; k < operation->in_count; k++) {
            self->is_read[operation->in[k]] = true;
            self->is_loaded[operation->in[k]] |= !self->is_written[operation->in[k]];
        }
        if (operation->out >= 0)
            self->is_written[operation->out] = true;
    }
}

static void size_blocks(dwf_pass *self)
{
    const dwf_sweep *sweep = self->sweep;
    const dwf_format *format = &sweep->fields[0]->format;
    const bool is_plain = sweep->operation_count == 1 && sweep->sum_count == 0 &&
                          sweep->operations[0].out >= 0 && sweep->temporary_count == 0;
    self->scratch_bytes = 1;
    self->block_sites = self->walk->sites;
    if (is_plain)
        return;
    self->block_sites = BLOCK_BYTES > format->site_bytes ? BLOCK_BYTES / format->site_bytes : 1;
    self->scratch_bytes = self->block_sites * format->ls * (int64_t)sizeof(double);
    for (int i = 0; i < sweep->temporary_count; i++)
        self->scratch_bytes += self->block_sites * sweep->temporaries[i].format.site_bytes;
}

static dwf_status plan_hop(dwf_pass *self)
{
    const dwf_sweep *sweep = self->sweep;
    const dwf_fermion *in = sweep->hop_in;
    const int64_t site_bytes = in->format.site_bytes;
    const dwf_forecast *forecast = NULL;
    DWF_TRY(
        dwf_walk_exchange(sweep->lattice, self->parity, in->format.half_bytes, &self->exchange));
    DWF_TRY(dwf_forecast_for(sweep->lattice, self->parity, site_bytes, &forecast));

    const bool is_temporal = sweep->hop_links.is_temporal;
    const int64_t step = in->format.links_bytes - is_temporal * dwf_time_links_bytes(&in->format);
    const int steps_ahead = sweep->lattice->prefetches ? dwf_forecast_distance(site_bytes) : 0;
    self->bulk_plan =
        (dwf_hop_plan){.steps = self->walk->steps,
                       .forecast = forecast,
                       .forecast_lag = dwf_forecast_lag(site_bytes),
                       .links = {.start = (char *)sweep->hop_links.by_parity[self->parity],
                                 .step = step,
                                 .ahead = steps_ahead * step,
                                 .passes = dwf_traffic_passes(in, true)},
                       .wraps_before = is_temporal ? self->walk->wraps_before : NULL,
                       .in_format = &in->format,
                       .in = in->data[!self->parity],
                       .scales = dwf_fermion_scales(in, !self->parity),
                       .is_adjoint = sweep->hop_is_adjoint};
    self->boundary_plan = self->bulk_plan;
    self->boundary_plan.halo = self->exchange ? self->exchange->receive : NULL;
    return DWF_OK;
}

dwf_status dwf_pass_plan(dwf_pass *pass, const dwf_sweep *sweep, int parity)
{
    *pass = (dwf_pass){.sweep = sweep, .walk = &sweep->lattice->walks[parity], .parity = parity};
    trace_fields(pass);
    size_blocks(pass);
    return sweep->hop_in ? plan_hop(pass) : DWF_OK;
}

static bool streams(const dwf_pass *self, int index)
{
    const dwf_fermion *field = self->sweep->fields[index];
    return field->data[self->parity] && !self->is_read[index] &&
           dwf_traffic_streams(field, self->sweep->hop_in);
}

/* A whole number of sites, and at least a block. */
static int64_t bytes_ahead(const dwf_pass *self, int index)
{
    const dwf_sweep *sweep = self->sweep;
    const dwf_fermion *field = sweep->fields[index];
    if (streams(self, index) || !dwf_traffic_prefetches(field))
        return 0;
    int loaded = 0;
    for (int i = 0; i < sweep->field_count; i++)
        loaded += self->is_loaded[i];
    const int64_t bytes = field->format.site_bytes;
    const int64_t least =
        sweep->hop_in || loaded > 2 ? PREFETCH_BYTES : BYTES_IN_FLIGHT / (1 + (loaded > 1));
    const int64_t sites = (least + bytes - 1) / bytes;
    const bool is_blocked = self->block_sites < self->walk->sites;
    return bytes * (is_blocked && self->block_sites > sites ? self->block_sites : sites);
}

/* Temporaries get their room. Returns what is left of it. */
static char *place_fields(const dwf_pass *self, dwf_operand *operands, char *room)
{
    const dwf_sweep *sweep = self->sweep;
    for (int i = 0; i < sweep->field_count; i++) {
        const dwf_fermion *field = sweep->fields[i];
        const int64_t bytes = field->format.site_bytes;
        char *data = field->data[self->parity];
        if (!data) {
            operands[i] = (dwf_operand){.start = room};
            room += self->block_sites * bytes;
            continue;
        }
        operands[i] = (dwf_operand){.start = data,
                                    .step = bytes,
                                    .ahead = bytes_ahead(self, i),
                                    .passes = dwf_traffic_passes(field, sweep->hop_in)};
    }
    return room;
}

/* Only a field's first use prefetches it. */
static dwf_operand use(dwf_operand *operand)
{
    const dwf_operand used = *operand;
    operand->ahead = 0;
    return used;
}

/* After a large site, the prefetches for two fields would swamp memory. So the hop takes one. */
static void relieve_epilogue(const dwf_pass *self, dwf_task *hop, dwf_operand *operands)
{
    for (int i = 0; i < self->sweep->field_count && hop->count == 0; i++)
        if (self->is_loaded[i] && operands[i].ahead &&
            operands[i].step == hop->plan->in_format->site_bytes) {
            hop->in[hop->count++] = use(&operands[i]);
            hop->in->ahead = PREFETCH_BYTES;
        }
}

static void prepare(dwf_call *made, const dwf_pass *self, const dwf_operation *operation,
                    dwf_operand *operands, const dwf_hop_plan *plan)
{
    const dwf_fermion *const *fields = self->sweep->fields;
    const int out = operation->out, subject = out >= 0 ? out : operation->in[0];
    made->kernel = fields[subject]->kernels->run[operation->kind];
    dwf_task *task = &made->task;
    *task = (dwf_task){.format = &fields[subject]->format,
                       .streams = out >= 0 && streams(self, out),
                       .count = operation->in_count};
    for (int k = 0; k < operation->in_count; k++) {
        task->in[k] = use(&operands[operation->in[k]]);
        task->in[k].ahead *= operation->in_count <= MOST_PREFETCHED_TERMS;
        task->factors[k] = operation->factors[k];
    }
    if (out >= 0)
        task->out = use(&operands[out]);
    switch (operation->kind) {
    case DWF_KERNEL_FIFTH: task->table = operation->tables[self->parity]; break;
    case DWF_KERNEL_WEIGH: task->weights = operation->weights; break;
    case DWF_KERNEL_ROTATE:
        task->rotation = operation->rotation;
        task->rotation.matrices += 9 * self->parity * self->walk->sites;
        break;
    case DWF_KERNEL_CONVERT: task->in_format = &fields[operation->in[0]]->format; break;
    case DWF_KERNEL_PACK: task->scales = dwf_fermion_scales(fields[out], self->parity); break;
    case DWF_KERNEL_UNPACK:
        task->scales = dwf_fermion_scales(fields[operation->in[0]], self->parity);
        break;
    case DWF_KERNEL_HOP:
    case DWF_KERNEL_FIXED_HOP:
        task->plan = plan;
        if (task->format->site_bytes >= BLOCK_BYTES)
            relieve_epilogue(self, task, operands);
        break;
    default: break;
    }
}

void dwf_pass_prepare_calls(const dwf_pass *pass, const dwf_hop_plan *plan, char *scratch,
                            dwf_call *calls)
{
    dwf_operand operands[DWF_SWEEP_FIELDS];
    double *values = (double *)place_fields(pass, operands, scratch);
    for (int i = 0; i < pass->sweep->operation_count; i++) {
        const dwf_operation *operation = &pass->sweep->operations[i];
        prepare(&calls[i], pass, operation, operands, plan);
        calls[i].task.values = operation->first_sum >= 0 || operation->by_site ? values : NULL;
    }
}
