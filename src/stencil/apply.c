/* Running a stencil. */
#include <string.h>

#include "core/status.h"
#include "stencil/round.h"

/* A run of a typical kernel takes a microsecond or two. */
enum { RUNS_PER_POLL = 16 };

typedef struct application {
    const dwf_stencil *stencil;
    dwf_field *const *outputs;
    const dwf_field *const *inputs;
    void *user;
    const dwf_round *round;
} application;

static dwf_status check_field(const dwf_stencil *stencil, const dwf_field *field, const char *role,
                              int number)
{
    DWF_REQUIRE(field, "%s %d of the stencil is NULL", role, number);
    DWF_REQUIRE(field->lattice == stencil->lattice, "%s %d is on another lattice than the stencil",
                role, number);
    return dwf_field_check(field);
}

/* A kernel that read what another site writes would depend on the order of the sites. */
static dwf_status check_not_read_elsewhere(const application *call, int output)
{
    for (int r = 0; call->inputs && r < call->stencil->read_count; r++) {
        const dwf_read *read = &call->stencil->reads[r];
        const int *offset = read->offset;
        const bool is_own_site = (offset[0] | offset[1] | offset[2] | offset[3]) == 0;
        DWF_REQUIRE(is_own_site || read->is_other_parity ||
                        call->inputs[read->input]->values != call->outputs[output]->values,
                    "output %d of the stencil is also input %d, and is read at sites that other "
                    "sites write",
                    output, read->input);
    }
    return DWF_OK;
}

static dwf_status check(const application *call, const double *sums)
{
    const dwf_stencil *stencil = call->stencil;
    DWF_REQUIRE(stencil, "the stencil is NULL");
    DWF_REQUIRE(call->inputs || stencil->input_count == 0, "the stencil's inputs are NULL");
    DWF_REQUIRE(call->outputs || stencil->output_count == 0, "the stencil's outputs are NULL");
    DWF_REQUIRE(sums || stencil->sum_count == 0, "the place for the stencil's sums is NULL");
    for (int k = 0; k < stencil->input_count; k++) {
        DWF_TRY(check_field(stencil, call->inputs[k], "input", k));
        DWF_REQUIRE(call->inputs[k]->site_bytes == stencil->inputs[k].site_bytes,
                    "a site of input %d has %zu bytes, but the stencil was planned for %zu", k,
                    call->inputs[k]->site_bytes, stencil->inputs[k].site_bytes);
    }
    for (int k = 0; k < stencil->output_count; k++) {
        DWF_TRY(check_field(stencil, call->outputs[k], "output", k));
        DWF_TRY(check_not_read_elsewhere(call, k));
    }
    return DWF_OK;
}

static dwf_strided local_sites(const dwf_field *field, int32_t first, int step)
{
    return (dwf_strided){field->values + first * field->stride, step * field->stride};
}

static dwf_strided locate(const application *call, const dwf_read *read, int32_t place)
{
    if (place >= 0)
        return local_sites(call->inputs[read->input], place, call->stencil->step);
    const dwf_plan_input *input = &call->stencil->inputs[read->input];
    char *ghosts = input->ghosts[read->is_other_parity].values;
    return (dwf_strided){ghosts + (-1 - place) * input->site_bytes, input->site_bytes};
}

static void run_kernel(const application *call, const dwf_run_list *list, int64_t begin,
                       int64_t end, dwf_sum *sums)
{
    const dwf_stencil *stencil = call->stencil;
    dwf_strided reads[DWF_MAX_STENCIL_OFFSETS], outputs[DWF_MAX_STENCIL_FIELDS];
    const dwf_strided *inputs[DWF_MAX_STENCIL_FIELDS];
    for (int k = 0; k < stencil->input_count; k++)
        inputs[k] = &reads[stencil->inputs[k].first_read];

    dwf_site_run run = {.step = stencil->step, .sums = sums, .inputs = inputs, .outputs = outputs};
    for (int64_t i = begin; i < end; i++) {
        const dwf_planned_run *planned = &list->runs[i];
        const int32_t *places = list->places + i * stencil->read_count;
        run.count = planned->count;
        memcpy(run.x, planned->x, sizeof run.x);
        for (int r = 0; r < stencil->read_count; r++)
            reads[r] = locate(call, &stencil->reads[r], places[r]);
        for (int k = 0; k < stencil->output_count; k++)
            outputs[k] = local_sites(call->outputs[k], planned->site, stencil->step);
        stencil->kernel(&run, call->user);
    }
}

static void run_bulk(const void *context, int64_t begin, int64_t end, dwf_sum *sums)
{
    const application *call = context;
    run_kernel(call, &call->stencil->bulk, begin, end, sums);
}

