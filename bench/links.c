#include "links.h"

#include <stdlib.h>
#include <string.h>

#include "subset.h"

enum { GAUGE_SEED = 1, SITE_REALS = 4 * LINK_REALS };
static const double GAUGE_NOISE = 0.4;

typedef struct link_tile {
    int dims[4];
    double *links;
} link_tile;

static void tile_site(const int x[4], double *values, void *user)
{
    const link_tile *tile = user;
    int wrapped[4];
    for (int mu = 0; mu < 4; mu++)
        wrapped[mu] = x[mu] % tile->dims[mu];
    memcpy(values, tile->links + site_number(tile->dims, wrapped) * SITE_REALS,
           SITE_REALS * sizeof *values);
}

/* Reads the whole file on this rank alone, so that the rank grid need not divide it. */
static dwf_status read_tile(const bench_config *config, link_tile *tile)
{
    dwf_lattice_params params = {.threads = config->lattice.threads};
    memcpy(params.dims, tile->dims, sizeof params.dims);
    dwf_lattice *lattice = NULL;
    dwf_gauge *gauge = NULL;
    dwf_status status = dwf_lattice_create(&lattice, &params);
    if (status == DWF_OK)
        status = dwf_gauge_create(&gauge, lattice);
    if (status == DWF_OK)
        status = dwf_gauge_read(gauge, config->gauge_file);
    if (status == DWF_OK)
        status = dwf_gauge_export(gauge, NULL, tile->links);
    dwf_gauge_destroy(gauge);
    dwf_lattice_destroy(lattice);
    return status;
}

static void repeat_file(bench_run *run, link_tile *tile)
{
    size_t sites = 1;
    for (int mu = 0; mu < 4; mu++) {
        if (run->info.dims[mu] % tile->dims[mu] != 0)
            give_up(fail(
                EXIT_USAGE,
                "%s cannot be repeated to fill the lattice: its extent %d in %c does not divide %d",
                run->config->gauge_file, tile->dims[mu], "xyzt"[mu], run -> info.dims[mu]));
        sites *= tile->dims[mu];
    }
    tile->links = new_array(run->info.comm, sites * SITE_REALS * sizeof *tile->links);
    require(dwf_comm_agree(run->info.comm, read_tile(run->config, tile)));
    require(dwf_gauge_import_sites(run->gauge, tile_site, tile, DWF_CALL_THREADED));
    free(tile->links);
}

void load_links(bench_run *run)
{
    const char *path = run->config->gauge_file;
    require(dwf_gauge_create(&run->gauge, run->lattice));
    if (!path) {
        require(fill_gauge(run->gauge, GAUGE_SEED, GAUGE_NOISE));
        return;
    }
    link_tile tile = {0};
    require(dwf_gauge_file_dims(run->info.comm, path, tile.dims));
    if (memcmp(tile.dims, run->info.dims, sizeof tile.dims) == 0)
        require(dwf_gauge_read(run->gauge, path));
    else
        repeat_file(run, &tile);
}
