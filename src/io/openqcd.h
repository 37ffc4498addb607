/* The order of links in openQCD and DDalphaAMG files. */
#ifndef DWF_IO_OPENQCD_H
#define DWF_IO_OPENQCD_H

#include "io/payload.h"
#include "lattice/gauge.h"

/* Sets the callbacks that read a file of either format into `gauge`. */
void dwf_openqcd_prepare(dwf_payload *payload, dwf_file_format format, const dwf_gauge *gauge);

#endif
