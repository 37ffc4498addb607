/* The gauge field's storage. */
#ifndef DWF_LATTICE_GAUGE_H
#define DWF_LATTICE_GAUGE_H

#include <stdatomic.h>

#include "dwf/gauge.h"

typedef struct dwf_link {
    dwf_complex u[3][3];
} dwf_link;

struct dwf_gauge {
    dwf_lattice *lattice;
    atomic_int references;
    dwf_link (*links)[4]; /* [local lexicographic site][mu] */
    uint64_t version;     /* from 1; whatever is derived from the links remembers it */
    bool is_spoilt;       /* by a read that failed part of the way */
};

dwf_gauge *dwf_gauge_retain(const dwf_gauge *gauge);

/* Every rank calls this after writing all its links. They are then no longer spoilt. */
void dwf_gauge_changed(dwf_gauge *gauge);

/* Refuses NULL, and links that are spoilt. */
dwf_status dwf_gauge_check(const dwf_gauge *gauge);

#endif
