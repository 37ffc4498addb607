#include "dirac/blocks.h"

#include <math.h>

#include "core/memory.h"
#include "core/status.h"
#include "dirac/hop.h"

/* The best on real links, for Shamir, Möbius and zMöbius alike. */
static const double wall_weight = 1.12;

/* Row s of on + off S. */
typedef struct row {
    double complex on, off;
} row;

static double complex as_complex(dwf_complex z)
{
    return z.re + z.im * I;
}

/* Each block is a matrix of such rows, or such a matrix times A^-1 or B^-1. */
static row numerator(const dwf_action *action, dwf_block block, int s)
{
    const double complex b = as_complex(action->b[s]), c = as_complex(action->c[s]);
    const double diagonal = 4 - action->m5;
    const double complex a = diagonal * b + 1, n = action->unit_diagonal && a != 0 ? 1 / a : 1;
    switch (block) {
    case DWF_BLOCK_A:
    case DWF_BLOCK_A_OVER_B: return (row){n * a, n * (diagonal * c - 1)};
    case DWF_BLOCK_B:
    case DWF_BLOCK_B_OVER_A: return (row){n * b, n * c};
    case DWF_BLOCK_C: return (row){n * c, 0};
    case DWF_BLOCK_DMINUS_DIAGONAL: return (row){n * (1 - diagonal * c), 0};
    default: return (row){1, 0};
    }
}

static dwf_block denominator(dwf_block block)
{
    if (block == DWF_BLOCK_A_INVERSE || block == DWF_BLOCK_B_OVER_A)
        return DWF_BLOCK_A;
    return block == DWF_BLOCK_B_INVERSE || block == DWF_BLOCK_A_OVER_B ? DWF_BLOCK_B
                                                                       : DWF_BLOCK_ONE;
}

/* Every row must be dominated by its diagonal, the walls' too. */
static bool b_is_invertible(const dwf_action *action)
{
    const double least_margin = 0.6;
    for (int s = 0; s < action->ls; s++) {
        const double wall = s == 0 || s == action->ls - 1 ? fmax(1, fabs(action->mass)) : 1;
        if (cabs(as_complex(action->b[s])) - wall * cabs(as_complex(action->c[s])) < least_margin)
            return false;
    }
    return true;
}

static dwf_block without_weights(dwf_block block)
{
    switch (block) {
    case DWF_BLOCK_B_OVER_A_W: return DWF_BLOCK_B_OVER_A;
    case DWF_BLOCK_B_INVERSE_W: return DWF_BLOCK_B_INVERSE;
    case DWF_BLOCK_A_OVER_B_W: return DWF_BLOCK_A_OVER_B;
    default: return block;
    }
}

/* S takes P+ from the slice below and P- from the one above, with -mass across the walls. */
static dwf_recurrence recurrence_of(const dwf_action *action, dwf_block weighed, int chirality)
{
    const dwf_block block = without_weights(weighed);

    dwf_recurrence recurrence = {.ascends = chirality == 0};
    for (int s = 0; s < action->ls; s++) {
        const double wall = s == (recurrence.ascends ? 0 : action->ls - 1) ? -action->mass : 1;
        const row top = numerator(action, block, s);
        const row bottom = numerator(action, denominator(block), s);
        const double complex feed = 1 / bottom.on, keep = -wall * bottom.off * feed;
        const bool is_weighed = weighed != block && (s == 0 || s == action->ls - 1);
        const double weight = is_weighed ? wall_weight : 1;
        recurrence.at[s].feed = weight * feed;
        recurrence.at[s].keep = keep;
        recurrence.at[s].direct = weight * top.on * feed;
        recurrence.at[s].emit = top.on * keep + wall * top.off;
    }
    return recurrence;
}

