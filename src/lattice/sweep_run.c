/* Running a sweep: block by block, on the lattice's threads, with the hop's halo exchange. */
#include <string.h>

#include "core/status.h"
#include "lattice/sweep.h"
#include "lattice/walk.h"

/* A block's temporaries, and the sites that its hop reads, share L1. */
enum { BLOCK_BYTES = 2304 };
/* Far enough to hide a load from memory, yet near enough to stay in L1. From L3 half will do. */
enum { PREFETCH_BYTES = 3072 };

enum { POLL_BYTES = 256 << 10, FLOPS_PER_SITE = 1320 };

/* A sweep on the sites of one parity. */
typedef struct pass {
    const dwf_sweep *sweep;
    const dwf_walk *walk;
    int parity;
    int64_t block_sites, scratch_bytes;
    bool is_read[DWF_SWEEP_FIELDS], is_loaded[DWF_SWEEP_FIELDS], is_written[DWF_SWEEP_FIELDS];
    bool streams[DWF_SWEEP_FIELDS];
    float *scales[DWF_SWEEP_FIELDS];
    const dwf_hop_kernels *hop;
    dwf_hop_plan bulk_plan, boundary_plan;
    dwf_exchange *exchange;
} pass;

typedef struct block {
    int64_t first, sites;
    char *at[DWF_SWEEP_FIELDS];
    double *values; /* one for each site and slice */
    dwf_sum *sums;
    const dwf_hop_plan *plan;
} block;

/* A field can count on a quarter: it shares them with the hop's other field, and the links. */
static bool exceeds_caches(const dwf_fermion *field)
{
    const dwf_lattice *lattice = field->lattice;
    const int64_t bytes = lattice->geometry.local_sites / 2 * field->format.site_bytes;
    const int64_t cache = lattice->caches.level2 + lattice->caches.level3;
    return 4 * bytes > cache * dwf_team_size(&lattice->team);
}

bool dwf_sweep_streams(const dwf_fermion *field)
{
    const dwf_switch streaming = field->lattice->streaming;
    return streaming == DWF_SWITCH_DEFAULT ? exceeds_caches(field) : streaming == DWF_SWITCH_ON;
}

static void deliver(const pass *self, const dwf_operation *operation, const block *part,
                    int columns)
{
    if (operation->by_site)
        memcpy(operation->by_site + (self->parity * self->walk->sites + part->first) * columns,
               part->values, part->sites * columns * sizeof *part->values);
    if (operation->first_sum >= 0)
        for (int64_t site = 0; site < part->sites; site++)
            for (int s = 0; s < columns; s++)
                dwf_sum_add(&part->sums[operation->first_sum + s],
                            part->values[site * columns + s]);
}

static void operate(const pass *self, const dwf_operation *operation, const block *part)
{
    const int *in = operation->in, subject = operation->out >= 0 ? operation->out : in[0];
    const dwf_fermion *const *fields = self->sweep->fields;
    const dwf_kernels *kernels = fields[subject]->kernels;
    const dwf_run run = {&fields[subject]->format, part->at[subject], part->sites,
                         self->streams[subject]};
    dwf_term terms[DWF_MOST_TERMS];
    switch (operation->kind) {
    case DWF_OPERATION_HOP: self->hop->sites(&run, part->plan, part->first); break;
    case DWF_OPERATION_PACK:
        kernels->pack(&run, part->at[in[0]], self->scales[subject] + part->first);
        break;
    case DWF_OPERATION_UNPACK:
        kernels->unpack(&run, part->at[in[0]], self->scales[in[0]] + part->first);
        break;
    case DWF_OPERATION_TIMES_I: kernels->times_i(&run, part->at[in[0]]); break;
    case DWF_OPERATION_FIFTH:
        kernels->fifth(&run, part->at[in[0]], operation->tables[self->parity]);
        break;
    case DWF_OPERATION_WEIGH:
        kernels->weigh(&run, operation->weights, part->at[in[0]],
                       operation->in_count > 1 ? part->at[in[1]] : NULL);
        break;
    case DWF_OPERATION_CONVERT:
        kernels->convert(&run, part->at[in[0]], &fields[in[0]]->format);
        break;
    case DWF_OPERATION_COMBINE:
        for (int k = 0; k < operation->in_count; k++)
            terms[k] = (dwf_term){operation->factors[k], part->at[in[k]]};
        kernels->combine(&run, terms, operation->in_count,
                         operation->first_sum >= 0 ? part->values : NULL);
        deliver(self, operation, part, 1);
        break;
    case DWF_OPERATION_DOT:
        kernels->dot(&run, part->at[in[0]], part->at[in[1]], part->values);
        deliver(self, operation, part, 1);
        break;
    case DWF_OPERATION_DOT_COLUMNS:
        kernels->dot_columns(&run, part->at[in[0]], part->at[in[1]], part->values);
        deliver(self, operation, part, run.format->ls);
        break;
    }
}

