/* A linear system as the caller posed it, and the operator that is iterated on to solve it. The two
 * have the same residual on the iterated sites. */
#ifndef DWF_SOLVER_PROBLEM_H
#define DWF_SOLVER_PROBLEM_H

#include "solver/cg.h"
#include "solver/meter.h"

typedef struct dwf_problem dwf_problem;

struct dwf_problem {
    dwf_fermion *x;
    const dwf_fermion *b;
    dwf_equation equation;
    double shift;
    dwf_parity parity;                /* of the iterated sites */
    bool by_column;                   /* each slice is a system of its own */
    bool is_hermitian, lacks_adjoint; /* the operator of a general equation */

    dwf_linear *posed;  /* in double precision */
    dwf_linear *sloppy; /* iterated on in less than double precision */
    dwf_linear *exact;  /* iterated on in double precision; may be `posed` */

    /* May be NULL. Turns a correction, in double precision, into the change in x. */
    const dwf_fermion *(*lift)(const dwf_problem *self, dwf_sweep *sweep,
                               const dwf_fermion *correction);

    /* Gives the meter the residual of the x that is `iterate` on the iterated sites, and sets x on
     * any others, rounded to single precision if `rounds`. */
    dwf_status (*measure)(const dwf_problem *self, const dwf_fermion *iterate, bool rounds,
                          dwf_meter *meter);
};

static inline int dwf_problem_columns(const dwf_problem *self)
{
    return self->by_column ? self->b->format.ls : 1;
}

/* The `measure` of a problem that is `equation` on `posed`. */
dwf_status dwf_problem_measure_posed(const dwf_problem *self, const dwf_fermion *iterate,
                                     bool rounds, dwf_meter *meter);

/* A field in double precision, after a trip through single precision if `rounds`. */
const dwf_fermion *dwf_rounded_in_sweep(dwf_sweep *sweep, const dwf_fermion *field, bool rounds);

#endif
