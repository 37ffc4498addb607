/* Running a sweep: block by block, on the lattice's threads, with the hop's halo exchange. */
#include <string.h>

#include "core/status.h"
#include "lattice/forecast.h"
#include "lattice/sweep.h"
#include "lattice/traffic.h"

/* A block's temporaries, and the sites that its hop reads, share L1. */
enum { BLOCK_BYTES = 2304 };
/* Far enough to hide a load from memory, at the pace of a sweep with a hop. */
enum { PREFETCH_BYTES = 2304 };
/* And at the pace of memory itself, for one or two fields. */
enum { BYTES_IN_FLIGHT = 8192 };
/* The processor's own prefetching does better on a longer sum of fields. */
enum { MOST_PREFETCHED_TERMS = 4 };

enum { POLL_BYTES = 256 << 10, FLOPS_PER_SITE = 1320 };

/* A sweep on the sites of one parity. */
typedef struct pass {
    const dwf_sweep *sweep;
    const dwf_walk *walk;
    int parity;
    int64_t block_sites, scratch_bytes;
    bool is_read[DWF_SWEEP_FIELDS], is_loaded[DWF_SWEEP_FIELDS], is_written[DWF_SWEEP_FIELDS];
    dwf_hop_plan bulk_plan, boundary_plan;
    dwf_exchange *exchange;
} pass;

/* An operation, ready to run. */
typedef struct call {
    dwf_kernel *kernel;
    dwf_task task;
} call;

static void deliver(const pass *self, const dwf_operation *operation, const dwf_task *task,
                    int64_t first, int64_t sites, dwf_sum *sums)
{
    const int columns = operation->kind == DWF_KERNEL_DOT_COLUMNS ? task->format->ls : 1;
    if (operation->by_site)
        memcpy(operation->by_site + (self->parity * self->walk->sites + first) * columns,
               task->values, sites * columns * sizeof *task->values);
    if (operation->first_sum >= 0)
        for (int64_t site = 0; site < sites; site++)
            for (int s = 0; s < columns; s++)
                dwf_sum_add(&sums[operation->first_sum + s], task->values[site * columns + s]);
}

static bool streams(const pass *self, int index)
{
    const dwf_fermion *field = self->sweep->fields[index];
    return field->data[self->parity] && !self->is_read[index] &&
           dwf_traffic_streams(field, self->sweep->hop_in);
}

/* A whole number of sites, and at least a block. */
static int64_t bytes_ahead(const pass *self, int index)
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
static char *place_fields(const pass *self, dwf_operand *operands, char *room)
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
static void relieve_epilogue(const pass *self, dwf_task *hop, dwf_operand *operands)
{
    for (int i = 0; i < self->sweep->field_count && hop->count == 0; i++)
        if (self->is_loaded[i] && operands[i].ahead &&
            operands[i].step == hop->plan->in_format->site_bytes) {
            hop->in[hop->count++] = use(&operands[i]);
            hop->in->ahead = PREFETCH_BYTES;
        }
}