static void run_blocks(const pass *self, const dwf_hop_plan *plan, int64_t begin, int64_t end,
                       dwf_sum *sums)
{
    const dwf_sweep *sweep = self->sweep;
    _Alignas(64) char scratch[self->scratch_bytes];
    block part = {.first = begin, .sums = sums, .plan = plan};
    int64_t advance[DWF_SWEEP_FIELDS];
    char *room = scratch;
    for (int i = 0; i < sweep->field_count; i++) {
        const int64_t site_bytes = sweep->fields[i]->format.site_bytes;
        char *data = sweep->fields[i]->data[self->parity];
        part.at[i] = data ? data + begin * site_bytes : room;
        advance[i] = data ? self->block_sites * site_bytes : 0;
        room += data ? 0 : self->block_sites * site_bytes;
    }
    part.values = (double *)room;

    for (;; part.first += self->block_sites) {
        part.sites = end - part.first < self->block_sites ? end - part.first : self->block_sites;
        for (int i = 0; i < sweep->operation_count; i++)
            operate(self, &sweep->operations[i], &part);
        if (part.first + part.sites == end)
            return;
        for (int i = 0; i < sweep->field_count; i++)
            part.at[i] += advance[i];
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
    const dwf_fermion *in = self->sweep->hop_in;
    const dwf_run run = {&in->format, self->exchange->send + begin * self->exchange->item_bytes,
                         end - begin, false};
    self->hop->faces(&run, &self->bulk_plan, (const dwf_face_site *)self->walk->halo.sends + begin);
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
    for (int i = 0; i < sweep->field_count; i++) {
        self->streams[i] = sweep->fields[i]->data[self->parity] && !self->is_read[i] &&
                           dwf_sweep_streams(sweep->fields[i]);
        self->scales[i] = dwf_fermion_scales(sweep->fields[i], self->parity);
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
    /* A sweep on 16-bit fields has more operations to pay for, and loads less. */
    const int64_t block_bytes =
        sweep->hop_in && sweep->hop_in->precision == DWF_FIXED ? 3 * BLOCK_BYTES : BLOCK_BYTES;
    self->block_sites = (block_bytes + format->site_bytes - 1) / format->site_bytes;
    self->scratch_bytes = self->block_sites * format->ls * (int64_t)sizeof(double);
    for (int i = 0; i < sweep->temporary_count; i++)
        self->scratch_bytes += self->block_sites * sweep->temporaries[i].format.site_bytes;
}

static void plan_hop(pass *self)
{
    const dwf_sweep *sweep = self->sweep;
    const int64_t site_bytes = sweep->hop_in->format.site_bytes;
    const int64_t distance = PREFETCH_BYTES / (exceeds_caches(sweep->hop_in) ? 1 : 2);
    const int64_t ahead = site_bytes > distance ? 1 : (distance + site_bytes / 2) / site_bytes;
    dwf_hop_plan *plan = &self->bulk_plan;
    *plan = (dwf_hop_plan){
        .steps = self->walk->steps,
        .links = sweep->hop_links[self->parity],
        .in_format = &sweep->hop_in->format,
        .in = sweep->hop_in->data[!self->parity],
        .scales = dwf_fermion_scales(sweep->hop_in, !self->parity),
        .is_adjoint = sweep->hop_is_adjoint,
        .steps_ahead = sweep->lattice->prefetches
                           ? (int)(ahead < DWF_MOST_STEPS_AHEAD ? ahead : DWF_MOST_STEPS_AHEAD)
                           : 0};
    for (int i = 0; i < sweep->field_count; i++) {
        const char *data = sweep->fields[i]->data[self->parity];
        const int64_t bytes = sweep->fields[i]->format.site_bytes;
        if (data && !self->streams[i])
            for (int64_t at = 0; at < bytes && plan->stream_count < DWF_MOST_STREAMS;
                 at += site_bytes)
                plan->streams[plan->stream_count++] = (dwf_stream){data + at, bytes};
    }
    self->hop = plan->scales ? &sweep->hop_in->kernels->fixed_hop : &sweep->hop_in->kernels->hop;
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
        site_bytes += format->site_bytes + format->links_bytes;
        counters = (dwf_counters){.pack_seconds = times->pack,
                                  .bulk_seconds = times->bulk,
                                  .wait_seconds = times->wait,
                                  .boundary_seconds = times->boundary,
                                  .hops = 1,
                                  .flops = FLOPS_PER_SITE * self->walk->sites * format->ls,
                                  .sent_bytes = self->exchange ? self->exchange->send_bytes : 0,
                                  .sent_messages = self->exchange ? self->exchange->messages : 0};
    }
    counters.memory_bytes = site_bytes * self->walk->sites;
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
        plan_hop(&self);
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