static void run_boundary(const void *context, int64_t begin, int64_t end, dwf_sum *sums)
{
    const application *call = context;
    run_kernel(call, &call->stencil->boundary, begin, end, sums);
}

static void pack(const void *context, int64_t begin, int64_t end, dwf_sum *sums)
{
    (void)sums;
    const application *call = context;
    dwf_round_pack(call->round, call->inputs, begin, end);
}

static void unpack(const void *context, int64_t begin, int64_t end, dwf_sum *sums)
{
    (void)sums;
    dwf_round_unpack(((const application *)context)->round, begin, end);
}

/* A bit for each input whose ghosts are out of date. Every rank finds the same. */
static uint32_t stale_inputs(const application *call)
{
    uint32_t stale = 0;
    for (int k = 0; k < call->stencil->input_count; k++) {
        const dwf_plan_input *input = &call->stencil->inputs[k];
        const bool has_ghosts = input->ghosts[0].key_count + input->ghosts[1].key_count > 0;
        if (has_ghosts && (input->sent_field != call->inputs[k] ||
                           input->sent_version != dwf_field_version(call->inputs[k])))
            stale |= UINT32_C(1) << k;
    }
    return stale;
}

static void note_sent(dwf_stencil *stencil, const dwf_field *const *inputs)
{
    for (int k = 0; k < stencil->input_count; k++) {
        dwf_plan_input *input = &stencil->inputs[k];
        dwf_field *earlier = input->sent_field;
        input->sent_field = dwf_field_hold(inputs[k]);
        input->sent_version = dwf_field_version(inputs[k]);
        dwf_field_let_go(earlier);
    }
}

/* Runs the bulk of `job` while the stale inputs travel, and leaves it the boundary. */
static dwf_status exchange_behind_bulk(dwf_stencil *stencil, application *call, dwf_job *job,
                                       uint32_t stale)
{
    dwf_round *round = NULL;
    DWF_TRY(dwf_round_find(&round, stencil, stale));
    call->round = round;

    dwf_job overlapped = *job;
    overlapped.exchange = &round->exchange;
    overlapped.poll_items = RUNS_PER_POLL;
    overlapped.pack = (dwf_phase){pack, {.end = round->send_count}};
    overlapped.boundary = (dwf_phase){unpack, {.end = round->receive_bytes}};
    DWF_TRY(dwf_team_run(&stencil->lattice->team, &overlapped, NULL));

    note_sent(stencil, call->inputs);
    dwf_lattice_count(stencil->lattice, &(dwf_counters){.sent_bytes = round->exchange.send_bytes,
                                                        .sent_messages = round->exchange.messages});
    job->bulk = job->boundary;
    job->boundary = (dwf_phase){0};
    return DWF_OK;
}

static dwf_phase phase_of(const dwf_stencil *stencil, dwf_work work, const dwf_run_list *list)
{
    return (dwf_phase){work,
                       {.end = list->count,
                        .slice_starts = list->slice_starts,
                        .slices = stencil->lattice->geometry.local[3]}};
}

dwf_status dwf_stencil_apply(dwf_stencil *stencil, dwf_field *const *outputs,
                             const dwf_field *const *inputs, void *user, double *sums)
{
    application call = {.stencil = stencil, .outputs = outputs, .inputs = inputs, .user = user};
    DWF_TRY(check(&call, sums));

    memset(stencil->sums, 0, stencil->sum_count * sizeof(dwf_sum));
    dwf_job job = {.context = &call,
                   .bulk = phase_of(stencil, run_bulk, &stencil->bulk),
                   .boundary = phase_of(stencil, run_boundary, &stencil->boundary),
                   .sums = stencil->sums,
                   .sum_count = stencil->sum_count,
                   .runs_user_code = stencil->runs_user_code};
    const uint32_t stale = stale_inputs(&call);
    dwf_status status = stale ? exchange_behind_bulk(stencil, &call, &job, stale) : DWF_OK;
    if (status == DWF_OK)
        status = dwf_team_run(&stencil->lattice->team, &job, NULL);
    for (int k = 0; k < stencil->output_count; k++)
        dwf_field_edit(outputs[k]);
    if (status != DWF_OK || stencil->sum_count == 0)
        return status;

    DWF_TRY(dwf_sum_over_ranks(stencil->lattice->comm, stencil->sums, stencil->sum_count));
    for (int k = 0; k < stencil->sum_count; k++)
        sums[k] = dwf_sum_value(&stencil->sums[k]);
    return DWF_OK;
}
