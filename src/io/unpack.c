#include "io/unpack.h"

#include <string.h>

#include "lattice/su3.h"

/* The element with that phase which completes a unit vector. */
static dwf_complex complete_vector(double others_norm2, double phase)
{
    const double modulus = sqrt(fmax(0, 1 - others_norm2));
    return (dwf_complex){modulus * cos(phase), modulus * sin(phase)};
}

/* GLU stores U01, U02 and U10, and the phases of U00 and U20. For U11 and U12 there are two linear
 * equations: rows 0 and 1 are orthogonal, and their cross product starts with conj(U20). */
static void two_rows_from_parameters(dwf_link *link, const double values[8])
{
    const dwf_complex u01 = {values[0], values[1]}, u02 = {values[2], values[3]};
    const dwf_complex u10 = {values[4], values[5]};
    const double norm2 = dwf_modulus2(u01) + dwf_modulus2(u02);
    if (norm2 == 0) { /* the equations say nothing, and the format means the unit link */
        *link = (dwf_link){.u[0][0].re = 1, .u[1][1].re = 1};
        return;
    }
    const dwf_complex u00 = complete_vector(norm2, values[6]);
    const dwf_complex cross = complete_vector(dwf_modulus2(u00) + dwf_modulus2(u10), -values[7]);
    const dwf_complex overlap = dwf_complex_of(-dwf_times(dwf_conjugate(u00), u10));
    const dwf_pair u11 = dwf_times(overlap, u01) - dwf_times(cross, dwf_conjugate(u02));
    const dwf_pair u12 = dwf_times(overlap, u02) + dwf_times(cross, dwf_conjugate(u01));
    *link = (dwf_link){
        {{u00, u01, u02}, {u10, dwf_complex_of(u11 / norm2), dwf_complex_of(u12 / norm2)}}};
}

void dwf_unpack_link(dwf_link *link, const double *values, int rows)
{
    if (rows == 1)
        two_rows_from_parameters(link, values);
    else
        memcpy(link, values, rows * sizeof link->u[0]);
    for (int j = 0; j < 3 && rows < 3; j++)
        link->u[2][j] = dwf_conjugate(dwf_link_cross(link, j));
}