/* The recurrence for A^-1 loses as many digits as its z can grow on the way round. */
static dwf_status check_inverse(const dwf_action *action, int chirality)
{
    const double most_growth = 1e3;
    const dwf_recurrence inverse = recurrence_of(action, DWF_BLOCK_A_INVERSE, chirality);
    double complex round_trip = 1;
    double growth = 1;
    for (int i = 0; i < 2 * action->ls; i++) {
        const int s = i % action->ls;
        DWF_REQUIRE(numerator(action, DWF_BLOCK_A, s).on != 0, "(4 - m5) b + 1 is zero on slice %d",
                    s);
        round_trip *= i < action->ls ? inverse.at[s].keep : 1;
        growth = fmax(1, growth * cabs(inverse.at[s].keep));
        DWF_REQUIRE(growth <= most_growth,
                    "A cannot be inverted accurately for m5 = %g and mass = %g: |(4 - m5) c - 1| "
                    "outweighs |(4 - m5) b + 1|",
                    action->m5, action->mass);
    }
    DWF_REQUIRE(cabs(1 - round_trip) > 1e-12, "A is singular for m5 = %g and mass = %g", action->m5,
                action->mass);
    return DWF_OK;
}

dwf_status dwf_action_check(const dwf_action *action)
{
    DWF_REQUIRE(action, "the action is NULL");
    DWF_REQUIRE(action->ls != 0 || action->boundary.is_set,
                "the action was never set: use dwf_shamir, dwf_mobius or dwf_zmobius");
    DWF_TRY(dwf_check_reserved(action->reserved, "dwf_action"));
    DWF_REQUIRE(action->ls >= 1 && action->ls <= DWF_MAX_LS,
                "the action's Ls is %d, but must be from 1 to %d", action->ls, DWF_MAX_LS);
    DWF_TRY(dwf_boundary_check(&action->boundary));
    DWF_REQUIRE(isfinite(action->m5), "the action's m5 is not finite");
    DWF_REQUIRE(isfinite(action->mass), "the action's mass is not finite");
    for (int s = 0; s < action->ls; s++) {
        const row b = numerator(action, DWF_BLOCK_B, s);
        DWF_REQUIRE(isfinite(cabs(b.on) + cabs(b.off)),
                    "the action's b or c is missing or not finite on slice %d", s);
        DWF_REQUIRE(b.on != 0 || b.off != 0, "the action's b and c are both zero on slice %d", s);
    }
    DWF_TRY(check_inverse(action, 0));
    return check_inverse(action, 1);
}

dwf_status dwf_blocks_create(dwf_blocks *blocks, const dwf_action *action,
                             const dwf_lattice *lattice)
{
    dwf_format formats[2];
    int64_t bytes = 0;
    for (dwf_precision precision = DWF_DOUBLE; precision <= DWF_SINGLE; precision++) {
        formats[precision] = dwf_format_for(dwf_kernels_for(lattice->isa, precision), action->ls);
        bytes += dwf_fifth_table_bytes(&formats[precision]);
    }
    char *room = blocks->room = dwf_allocate(2 * DWF_BLOCKS, bytes, "an operator's tables");
    DWF_TRY(dwf_allocated(room));

    blocks->b_is_invertible = b_is_invertible(action);
    for (dwf_block block = DWF_BLOCK_A; block < DWF_BLOCKS; block++) {
        if (denominator(without_weights(block)) == DWF_BLOCK_B && !blocks->b_is_invertible)
            continue;
        dwf_recurrence matrix[2] = {recurrence_of(action, block, 0),
                                    recurrence_of(action, block, 1)};
        for (int is_adjoint = 0; is_adjoint < 2; is_adjoint++) {
            for (dwf_precision precision = DWF_DOUBLE; precision <= DWF_SINGLE; precision++) {
                blocks->tables[precision][block][is_adjoint] =
                    dwf_fifth_table_fill(room, &formats[precision], matrix);
                room += dwf_fifth_table_bytes(&formats[precision]);
            }
            for (int chirality = 0; chirality < 2; chirality++)
                matrix[chirality] = dwf_recurrence_adjoint(&matrix[chirality], action->ls);
        }
    }
    return DWF_OK;
}

void dwf_blocks_destroy(dwf_blocks *blocks)
{
    dwf_free(blocks->room);
    blocks->room = NULL;
}
