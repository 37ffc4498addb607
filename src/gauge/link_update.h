/* Drawing one link. */
#ifndef DWF_GAUGE_LINK_UPDATE_H
#define DWF_GAUGE_LINK_UPDATE_H

#include "gauge/random.h"
#include "lattice/gauge.h"

/* From the Haar measure. */
dwf_link dwf_link_random(dwf_random *random);

/* Both keep the distribution exp(beta / 3 Re tr(link staples)), and work through the three SU(2)
 * subgroups as Cabibbo and Marinari do. */
void dwf_link_heatbath(dwf_link *link, const dwf_link *staples, double beta, dwf_random *random);
void dwf_link_overrelax(dwf_link *link, const dwf_link *staples);

#endif
