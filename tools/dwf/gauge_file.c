#include "gauge_file.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

option_spec lattice_option(gauge_input *input)
{
    return (option_spec){"lattice",
                         OPTION_FOUR,
                         input->dims,
                         "XxYxZxT",
                         "the extents, for a file that does not state them",
                         .min = 2,
                         .max = DWF_MAX_EXTENT};
}

option_spec ignore_checks_option(gauge_input *input)
{
    return (option_spec){"ignore-checks", OPTION_FLAG, &input->read.ignore_checks,
                         .help = "accept links that fail the file's checksum or plaquette"};
}

int inspect_gauge_file(dwf_comm *comm, const char *path, const gauge_input *input,
                       dwf_file_info *info)
{
    dwf_status status = dwf_gauge_file_info(comm, path, input->dims, info);
    if (status == DWF_ERROR_ARGUMENT && !input->dims[0])
        return fail(EXIT_USAGE, "%s (use --lattice)", dwf_error_message());
    if (status == DWF_ERROR_ARGUMENT || status == DWF_ERROR_UNSUPPORTED)
        return fail(EXIT_BAD_FILE, "%s", dwf_error_message());
    for (int mu = 0; status == DWF_OK && mu < 4; mu++)
        if (info->dims[mu] % 2)
            return fail(EXIT_BAD_FILE, "%s: the %c extent is %d, and libdwf needs even extents",
                        path, "xyzt"[mu], info -> dims[mu]);
    return report(status);
}

int create_gauge(dwf_gauge **gauge, const int dims[4], const dwf_lattice_params *params)
{
    dwf_lattice *lattice = NULL;
    dwf_lattice_params sized = *params;
    memcpy(sized.dims, dims, sizeof sized.dims);
    *gauge = NULL;
    dwf_status status = dwf_lattice_create(&lattice, &sized);
    if (status == DWF_OK)
        status = dwf_gauge_create(gauge, lattice);
    dwf_lattice_destroy(lattice);
    return report(status);
}

int load_gauge_file(gauge_file *file, const char *path, const gauge_input *input,
                    const dwf_lattice_params *params)
{
    dwf_file_info info;
    *file = (gauge_file){.path = path};
    int code = inspect_gauge_file(params->comm, path, input, &info);
    if (!code)
        code = create_gauge(&file->gauge, info.dims, params);
    if (!code)
        code = report(dwf_gauge_read_with(file->gauge, path, &input->read, &file->report));
    if (code) {
        dwf_gauge_destroy(file->gauge);
        file->gauge = NULL;
        return code;
    }
    note_gauge_quirks(path, &file->report, input->read.as_stored);
    return EXIT_SUCCESS;
}

void note_gauge_quirks(const char *path, const dwf_read_report *report, bool as_stored)
{
    if (report->file.fields > 1)
        notice("%s holds %d fields, and only the first is read", path, report->file.fields);
    if (report->checksum_verdict == DWF_NOT_CHECKED)
        notice("%s has no checksum", path);
    if (report->checksum_verdict == DWF_FAILED)
        notice("warning: %s fails its checksum", path);
    if (report->plaquette_verdict == DWF_FAILED || report->link_trace_verdict == DWF_FAILED)
        notice("warning: %s states a plaquette or link trace that its links do not have", path);
    if (report->links_verdict == DWF_FAILED)
        notice("warning: %s has links that are not finite or not unitary", path);
    for (int mu = 0; mu < 4; mu++)
        if (report->folded_sign[mu])
            notice("%s has an antiperiodic sign in its %c links, which %s", path, "xyzt"[mu],
                   as_stored ? "is left as stored" : "is taken out: only the phases apply one");
    if (report->negative_links)
        notice("%s has %" PRId64 " links with determinant -1 that are no boundary sign", path,
               report->negative_links);
    if (report->zero_links)
        notice("%s has %" PRId64 " links that are zero, as on an open boundary", path,
               report->zero_links);
}

const char *checksum_text(const dwf_checksum *checksum, char text[CHECKSUM_TEXT_SIZE])
{
    const uint32_t *words = checksum->words;
    if (checksum->kind == DWF_CHECKSUM_NONE)
        return "none";
    if (checksum->kind == DWF_CHECKSUM_NERSC)
        snprintf(text, CHECKSUM_TEXT_SIZE, "nersc %08" PRIx32, words[0]);
    else
        snprintf(text, CHECKSUM_TEXT_SIZE, "%s %08" PRIx32 " %08" PRIx32,
                 checksum->kind == DWF_CHECKSUM_MILC ? "milc" : "scidac", words[0], words[1]);
    return text;
}

json_t *record_gauge_file(const gauge_file *file)
{
    const dwf_read_report *report = &file->report;
    char checksum[CHECKSUM_TEXT_SIZE];
    json_t *folded = json_array();
    for (int mu = 0; mu < 4; mu++)
        json_array_append_new(folded, json_boolean(report->folded_sign[mu]));
    json_t *record = json_object();
    json_object_set_new(record, "file", record_text(file->path));
    json_object_set_new(record, "format", json_string(dwf_file_format_name(report->file.format)));
    json_object_set_new(record, "lattice", record_four(report->file.dims));
    json_object_set_new(record, "checksum",
                        json_string(checksum_text(&report->checksum, checksum)));
    json_object_set_new(record, "plaquette", record_number(report->plaquette));
    json_object_set_new(record, "link_trace", record_number(report->link_trace));
    json_object_set_new(record, "folded_sign", folded);
    return record;
}
