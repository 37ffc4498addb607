/* Running a sweep: block by block, on the lattice's threads, with the hop's halo exchange. */
#include <string.h>

#include "core/status.h"
#include "lattice/pass.h"

enum { POLL_BYTES = 256 << 10, FLOPS_PER_SITE = 1320 };

static void deliver(const dwf_pass *self, const dwf_operation *operation, const dwf_task *task,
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

static void run_blocks(const dwf_pass *self, const dwf_hop_plan *plan, int64_t begin, int64_t end,
                       dwf_sum *sums)
{
    const dwf_sweep *sweep = self->sweep;
    const int count = sweep->operation_count;
    _Alignas(64) char scratch[self->scratch_bytes];
    dwf_call calls[count];
    dwf_pass_prepare_calls(self, plan, scratch, calls);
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
    const dwf_pass *self = context;
    run_blocks(self, &self->bulk_plan, begin, end, sums);
}

static void run_boundary(const void *context, int64_t begin, int64_t end, dwf_sum *sums)
{
    const dwf_pass *self = context;
    run_blocks(self, &self->boundary_plan, begin, end, sums);
}

static void pack_faces(const void *context, int64_t begin, int64_t end, dwf_sum *sums)
{
    (void)sums;
    _Static_assert(sizeof(dwf_face_site) == sizeof(dwf_halo_item), "these are the same pairs");
    const dwf_pass *self = context;
    self->sweep->hop_in->kernels->project(
        &self->bulk_plan, self->exchange->send + begin * self->exchange->item_bytes,
        (const dwf_face_site *)self->walk->halo.sends + begin, end - begin);
}

static void count(const dwf_pass *self, const dwf_job_times *times)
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
    dwf_pass self;
    DWF_TRY(dwf_pass_plan(&self, sweep, parity));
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
