/* A libFuzzer target for the FAMILY of formats "nersc", "lime" or "binary". It goes through the
 * public interface, and aborts if a result breaks that interface's promises. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "fuzz/target.h"
#include "io/header.h"
#include "io/sample.h"

static char directory[256], path[300], info_path[300];

static void expect(bool holds)
{
    if (!holds)
        abort();
}

static void remove_files(void)
{
    unlink(path);
    unlink(info_path);
    rmdir(directory);
}

static void make_directory(void)
{
    const char *parent = getenv("TMPDIR");
    snprintf(directory, sizeof directory, "%s/dwf-fuzz-XXXXXX", parent ? parent : P_tmpdir);
    expect(mkdtemp(directory) != NULL);
    snprintf(path, sizeof path, "%s/input", directory);
    snprintf(info_path, sizeof info_path, "%s/input.info", directory);
    atexit(remove_files);
}

static void save_input(dwf_span input)
{
    if (!directory[0])
        make_directory();
    const char *mark = memmem(input.begin, input.end - input.begin, INFO_MARK, strlen(INFO_MARK));
    const char *end = mark ? mark : input.end;
    /* New files, since file systems flush one that is truncated and written again. */
    unlink(path);
    unlink(info_path);
    expect(blob_save(&(blob){.bytes = (char *)input.begin, .size = end - input.begin}, path));
    if (mark)
        expect(blob_save(&(blob){.bytes = (char *)mark, .size = input.end - mark}, info_path));
}

/* The file is there and small, so nothing but its content can be at fault. */
static bool succeeded(dwf_status status)
{
    expect(status == DWF_OK || status == DWF_ERROR_FORMAT || status == DWF_ERROR_ARGUMENT);
    expect(status == DWF_OK || strstr(dwf_error_message(), "input: ") != NULL);
    return status == DWF_OK;
}

/* NULL for odd extents. */
static dwf_lattice *lattice_of(const dwf_file_info *info)
{
    dwf_lattice_params params = {.threads = 1};
    double sites = 1;
    for (int mu = 0; mu < 4; mu++)
        sites *= params.dims[mu] = info->dims[mu];
    expect(sites >= 1 && sites * DWF_GLU_REALS * sizeof(float) < (double)info->bytes);
    dwf_lattice *lattice = NULL;
    dwf_lattice_create(&lattice, &params);
    return lattice;
}

static void read_gauge(void)
{
    dwf_file_info info;
    dwf_status status = dwf_gauge_file_info(NULL, path, NULL, &info);
    if (status == DWF_ERROR_ARGUMENT)
        status = dwf_gauge_file_info(NULL, path, (int[]){2, 2, 2, 2}, &info);
    dwf_lattice *lattice = succeeded(status) ? lattice_of(&info) : NULL;
    if (!lattice)
        return;
    dwf_gauge *gauge;
    expect(dwf_gauge_create(&gauge, lattice) == DWF_OK);
    dwf_read_report report;
    if (succeeded(dwf_gauge_read_with(gauge, path, NULL, &report)))
        expect(report.checksum_verdict != DWF_FAILED && isfinite(report.link_trace));
    dwf_gauge_destroy(gauge);
    dwf_lattice_destroy(lattice);
}

static void read_propagator(void)
{
    dwf_file_info info;
    char text[16];
    if (!succeeded(dwf_propagator_file_info(NULL, path, &info, text, sizeof text)))
        return;
    expect(memchr(text, '\0', sizeof text) != NULL);
    dwf_lattice *lattice = lattice_of(&info);
    if (!lattice)
        return;
    dwf_fermion *columns[12];
    for (int i = 0; i < 12; i++)
        expect(dwf_fermion_create(&columns[i], lattice, 1, DWF_DOUBLE, DWF_WHOLE) == DWF_OK);
    succeeded(dwf_propagator_read(columns, path));
    for (int i = 0; i < 12; i++)
        dwf_fermion_destroy(columns[i]);
    dwf_lattice_destroy(lattice);
}

static const char *family_of(dwf_span input)
{
    return dwf_is_nersc(input) ? "nersc" : dwf_is_lime(input) ? "lime" : "binary";
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const dwf_span input = {(const char *)data, (const char *)data + size};
    if (strcmp(family_of(input), FAMILY) != 0)
        return 0;
    save_input(input);
    read_gauge();
    if (dwf_is_lime(input))
        read_propagator();
    return 0;
}
