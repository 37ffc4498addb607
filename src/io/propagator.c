/* A 4D propagator as one SciDAC record. A site holds QDP++'s LatticePropagator:
 * [sink spin][source spin][sink colour][source colour][re, im]. */
#include <string.h>

#include "core/status.h"
#include "io/output.h"
#include "lattice/fermion.h"

enum { COLUMNS = 12 };

/* Rows and columns are both numbered 3 spin + colour. */
static int place(int row, int column)
{
    return 2 * (9 * (4 * (row / 3) + column / 3) + 3 * (row % 3) + column % 3);
}

static void fetch_site(const void *context, int64_t site, double *values)
{
    dwf_fermion *const *columns = context;
    for (int column = 0; column < COLUMNS; column++) {
        double spinor[COLUMNS][2];
        dwf_fermion_get_site(columns[column], site, &spinor[0][0]);
        for (int row = 0; row < COLUMNS; row++)
            memcpy(values + place(row, column), spinor[row], sizeof spinor[row]);
    }
}

static bool store_site(const void *context, int64_t site, const double *values)
{
    dwf_fermion *const *columns = context;
    for (int column = 0; column < COLUMNS; column++) {
        double spinor[COLUMNS][2];
        for (int row = 0; row < COLUMNS; row++)
            memcpy(spinor[row], values + place(row, column), sizeof spinor[row]);
        dwf_fermion_set_site(columns[column], site, &spinor[0][0]);
    }
    return true;
}

static dwf_status check_arguments(dwf_fermion *const columns[COLUMNS], const char *path)
{
    DWF_REQUIRE(columns && path, "the columns or the path are NULL");
    for (int column = 0; column < COLUMNS; column++) {
        DWF_REQUIRE(columns[column], "column %d of the propagator is NULL", column);
        const dwf_fermion_info info = dwf_fermion_describe(columns[column]);
        DWF_REQUIRE(info.ls == 1 && info.parity == DWF_WHOLE,
                    "column %d of the propagator is not a whole field with Ls = 1", column);
        DWF_TRY(dwf_fermion_check_pair(columns[0], columns[column], DWF_SAME_LS));
    }
    return DWF_OK;
}

dwf_status dwf_propagator_write(dwf_fermion *const columns[12], const char *path,
                                const dwf_propagator_options *options)
{
    static const dwf_propagator_options defaults;
    options = options ? options : &defaults;
    DWF_TRY(check_arguments(columns, path));
    DWF_TRY(dwf_check_reserved(options->reserved, "dwf_propagator_options"));
    const char *text = options->text ? options->text : "";
    DWF_REQUIRE(strlen(text) < DWF_MAX_TEXT_BYTES, "the text has %zu bytes, and the limit is %d",
                strlen(text), DWF_MAX_TEXT_BYTES - 1);
    dwf_output output = {.path = path,
                         .overwrite = options->overwrite,
                         .header.info = {.format = DWF_FORMAT_SCIDAC,
                                         .precision = options->precision,
                                         .checksum.kind = DWF_CHECKSUM_SCIDAC},
                         .header.site_reals = DWF_PROPAGATOR_REALS,
                         .text = text,
                         .frame = dwf_frame_propagator,
                         .fetch = fetch_site,
                         .context = columns};
    return dwf_output_write(&output, columns[0]->lattice);
}

/* The text that libdwf wrote, or the whole user record of another code's file. */
static dwf_status read_text(const dwf_input *input, char *text, size_t text_bytes)
{
    dwf_span xml;
    const dwf_status status = dwf_text_load(&xml, &input->file, input->header.user_xml_offset,
                                            input->header.user_xml_bytes);
    if (dwf_find_element(xml, "dwfPropagator").begin != xml.end)
        dwf_copy_xml(text, text_bytes, dwf_find_element(xml, "text"));
    else if (status == DWF_OK)
        snprintf(text, text_bytes, "%.*s", (int)(xml.end - xml.begin), xml.begin);
    dwf_text_free(xml);
    return dwf_name_path(status, input->path);
}

dwf_status dwf_propagator_file_info(dwf_comm *comm, const char *path, dwf_file_info *info,
                                    char *text, size_t text_bytes)
{
    DWF_REQUIRE(path && info, "the path or the place for the result is NULL");
    dwf_input input;
    dwf_status status = dwf_input_open(&input, comm, path, DWF_CONTENT_PROPAGATOR, NULL);
    if (status == DWF_OK)
        status =
            dwf_comm_agree(comm, text && text_bytes ? read_text(&input, text, text_bytes) : DWF_OK);
    if (status == DWF_OK)
        *info = input.header.info;
    dwf_file_close(&input.file);
    return status;
}

static dwf_status read_columns(const dwf_input *input, dwf_fermion *const columns[COLUMNS])
{
    dwf_payload payload = dwf_payload_of(&input->file, &input->header);
    payload.context = columns;
    payload.store = store_site;
    dwf_checksum computed;
    DWF_TRY(dwf_payload_move(&payload, columns[0]->lattice, input->path, &computed));
    const dwf_checksum *stored = &input->header.info.checksum;
    if (dwf_checksum_verdict(stored, &computed) == DWF_FAILED)
        return dwf_name_path(dwf_refuse_checksum(stored, &computed), input->path);
    return DWF_OK;
}

dwf_status dwf_propagator_read(dwf_fermion *const columns[12], const char *path)
{
    DWF_TRY(check_arguments(columns, path));
    for (int column = 0; column < COLUMNS; column++)
        for (int other = 0; other < column; other++)
            DWF_REQUIRE(columns[column] != columns[other],
                        "columns %d and %d of the propagator are the same field", other, column);
    const dwf_lattice *lattice = columns[0]->lattice;
    dwf_input input;
    dwf_status status =
        dwf_input_open(&input, lattice->comm, path, DWF_CONTENT_PROPAGATOR, lattice->geometry.dims);
    if (status == DWF_OK) {
        status = read_columns(&input, columns);
        for (int column = 0; column < COLUMNS && status != DWF_OK; column++)
            dwf_fermion_zero(columns[column]);
    }
    dwf_file_close(&input.file);
    return status;
}
