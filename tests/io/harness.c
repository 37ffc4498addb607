#include "io/harness.h"

#include <dirent.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const int test_dims[4] = {4, 2, 6, 8};

static char directory[32];

static bool is_root(void)
{
    return dwf_comm_rank(test_comm()) == 0;
}

int make_scratch(void **state)
{
    (void)state;
    snprintf(directory, sizeof directory, "scratch-XXXXXX");
    if (is_root() && !mkdtemp(directory))
        return 1;
    return dwf_comm_broadcast(test_comm(), directory, sizeof directory, 0);
}

static int visit_scratch(bool should_remove)
{
    dwf_comm_barrier(test_comm());
    int count = 0;
    DIR *listing = is_root() ? opendir(directory) : NULL;
    for (struct dirent *entry; listing && (entry = readdir(listing));) {
        count += strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
        if (should_remove)
            unlinkat(dirfd(listing), entry->d_name, 0);
    }
    if (listing)
        closedir(listing);
    dwf_comm_broadcast(test_comm(), &count, sizeof count, 0);
    return count;
}

int remove_scratch(void **state)
{
    (void)state;
    visit_scratch(true);
    return is_root() ? rmdir(directory) : 0;
}

int scratch_file_count(void)
{
    return visit_scratch(false);
}

const char *scratch(const char *name)
{
    static char paths[4][PATH_MAX];
    static int turn;
    char *path = paths[turn++ % 4];
    snprintf(path, PATH_MAX, "%s/%s", directory, name);
    return path;
}

const char *save(blob file, const char *name)
{
    const char *path = scratch(name);
    dwf_comm_barrier(test_comm());
    assert_true(!is_root() || blob_save(&file, path));
    dwf_comm_barrier(test_comm());
    free(file.bytes);
    return path;
}

const char *save_sample(const sample *how, const field *links)
{
    if (how->format == DWF_FORMAT_MILC && how->text) {
        char name[NAME_MAX];
        snprintf(name, sizeof name, "%s.info", how->name);
        save(sample_text(how, links), name);
    }
    return save(is_root() ? sample_file(how, links) : (blob){0}, how->name);
}

blob load(const char *path)
{
    FILE *in = fopen(path, "rb");
    assert_non_null(in);
    fseek(in, 0, SEEK_END);
    blob file = {.size = ftell(in)};
    file.bytes = calloc(file.size + 1, 1);
    rewind(in);
    assert_int_equal(fread(file.bytes, 1, file.size, in), file.size);
    fclose(in);
    return file;
}

int rank_grid_count(void)
{
    return dwf_comm_size(test_comm()) == 4 ? 3 : 1;
}

dwf_gauge *make_gauge_on(const int dims[4], int rank_grid)
{
    static const int grids[3][4] = {{2, 1, 1, 2}, {1, 2, 2, 1}, {1, 1, 1, 4}};
    dwf_lattice_params params = {.comm = test_comm(), .threads = test_comm() ? 2 : 3};
    memcpy(params.dims, dims, sizeof params.dims);
    if (dwf_comm_size(test_comm()) == 4)
        memcpy(params.ranks, grids[rank_grid], sizeof params.ranks);
    dwf_lattice *lattice;
    dwf_gauge *gauge;
    assert_done(dwf_lattice_create(&lattice, &params));
    assert_done(dwf_gauge_create(&gauge, lattice));
    dwf_lattice_destroy(lattice);
    return gauge;
}

static void supply_links(const int x[4], double *values, void *user)
{
    const field *links = user;
    memcpy(values, links->links[field_site(links, x)], sizeof *links->links);
}

dwf_gauge *make_gauge(const field *links)
{
    dwf_gauge *gauge = make_gauge_on(links->dims, 0);
    assert_done(dwf_gauge_import_sites(gauge, supply_links, (void *)links, DWF_CALL_SERIAL));
    return gauge;
}

typedef struct comparison {
    const field *links;
    double tolerance;
    int misses;
} comparison;

static void compare_links(const int x[4], const double *values, void *user)
{
    comparison *self = user;
    double wanted[72];
    supply_links(x, wanted, (void *)self->links);
    for (int i = 0; i < 72; i++)
        self->misses += !(fabs(values[i] - wanted[i]) <= self->tolerance);
}

void assert_links(const dwf_gauge *gauge, const field *links, double tolerance)
{
    comparison self = {links, tolerance, 0};
    assert_done(dwf_gauge_export_sites(gauge, compare_links, &self, DWF_CALL_SERIAL));
    assert_int_equal(self.misses, 0);
}

void check_status(dwf_status got, dwf_status wanted, const char *cause, const char *file, int line)
{
    if (got != wanted || !strstr(dwf_error_message(), cause))
        fail_msg("%s:%d: wanted '%s' (%s), got '%s' (%s)", file, line, dwf_status_name(wanted),
                 cause, dwf_status_name(got), got == DWF_OK ? "" : dwf_error_message());
}

void assert_near(double got, double wanted, double tolerance)
{
    if (!(fabs(got - wanted) <= tolerance))
        fail_msg("%.17g is not within %g of %.17g", got, tolerance, wanted);
}

void assert_spoilt(const dwf_gauge *gauge)
{
    double plaquette;
    assert_refused(dwf_gauge_plaquette(gauge, &plaquette), DWF_ERROR_ARGUMENT, "failed to read");
}
