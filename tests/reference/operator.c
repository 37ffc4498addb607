#include "reference/operator.h"

const double complex ref_gamma[4][4][4] = {
    {{0, 0, 0, I}, {0, 0, I, 0}, {0, -I, 0, 0}, {-I, 0, 0, 0}},
    {{0, 0, 0, -1}, {0, 0, 1, 0}, {0, 1, 0, 0}, {-1, 0, 0, 0}},
    {{0, 0, I, 0}, {0, 0, 0, -I}, {-I, 0, 0, 0}, {0, I, 0, 0}},
    {{0, 0, 1, 0}, {0, 0, 0, 1}, {1, 0, 0, 0}, {0, 1, 0, 0}}};

enum { PLUS, MINUS, PER_CHIRALITY = REF_SPINOR / 2 };

/* V_mu(site), or its adjoint. */
static void phased_link(const ref_operator *op, int64_t site, int mu, bool adjoint,
                        double complex v[3][3])
{
    const int *dims = op->links.dims;
    const bool is_last = ref_coord(dims, site, mu) == dims[mu] - 1;
    const double complex phase = is_last ? ref_complex(op->action.boundary.phases[mu]) : 1;
    const double complex *u = ref_at(op->links, site, mu);
    for (int r = 0; r < 3; r++)
        for (int c = 0; c < 3; c++)
            v[r][c] = adjoint ? conj(phase * u[3 * c + r]) : phase * u[3 * r + c];
}

/* out += -1/2 (1 + sign gamma_mu) v psi */
static void add_leg(double complex *out, int sign, int mu, double complex v[3][3],
                    const double complex *psi)
{
    for (int from = 0; from < 4; from++)
        for (int r = 0; r < 3; r++) {
            double complex moved = 0;
            for (int c = 0; c < 3; c++)
                moved += v[r][c] * psi[3 * from + c];
            for (int to = 0; to < 4; to++)
                out[3 * to + r] -= 0.5 * ((to == from) + sign * ref_gamma[mu][to][from]) * moved;
        }
}

/* The adjoint of one leg is the opposite leg with this one's projector. */
static ref_field hop(const ref_operator *op, bool adjoint, ref_field in)
{
    const ref_field out = ref_zero_like(in);
    const int sign = adjoint ? -1 : 1;
    for (int64_t n = 0; n < in.sites; n++)
        for (int mu = 0; mu < 4; mu++) {
            const int64_t up = ref_neighbour(in.dims, n, mu, 1);
            const int64_t down = ref_neighbour(in.dims, n, mu, -1);
            double complex forward[3][3], backward[3][3];
            phased_link(op, n, mu, false, forward);
            phased_link(op, down, mu, true, backward);
            for (int s = 0; s < in.slices; s++) {
                add_leg(ref_at(out, n, s), -sign, mu, forward, ref_at(in, up, s));
                add_leg(ref_at(out, n, s), sign, mu, backward, ref_at(in, down, s));
            }
        }
    return out;
}

static void swap_rows(int columns, double complex (*rows)[columns], int i, int j)
{
    for (int k = 0; k < columns; k++) {
        const double complex kept = rows[i][k];
        rows[i][k] = rows[j][k];
        rows[j][k] = kept;
    }
}

void ref_solve_dense(int n, double complex *matrix, int columns, double complex *rhs)
{
    double complex(*a)[n] = (double complex(*)[n])matrix;
    double complex(*b)[columns] = (double complex(*)[columns])rhs;
    for (int i = 0; i < n; i++) {
        int pivot = i;
        for (int j = i + 1; j < n; j++)
            if (a[j][i] != 0 && cabs(a[j][i]) > cabs(a[pivot][i]))
                pivot = j;
        swap_rows(n, a, i, pivot);
        swap_rows(columns, b, i, pivot);
        for (int j = 0; j < n; j++) {
            if (j == i || a[j][i] == 0)
                continue;
            const double complex factor = a[j][i] / a[i][i];
            for (int k = i; k < n; k++)
                a[j][k] -= factor * a[i][k];
            for (int k = 0; k < columns; k++)
                b[j][k] -= factor * b[i][k];
        }
    }
    for (int i = 0; i < n; i++)
        for (int k = 0; k < columns; k++)
            b[i][k] /= a[i][i];
}

/* The matrices that act on s alone. Each is an Ls x Ls matrix for each chirality. */
typedef enum block { ONE, C, B, A, A_INVERSE, B_INVERSE } block;

static double shift_element(const dwf_action *action, int chirality, int row, int column)
{
    const int source = chirality == PLUS ? row - 1 : row + 1;
    if (source < 0 || source == action->ls)
        return column == (source + action->ls) % action->ls ? -action->mass : 0;
    return column == source;
}

static double complex *block_matrix(const dwf_action *action, block which, int chirality)
{
    const int ls = action->ls;
    double complex *matrix = pool_allocate((size_t)ls * ls, sizeof *matrix);
    for (int row = 0; row < ls; row++)
        for (int column = 0; column < ls; column++) {
            const double one = row == column;
            const double shift = shift_element(action, chirality, row, column);
            const double complex c = ref_complex(action->c[row]);
            const double complex b = ref_complex(action->b[row]) * one + c * shift;
            const double complex elements[] = {
                [ONE] = one, [C] = c * one, [B] = b, [A] = (4 - action->m5) * b + one - shift};
            matrix[row * ls + column] = elements[which];
        }
    return matrix;
}

