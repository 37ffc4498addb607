/* An operator as the solvers see it.
 *
 * Applying one runs all its sweeps but the last, which it hands over still open, with the result as
 * terms. The solver adds its own axpys and norms to that sweep, and runs it. An operator that can
 * fuse nothing writes its result to a field, and opens an empty sweep. */
#ifndef DWF_DIRAC_LINEAR_H
#define DWF_DIRAC_LINEAR_H

#include "lattice/gauge.h"
#include "lattice/sweep.h"

typedef struct dwf_linear dwf_linear;

struct dwf_linear {
    /* Gets ready for fields like this one, and gives up what it held for others. Collective. */
    dwf_status (*prepare)(dwf_linear *self, const dwf_fermion *like);
    void (*release)(dwf_linear *self);

    /* May be NULL. Adds to the sweep that writes `in` the site-local work that `apply` would start
     * with, to spare it a sweep. */
    void (*anticipate)(dwf_linear *self, dwf_sweep *sweep, bool is_adjoint, const dwf_fermion *in);

    /* `was_anticipated` if that was the last thing done with this operator. The last sweep may
     * write `in`, once it has used the result. */
    dwf_status (*apply)(dwf_linear *self, bool is_adjoint, const dwf_fermion *in,
                        bool was_anticipated, dwf_sweep *last, dwf_terms *result);

    dwf_precision least_precision;

    /* Set by a solver, which will rotate its fields as asked. */
    bool may_rotate;
    /* NULL unless, as it is prepared, it acts on fields that are rotated by these matrices. */
    const dwf_link *rotation;
};

/* `field` in the gauge that the operator acts in, or back from it. */
static inline const dwf_fermion *dwf_linear_rotated(const dwf_linear *self, dwf_sweep *sweep,
                                                    const dwf_fermion *field, bool goes_back)
{
    return self->rotation
               ? dwf_sweep_rotated(sweep, field, (dwf_rotation){self->rotation->u[0], goes_back})
               : field;
}

#endif
