/* A census of the links: how many are not what an SU(3) file should hold. */
#ifndef DWF_IO_SURVEY_H
#define DWF_IO_SURVEY_H

#include "lattice/gauge.h"

/* Counts over all ranks. Arrays of two are indexed by dwf_precision. */
typedef struct dwf_survey {
    int64_t not_finite, zero;
    int64_t rounded;                /* unitary to less than double precision */
    int64_t not_unitary[2];         /* by far more than rounding explains; zero links apart */
    int64_t need_third_row[2];      /* since it does not follow from the other two */
    int64_t negative[4];            /* det U_mu = -1 */
    int64_t negative_moments[4][2]; /* the sums of their x_mu and of its square */
} dwf_survey;

dwf_status dwf_survey_links(const dwf_gauge *gauge, dwf_survey *survey);

/* The x_mu of the slice on which all U_mu, and no others, have det = -1; or -1. */
int dwf_survey_signed_slice(const dwf_survey *survey, const dwf_gauge *gauge, int mu);

#endif