static void prepare(call *made, const pass *self, const dwf_operation *operation,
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

static void run_blocks(const pass *self, const dwf_hop_plan *plan, int64_t begin, int64_t end,
                       dwf_sum *sums)
{
    const dwf_sweep *sweep = self->sweep;
    const int count = sweep->operation_count;
    _Alignas(64) char scratch[self->scratch_bytes];
    dwf_operand operands[DWF_SWEEP_FIELDS];
    double *values = (double *)place_fields(self, operands, scratch);
    call calls[count];
    for (int i = 0; i < count; i++) {
        const dwf_operation *operation = &sweep->operations[i];
        prepare(&calls[i], self, operation, operands, plan);
        calls[i].task.values = operation->first_sum >= 0 || operation->by_site ? values : NULL;
    }

    for (int64_t first = begin; first < end; first += self->block_sites) {
        const int64_t sites = end - first < self->block_sites ? end - first : self->block_sites;
        for (int i = 0; i < count; i++) {
            calls[i].kernel(&calls[i].task, first, sites);
            if (calls[i].task.values)
                deliver(self, &sweep->operations[i], &calls[i].task, first, sites, sums);
        }
    }
}

static void run_bulk(const void *context, int64_t begin, int64_t end, dwf_sum *sums)
{
    const pass *self = context;
    run_blocks(self, &self->bulk_plan, begin, end, sums);
}

static void run_boundary(const void *context, int64_t begin, int64_t end, dwf_sum *sums)
{
    const pass *self = context;
    run_blocks(self, &self->boundary_plan, begin, end, sums);
}

static void pack_faces(const void *context, int64_t begin, int64_t end, dwf_sum *sums)
{
    (void)sums;
    _Static_assert(sizeof(dwf_face_site) == sizeof(dwf_halo_item), "these are the same pairs");
    const pass *self = context;
    self->sweep->hop_in->kernels->project(
        &self->bulk_plan, self->exchange->send + begin * self->exchange->item_bytes,
        (const dwf_face_site *)self->walk->halo.sends + begin, end - begin);
}

/* Which fields come from memory, and which go back. One that is only written can stream. */
static void trace_fields(pass *self)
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

static void size_blocks(pass *self)
{
    const dwf_sweep *sweep = self->sweep;
    const dwf_format *format = &sweep->fields[0]->format;
    const bool is_plain = sweep->operation_count == 1 && sweep->sum_count == 0 &&
                          sweep->operations[0].out >= 0 && sweep->temporary_count == 0;
    self->scratch_bytes = 1;
    self->block_sites = self->walk->sites;
    if (is_plain)
        return;
    const int64_t block_bytes = BLOCK_BYTES;
    self->block_sites = block_bytes > format->site_bytes ? block_bytes / format->site_bytes : 1;
    self->scratch_bytes = self->block_sites * format->ls * (int64_t)sizeof(double);
    for (int i = 0; i < sweep->temporary_count; i++)
        self->scratch_bytes += self->block_sites * sweep->temporaries[i].format.site_bytes;
}

static void plan_hop(pass *self, const dwf_forecast *forecast)
{
    const dwf_sweep *sweep = self->sweep;
    const int64_t site_bytes = sweep->hop_in->format.site_bytes,
                  links_bytes =
                      sweep->hop_in->format.links_bytes -
                      sweep->hop_links.is_temporal * dwf_time_links_bytes(&sweep->hop_in->format);
    dwf_hop_plan *plan = &self->bulk_plan;
    *plan = (dwf_hop_plan){.steps = self->walk->steps,
                           .forecast = forecast,
                           .forecast_lag = dwf_forecast_lag(site_bytes),
                           .links = {.start = (char *)sweep->hop_links.by_parity[self->parity],
                                     .step = links_bytes,
                                     .ahead = sweep->lattice->prefetches
                                                  ? dwf_forecast_distance(site_bytes) * links_bytes
                                                  : 0,
                                     .passes = dwf_traffic_passes(sweep->hop_in, true)},
                           .wraps_before =
                               sweep->hop_links.is_temporal ? self->walk->wraps_before : NULL,
                           .in_format = &sweep->hop_in->format,
                           .in = sweep->hop_in->data[!self->parity],
                           .scales = dwf_fermion_scales(sweep->hop_in, !self->parity),
                           .is_adjoint = sweep->hop_is_adjoint};
    self->boundary_plan = *plan;
    self->boundary_plan.halo = self->exchange ? self->exchange->receive : NULL;
}

static void count(const pass *self, const dwf_job_times *times)
{
    const dwf_sweep *sweep = self->sweep;
    int64_t site_bytes = 0;
    for (int i = 0; i < sweep->field_count; i++)
        if (sweep->fields[i]->data[self->parity])
            site_bytes +=
                (self->is_loaded[i] + self->is_written[i]) * sweep->fields[i]->format.site_bytes;
    dwf_counters counters = {0};
    if (sweep->hop_in) {
        const dwf_format *format = &sweep->hop_in->format;
        site_bytes += format->site_bytes;
        counters =
            (dwf_counters){.pack_seconds = times->pack,
                           .bulk_seconds = times->bulk,
                           .wait_seconds = times->wait,
                           .boundary_seconds = times->boundary,
                           .hops = 1,
                           .memory_bytes = dwf_walk_links_offset(
                               self->walk, format, sweep->hop_links.is_temporal, self->walk->sites),
                           .flops = FLOPS_PER_SITE * self->walk->sites * format->ls,
                           .sent_bytes = self->exchange ? self->exchange->send_bytes : 0,
                           .sent_messages = self->exchange ? self->exchange->messages : 0};
    }
    counters.memory_bytes += site_bytes * self->walk->sites;
    dwf_lattice_count(sweep->lattice, &counters);
}

static dwf_status run_pass(const dwf_sweep *sweep, int parity, dwf_sum *sums)
{
    dwf_lattice *lattice = sweep->lattice;
    pass self = {.sweep = sweep, .walk = &lattice->walks[parity], .parity = parity};

    trace_fields(&self);
    size_blocks(&self);
    if (sweep->hop_in) {
        DWF_TRY(
            dwf_walk_exchange(lattice, parity, sweep->hop_in->format.half_bytes, &self.exchange));
        const dwf_forecast *forecast = NULL;
        DWF_TRY(dwf_forecast_for(lattice, parity, sweep->hop_in->format.site_bytes, &forecast));
        plan_hop(&self, forecast);
    }
    const int64_t poll_sites = POLL_BYTES / sweep->fields[0]->format.site_bytes;
    const dwf_job job = {.context = &self,
                         .pack = {pack_faces, {.end = self.walk->halo.send_count}},
                         .bulk = {run_bulk, self.walk->bulk},
                         .boundary = {run_boundary, self.walk->boundary},
                         .exchange = self.exchange,
                         .poll_items = poll_sites,
                         .sums = sums,
                         .sum_count = sweep->sum_count};
    dwf_job_times times;
    DWF_TRY(dwf_team_run(&lattice->team, &job, &times));
    count(&self, &times);
    return DWF_OK;
}

dwf_status dwf_sweep_run(dwf_sweep *sweep)
{
    dwf_sweep_close(sweep);
    if (sweep->overflows)
        return DWF_FAIL(DWF_ERROR_UNSUPPORTED,
                        "a sweep outgrew its lists: this is a fault in libdwf");
    dwf_sum sums[sweep->sum_count + 1];
    memset(sums, 0, sweep->sum_count * sizeof *sums);
    for (int i = 0; i < sweep->sum_count; i++)
        dwf_sum_add(&sums[i], sweep->totals[i]);
    for (int parity = 0; parity < 2 && sweep->operation_count > 0; parity++)
        if (sweep->parity == DWF_WHOLE || (int)sweep->parity == parity)
            DWF_TRY(run_pass(sweep, parity, sums));
    DWF_TRY(dwf_sum_over_ranks(sweep->lattice->comm, sums, sweep->sum_count));
    for (int i = 0; i < sweep->sum_count; i++)
        sweep->totals[i] = dwf_sum_value(&sums[i]);
    return DWF_OK;
}