static ref_field fifth(const ref_operator *op, block which, bool adjoint, ref_field in)
{
    const int ls = in.slices;
    const ref_field out = ref_zero_like(in);
    for (int chirality = PLUS; chirality <= MINUS; chirality++) {
        const bool is_inverse = which == A_INVERSE || which == B_INVERSE;
        double complex *matrix = block_matrix(&op->action, is_inverse ? ONE : which, chirality);
        if (is_inverse)
            ref_solve_dense(ls, block_matrix(&op->action, which == A_INVERSE ? A : B, chirality),
                            ls, matrix);
        for (int to = 0; to < ls; to++)
            for (int from = 0; from < ls; from++) {
                const double complex element =
                    adjoint ? conj(matrix[from * ls + to]) : matrix[to * ls + from];
                for (int64_t n = 0; n < in.sites && element != 0; n++)
                    for (int i = chirality * PER_CHIRALITY; i < (chirality + 1) * PER_CHIRALITY;
                         i++)
                        ref_at(out, n, to)[i] += element * ref_at(in, n, from)[i];
            }
    }
    return out;
}

static ref_field offdiag(const ref_operator *op, bool adjoint, ref_field in)
{
    return adjoint ? fifth(op, B, true, hop(op, true, in))
                   : hop(op, false, fifth(op, B, false, in));
}

static ref_field k_term(const ref_operator *op, bool adjoint, ref_field in)
{
    return offdiag(op, adjoint, fifth(op, A_INVERSE, adjoint, offdiag(op, adjoint, in)));
}

static ref_field asymmetric(const ref_operator *op, bool adjoint, ref_field in)
{
    return ref_axpy(fifth(op, A, adjoint, in), -1, k_term(op, adjoint, in));
}

static ref_field apply(const ref_operator *op, dwf_matrix matrix, bool adjoint, ref_field in)
{
    if (matrix == REF_HOP)
        return hop(op, adjoint, in);
    switch (matrix) {
    case DWF_M: return ref_axpy(fifth(op, A, adjoint, in), 1, offdiag(op, adjoint, in));
    case DWF_DMINUS: {
        const ref_field wilson = ref_axpy(hop(op, adjoint, in), 4 - op->action.m5, in);
        return ref_axpy(in, -1, fifth(op, C, adjoint, wilson));
    }
    case DWF_DIAG: return fifth(op, A, adjoint, in);
    case DWF_DIAG_INVERSE: return fifth(op, A_INVERSE, adjoint, in);
    case DWF_B_INVERSE: return fifth(op, B_INVERSE, adjoint, in);
    case DWF_OFFDIAG: return offdiag(op, adjoint, in);
    case DWF_SCHUR_ASYM: return asymmetric(op, adjoint, in);
    case DWF_SCHUR_BALANCED:
        return adjoint ? fifth(op, B_INVERSE, true, asymmetric(op, true, in))
                       : asymmetric(op, false, fifth(op, B_INVERSE, false, in));
    case DWF_SCHUR_LEFT:
    case DWF_SCHUR_RIGHT: break;
    }
    if ((matrix == DWF_SCHUR_LEFT) != adjoint)
        return ref_axpy(in, -1, fifth(op, A_INVERSE, adjoint, k_term(op, adjoint, in)));
    return ref_axpy(in, -1, k_term(op, adjoint, fifth(op, A_INVERSE, adjoint, in)));
}

ref_field ref_apply(const ref_operator *op, dwf_matrix matrix, dwf_mode mode, ref_field in)
{
    if (mode == DWF_NORMAL)
        in = apply(op, matrix, false, in);
    return apply(op, matrix, mode != DWF_PLAIN, in);
}

ref_field ref_import_physical(const ref_operator *op, ref_field eta)
{
    const int ls = op->action.ls;
    const ref_field w = ref_zero(eta.dims, ls, REF_SPINOR);
    for (int64_t n = 0; n < eta.sites; n++)
        for (int i = 0; i < REF_SPINOR; i++)
            ref_at(w, n, i < PER_CHIRALITY ? 0 : ls - 1)[i] = ref_at(eta, n, 0)[i];
    return ref_apply(op, DWF_DMINUS, DWF_PLAIN, w);
}

static ref_field walls(ref_field psi, int plus, int minus)
{
    const ref_field out = ref_zero(psi.dims, 1, REF_SPINOR);
    for (int64_t n = 0; n < psi.sites; n++)
        for (int i = 0; i < REF_SPINOR; i++)
            ref_at(out, n, 0)[i] = ref_at(psi, n, i < PER_CHIRALITY ? plus : minus)[i];
    return out;
}

ref_field ref_export_physical(ref_field psi)
{
    return walls(psi, psi.slices - 1, 0);
}

ref_field ref_export_midpoint(ref_field psi)
{
    return walls(psi, psi.slices / 2 - 1, psi.slices / 2);
}
