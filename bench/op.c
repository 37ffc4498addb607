#include "op.h"

const bench_op *const all_ops[] = {
    &op_hop,    &op_schur,  &op_cg,   &op_solve, &op_multishift, &op_twisted, &op_links,
    &op_import, &op_export, &op_axpy, &op_norm,  &op_dot,        &op_convert, NULL,
};
