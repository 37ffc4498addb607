/* libdwf: the domain-wall Dslash, its operators and their solvers.
 *
 * Rules that hold for every header:
 * - A call that can fail returns a dwf_status, and dwf_error_message() names the cause.
 * - On several ranks, a call that returns a dwf_status is collective, and comes from the thread
 *   that started MPI or QMP, unless its comment says otherwise.
 * - A handle keeps alive what it was made from, so handles can be destroyed in any order.
 *   Destroying NULL does nothing.
 * - A struct that ends in `reserved` can gain members later. Start from zeros. */
#ifndef DWF_DWF_H
#define DWF_DWF_H

#include "dwf/access.h"
#include "dwf/base.h"
#include "dwf/comm.h"
#include "dwf/config.h"
#include "dwf/fermion.h"
#include "dwf/field.h"
#include "dwf/gauge.h"
#include "dwf/heatbath.h"
#include "dwf/hop.h"
#include "dwf/hosts.h"
#include "dwf/io.h"
#include "dwf/lattice.h"
#include "dwf/layout.h"
#include "dwf/operator.h"
#include "dwf/random.h"
#include "dwf/shamir5d.h"
#include "dwf/solver.h"
#include "dwf/source.h"
#include "dwf/stencil.h"
#include "dwf/sum.h"
#include "dwf/twisted.h"

#endif
