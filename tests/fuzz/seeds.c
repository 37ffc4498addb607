/* Writes the seeds into the folders nersc, lime and binary of the current directory. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "fuzz/target.h"
#include "io/sample.h"

static bool append_info(const sample *how, const field *links, const char *path)
{
    const blob text = sample_text(how, links);
    FILE *file = fopen(path, "ab");
    const bool is_written = file && fprintf(file, INFO_MARK "%s", text.bytes) > 0;
    free(text.bytes);
    return file && fclose(file) == 0 && is_written;
}

static bool write_sample(const sample *how, int extent)
{
    const char *family = how->format == DWF_FORMAT_NERSC ? "nersc"
                         : how->records[0].type          ? "lime"
                                                         : "binary";
    char path[128];
    mkdir(family, 0777);
    snprintf(path, sizeof path, "%s/%s-%d", family, how->name, extent);
    field links = field_random((int[]){extent, extent, extent, extent}, 0.5, 1);
    const blob file = sample_file(how, &links);
    const bool has_info = how->format == DWF_FORMAT_MILC && how->text;
    const bool is_written = blob_save(&file, path) && (!has_info || append_info(how, &links, path));
    free(file.bytes);
    field_free(&links);
    return is_written;
}

static bool write_propagator(void)
{
    const dwf_propagator_options options = {DWF_SINGLE, .overwrite = true, .text = "m < 1 & b"};
    dwf_lattice *lattice = NULL;
    dwf_fermion *zero = NULL, *columns[12];
    bool is_done =
        dwf_lattice_create(&lattice, &(dwf_lattice_params){.dims = {2, 2, 2, 2}}) == DWF_OK &&
        dwf_fermion_create(&zero, lattice, 1, DWF_SINGLE, DWF_WHOLE) == DWF_OK;
    for (int i = 0; i < 12; i++)
        columns[i] = zero;
    is_done = is_done && dwf_propagator_write(columns, "lime/propagator", &options) == DWF_OK;
    dwf_fermion_destroy(zero);
    dwf_lattice_destroy(lattice);
    return is_done;
}

int main(void)
{
    /* With one site, most mutations fall in the header. With 2^4, the links are read too. */
    for (int i = 0; i < sample_count; i++)
        if (!write_sample(&samples[i], 1) || !write_sample(&samples[i], 2))
            return EXIT_FAILURE;
    return write_propagator() ? EXIT_SUCCESS : EXIT_FAILURE;
}
