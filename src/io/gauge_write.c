/* Writing links as NERSC or ILDG. */
#include <inttypes.h>
#include <string.h>

#include "core/status.h"
#include "io/output.h"
#include "io/survey.h"

static void fetch_three_rows(const void *context, int64_t site, double *values)
{
    memcpy(values, ((const dwf_gauge *)context)->links[site], 4 * sizeof(dwf_link));
}

static void fetch_two_rows(const void *context, int64_t site, double *values)
{
    for (int mu = 0; mu < 4; mu++)
        memcpy(values + 12 * mu, &((const dwf_gauge *)context)->links[site][mu],
               12 * sizeof *values);
}

static dwf_status check_labels(const dwf_gauge_labels *labels)
{
    DWF_REQUIRE(memchr(labels->ensemble_id, 0, DWF_LABEL_BYTES) &&
                    memchr(labels->ensemble_label, 0, DWF_LABEL_BYTES) &&
                    memchr(labels->logical_name, 0, DWF_LABEL_BYTES),
                "a label has no final NUL");
    /* Grid and QDP++ read it as an int. */
    DWF_REQUIRE(labels->sequence_number >= 0 && labels->sequence_number <= INT32_MAX,
                "the sequence number is %" PRId64 "; it runs from 0 to %d", labels->sequence_number,
                INT32_MAX);
    return DWF_OK;
}

static dwf_status check_options(const dwf_write_options *options)
{
    DWF_TRY(dwf_check_reserved(options->reserved, "dwf_write_options"));
    DWF_REQUIRE(options->format == DWF_FORMAT_NERSC || options->format == DWF_FORMAT_ILDG,
                "only NERSC and ILDG files can be written, not %s",
                dwf_file_format_name(options->format));
    DWF_REQUIRE(!options->two_rows || options->format == DWF_FORMAT_NERSC,
                "only a NERSC file can be written with two rows");
    return options->labels ? check_labels(options->labels) : DWF_OK;
}

static dwf_status check_links(const dwf_gauge *gauge, const dwf_write_options *options)
{
    dwf_survey survey;
    DWF_TRY(dwf_survey_links(gauge, &survey));
    DWF_REQUIRE(!survey.not_finite, "%" PRId64 " links are not finite", survey.not_finite);
    const int64_t lossy = survey.need_third_row[options->precision == DWF_SINGLE];
    DWF_REQUIRE(!options->two_rows || !lossy,
                "two rows would change %" PRId64
                " links that are not in SU(3) to the file's precision: write three rows%s",
                lossy, survey.need_third_row[DWF_SINGLE] ? "" : ", or single precision");
    return DWF_OK;
}

dwf_status dwf_gauge_write(const dwf_gauge *gauge, const char *path,
                           const dwf_write_options *options, dwf_file_info *written)
{
    static const dwf_write_options defaults;
    options = options ? options : &defaults;
    DWF_TRY(dwf_gauge_check(gauge));
    DWF_REQUIRE(path, "the path is NULL");
    DWF_TRY(check_options(options));
    DWF_TRY(dwf_name_path(check_links(gauge, options), path));

    const bool is_nersc = options->format == DWF_FORMAT_NERSC;
    const int rows = options->two_rows ? 2 : 3;
    dwf_output output = {
        .path = path,
        .overwrite = options->overwrite,
        .header.info = {.format = options->format,
                        .precision = options->precision,
                        .rows = rows,
                        .checksum.kind = is_nersc ? DWF_CHECKSUM_NERSC : DWF_CHECKSUM_SCIDAC},
        .header.site_reals = rows * DWF_ROW_REALS,
        .frame = is_nersc ? dwf_frame_nersc : dwf_frame_ildg,
        .fetch = options->two_rows ? fetch_two_rows : fetch_three_rows,
        .context = gauge};
    dwf_file_info *info = &output.header.info;
    if (options->labels)
        info->labels = *options->labels;
    DWF_TRY(dwf_gauge_plaquette(gauge, &info->plaquette));
    DWF_TRY(dwf_gauge_link_trace(gauge, &info->link_trace));
    DWF_TRY(dwf_output_write(&output, gauge->lattice));
    if (written)
        *written = *info;
    return DWF_OK;
}
