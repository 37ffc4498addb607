/* Making and destroying a stencil's plan. */
#include "stencil/plan.h"

#include "core/memory.h"
#include "core/status.h"
#include "stencil/round.h"

static dwf_status check_count(int count, int limit, const char *what)
{
    DWF_REQUIRE(count >= 0 && count <= limit, "a stencil with %d %s: it can have from 0 to %d",
                count, what, limit);
    return DWF_OK;
}

static dwf_status check_inputs(const dwf_stencil_params *params)
{
    DWF_TRY(check_count(params->input_count, DWF_MAX_STENCIL_FIELDS, "inputs"));
    DWF_REQUIRE(params->inputs || params->input_count == 0, "the stencil's inputs are NULL");
    int offsets = 0;
    for (int k = 0; k < params->input_count; k++) {
        const dwf_stencil_input *input = &params->inputs[k];
        DWF_TRY(dwf_check_site_bytes(input->site_bytes));
        DWF_REQUIRE(input->offsets && input->offset_count > 0,
                    "input %d of the stencil has no offsets; {0, 0, 0, 0} is the site itself", k);
        DWF_TRY(check_count(input->offset_count, DWF_MAX_STENCIL_OFFSETS, "offsets"));
        offsets += input->offset_count;
    }
    return check_count(offsets, DWF_MAX_STENCIL_OFFSETS, "offsets");
}

static dwf_status check_params(const dwf_stencil_params *params)
{
    DWF_REQUIRE(params, "the stencil's parameters are NULL");
    DWF_TRY(dwf_check_reserved(params->reserved, "dwf_stencil_params"));
    DWF_REQUIRE(params->kernel, "the stencil has no kernel");
    DWF_REQUIRE((unsigned)params->sites <= DWF_ON_ODD_SITES,
                "the stencil's sites are %d, which is no dwf_stencil_sites", (int)params->sites);
    DWF_TRY(check_count(params->output_count, DWF_MAX_STENCIL_FIELDS, "outputs"));
    DWF_TRY(check_count(params->sum_count, DWF_MAX_STENCIL_SUMS, "sums"));
    return check_inputs(params);
}

static dwf_read make_read(const dwf_stencil *stencil, int input, const int offset[4])
{
    dwf_read read = {.input = input};
    int length = 0;
    for (int mu = 0; mu < 4; mu++) {
        read.offset[mu] = dwf_wrap(offset[mu], stencil->lattice->geometry.dims[mu]);
        length += read.offset[mu];
    }
    read.is_other_parity = stencil->parity != DWF_WHOLE && length % 2 == 1;
    return read;
}

static dwf_status list_reads(dwf_stencil *stencil, const dwf_stencil_input *inputs)
{
    for (int k = 0; k < stencil->input_count; k++) {
        stencil->inputs[k].site_bytes = inputs[k].site_bytes;
        stencil->inputs[k].first_read = stencil->read_count;
        stencil->read_count += inputs[k].offset_count;
    }
    stencil->reads = dwf_allocate(stencil->read_count, sizeof(dwf_read), "a stencil's offsets");
    DWF_TRY(dwf_allocated(stencil->reads));
    dwf_read *read = stencil->reads;
    for (int k = 0; k < stencil->input_count; k++)
        for (int i = 0; i < inputs[k].offset_count; i++)
            *read++ = make_read(stencil, k, inputs[k].offsets[i]);
    return DWF_OK;
}

static dwf_status plan(dwf_stencil *stencil, dwf_lattice *lattice, const dwf_stencil_params *params)
{
    static const dwf_parity parities[] = {[DWF_ON_ALL_SITES] = DWF_WHOLE,
                                          [DWF_ON_EVEN_SITES] = DWF_EVEN,
                                          [DWF_ON_ODD_SITES] = DWF_ODD};
    DWF_TRY(dwf_allocated(stencil));
    stencil->lattice = dwf_lattice_retain(lattice);
    DWF_TRY(check_params(params));
    if (lattice->geometry.local_sites > DWF_MAX_LOCAL_SITES)
        return DWF_FAIL(DWF_ERROR_UNSUPPORTED, "a stencil on %lld sites a rank; the limit is %lld",
                        (long long)lattice->geometry.local_sites, (long long)DWF_MAX_LOCAL_SITES);
    stencil->kernel = params->kernel;
    stencil->parity = parities[params->sites];
    stencil->step = stencil->parity == DWF_WHOLE ? 1 : 2;
    stencil->input_count = params->input_count;
    stencil->output_count = params->output_count;
    stencil->sum_count = params->sum_count;
    stencil->sums = dwf_allocate(params->sum_count, sizeof(dwf_sum), "a stencil's sums");
    DWF_TRY(dwf_allocated(stencil->sums));
    DWF_TRY(list_reads(stencil, params->inputs));
    DWF_TRY(dwf_plan_ghosts(stencil));
    DWF_TRY(dwf_plan_runs(stencil));
    return dwf_plan_peers(stencil);
}

dwf_status dwf_stencil_create_own(dwf_stencil **stencil, dwf_lattice *lattice,
                                  const dwf_stencil_params *params)
{
    DWF_REQUIRE(stencil, "the place for the new stencil is NULL");
    *stencil = NULL;
    DWF_REQUIRE(lattice, "the lattice is NULL");

    dwf_stencil *made = dwf_allocate_zeroed(1, sizeof *made, "a stencil");
    const dwf_status status = dwf_comm_agree(lattice->comm, plan(made, lattice, params));
    if (status == DWF_OK)
        *stencil = made;
    else
        dwf_stencil_destroy(made);
    return status;
}

dwf_status dwf_stencil_create(dwf_stencil **stencil, dwf_lattice *lattice,
                              const dwf_stencil_params *params)
{
    DWF_TRY(dwf_stencil_create_own(stencil, lattice, params));
    (*stencil)->runs_user_code = true;
    return DWF_OK;
}

void dwf_stencil_destroy(dwf_stencil *stencil)
{
    if (!stencil)
        return;
    dwf_round_destroy(stencil->rounds);
    for (int k = 0; k < stencil->input_count; k++) {
        dwf_ghost_set_destroy(&stencil->inputs[k].ghosts[0]);
        dwf_ghost_set_destroy(&stencil->inputs[k].ghosts[1]);
        dwf_field_let_go(stencil->inputs[k].sent_field);
    }
    dwf_run_list_destroy(&stencil->bulk);
    dwf_run_list_destroy(&stencil->boundary);
    dwf_free(stencil->reads);
    dwf_free(stencil->peers);
    dwf_free(stencil->sums);
    dwf_lattice_destroy(stencil->lattice);
    dwf_free(stencil);
}
