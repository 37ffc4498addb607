#include "dwf/hosts.h"

dwf_layout dwf_layout_cps_links(void)
{
    return (dwf_layout){.sites = DWF_SITES_EVEN_ODD, .transposed = true};
}

dwf_layout dwf_layout_cps_checkerboard(void)
{
    return (dwf_layout){.sites = DWF_SITES_ONE_PARITY, .slices = DWF_SLICES_OUTER};
}

dwf_layout dwf_layout_qdp(dwf_precision precision, const int64_t *site_table)
{
    return (dwf_layout){.precision = precision,
                        .sites = DWF_SITES_TABLE,
                        .slices = DWF_SLICES_POINTERS,
                        .site_table = site_table};
}
