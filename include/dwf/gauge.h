/* The links U_mu(n), kept in double precision and used as given, whether or not they are SU(3).
 * Boundary phases belong to the operator, not to the links. */
#ifndef DWF_GAUGE_H
#define DWF_GAUGE_H

#include "dwf/lattice.h"
#include "dwf/layout.h"

typedef struct dwf_gauge dwf_gauge;

/* Starts with unit links. */
DWF_API dwf_status dwf_gauge_create(dwf_gauge **gauge, dwf_lattice *lattice);
DWF_API void dwf_gauge_destroy(dwf_gauge *gauge);

/* Borrowed. */
DWF_API dwf_lattice *dwf_gauge_lattice(const dwf_gauge *gauge);

/* Hops and operators made from `gauge` use the new links from their next call on. */
DWF_API dwf_status dwf_gauge_import(dwf_gauge *gauge, const dwf_layout *layout, const void *data);
DWF_API dwf_status dwf_gauge_import_sites(dwf_gauge *gauge, dwf_site_source source, void *user,
                                          dwf_calling calling);

DWF_API dwf_status dwf_gauge_export(const dwf_gauge *gauge, const dwf_layout *layout, void *data);
DWF_API dwf_status dwf_gauge_export_sites(const dwf_gauge *gauge, dwf_site_sink sink, void *user,
                                          dwf_calling calling);

/* The mean of Re tr / 3 over all plaquettes, and over all links. */
DWF_API dwf_status dwf_gauge_plaquette(const dwf_gauge *gauge, double *plaquette);
DWF_API dwf_status dwf_gauge_link_trace(const dwf_gauge *gauge, double *link_trace);

/* The distance from SU(3): the largest modulus of an element of U U^+ - 1, and of det U - 1, over
 * all links. Both are NaN if a link holds one. */
DWF_API dwf_status dwf_gauge_su3_distance(const dwf_gauge *gauge, double *unitarity,
                                          double *determinant);

#endif
