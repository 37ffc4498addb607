/* The functions that make an action. */
#include <math.h>

#include "dwf/operator.h"

dwf_action dwf_zmobius(int ls, double m5, double mass, const dwf_complex *b, const dwf_complex *c)
{
    dwf_action action = {
        .ls = ls, .m5 = m5, .mass = mass, .boundary = dwf_boundary_antiperiodic_time()};
    for (int s = 0; s < ls && s < DWF_MAX_LS; s++) {
        action.b[s] = b ? b[s] : (dwf_complex){NAN, NAN};
        action.c[s] = c ? c[s] : (dwf_complex){NAN, NAN};
    }
    return action;
}

/* All DWF_MAX_LS coefficients are set, so that the caller may raise `ls` afterwards. */
dwf_action dwf_mobius(int ls, double m5, double mass, double b, double c)
{
    dwf_action action = dwf_zmobius(ls, m5, mass, NULL, NULL);
    for (int s = 0; s < DWF_MAX_LS; s++) {
        action.b[s] = (dwf_complex){.re = b};
        action.c[s] = (dwf_complex){.re = c};
    }
    return action;
}

dwf_action dwf_shamir(int ls, double m5, double mass)
{
    return dwf_mobius(ls, m5, mass, 1, 0);
}

dwf_action dwf_pauli_villars(const dwf_action *action)
{
    if (!action)
        return (dwf_action){0};
    dwf_action regulator = *action;
    regulator.mass = 1;
    return regulator;
}
