/* Reading links, and holding them to what the header says. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "core/memory.h"
#include "core/status.h"
#include "io/milc.h"
#include "io/openqcd.h"
#include "io/survey.h"
#include "io/unpack.h"

typedef struct reader {
    dwf_gauge *gauge;
    dwf_input input;
    int64_t *site_records; /* from a MILC site list, or NULL */
    dwf_survey survey;
    dwf_precision link_precision; /* single also for such links stored as doubles */
    dwf_read_report report;
} reader;

static int64_t locate_listed_site(const void *context, int64_t site)
{
    return ((const reader *)context)->site_records[site];
}

static bool store_site(const void *context, int64_t site, const double *values)
{
    const reader *self = context;
    const dwf_header *header = &self->input.header;
    for (int mu = 0; mu < 4; mu++)
        dwf_unpack_link(&self->gauge->links[site][mu], values + mu * header->site_reals / 4,
                        header->info.rows);
    return true;
}

static dwf_status load_links(reader *self)
{
    const dwf_lattice *lattice = self->gauge->lattice;
    const dwf_file_format format = self->input.header.info.format;
    dwf_payload payload = dwf_payload_of(&self->input.file, &self->input.header);
    if (format == DWF_FORMAT_OPENQCD || format == DWF_FORMAT_DDALPHAAMG) {
        dwf_openqcd_prepare(&payload, format, self->gauge);
    } else {
        payload.context = self;
        payload.store = store_site;
        payload.items = lattice->geometry.local_sites;
        payload.locate = self->site_records ? locate_listed_site : NULL;
    }
    dwf_gauge_changed(self->gauge);
    return dwf_payload_move(&payload, lattice, self->input.path, &self->report.checksum);
}

static dwf_verdict compare(const reader *self, double stated, double resolution, double computed)
{
    /* A writer may have measured before it rounded the links, or in their precision. And "1" or
     * "0.5" is a number without its final zeros, not a vague one. */
    const double rounding = self->link_precision == DWF_SINGLE ? 5e-7 : 1e-10, coarsest = 1e-3;
    if (isnan(stated))
        return DWF_NOT_CHECKED;
    return fabs(computed - stated) <= fmin(resolution, coarsest) + rounding ? DWF_PASSED
                                                                            : DWF_FAILED;
}

static int64_t unsound_links(const reader *self)
{
    const bool has_checksum = self->input.header.info.checksum.kind != DWF_CHECKSUM_NONE;
    return has_checksum ? self->survey.not_finite : self->survey.not_unitary[self->link_precision];
}

static void judge(reader *self)
{
    const dwf_header *header = &self->input.header;
    const dwf_file_info *file = &header->info;
    dwf_read_report *report = &self->report;
    const bool is_mostly_rounded = self->survey.rounded > 2 * dwf_header_sites(header);
    self->link_precision = is_mostly_rounded ? DWF_SINGLE : file->precision;
    report->file = *file;
    report->checksum_verdict = dwf_checksum_verdict(&file->checksum, &report->checksum);
    report->plaquette_verdict =
        compare(self, file->plaquette, header->plaquette_resolution, report->plaquette);
    report->link_trace_verdict =
        compare(self, file->link_trace, header->link_trace_resolution, report->link_trace);
    report->links_verdict = unsound_links(self) ? DWF_FAILED : DWF_PASSED;
    report->zero_links = self->survey.zero;
    report->negative_links = 0;
    for (int mu = 0; mu < 4; mu++) {
        report->folded_sign[mu] = dwf_survey_signed_slice(&self->survey, self->gauge, mu) >= 0;
        report->negative_links += report->folded_sign[mu] ? 0 : self->survey.negative[mu];
    }
}

static dwf_status load_as(reader *self, dwf_file_format format)
{
    self->input.header.info.format = format;
    DWF_TRY(load_links(self));
    DWF_TRY(dwf_survey_links(self->gauge, &self->survey));
    DWF_TRY(dwf_gauge_plaquette(self->gauge, &self->report.plaquette));
    DWF_TRY(dwf_gauge_link_trace(self->gauge, &self->report.link_trace));
    judge(self);
    return DWF_OK;
}

static dwf_status load(reader *self)
{
    const dwf_header *header = &self->input.header;
    DWF_TRY(load_as(self, header->info.format));
    if (!header->format_is_a_guess || self->report.plaquette_verdict == DWF_PASSED)
        return DWF_OK;
    DWF_TRY(load_as(self, DWF_FORMAT_DDALPHAAMG));
    return self->report.plaquette_verdict == DWF_PASSED ? DWF_OK
                                                        : load_as(self, DWF_FORMAT_OPENQCD);
}

static dwf_status refuse_value(const char *name, double stated, double computed)
{
    return DWF_FAIL(DWF_ERROR_FORMAT,
                    "%s mismatch: the header states %.12g, but the links give %.12g", name, stated,
                    computed);
}

static dwf_status refuse_failed_checks(const reader *self)
{
    const dwf_read_report *report = &self->report;
    if (report->checksum_verdict == DWF_FAILED)
        return dwf_refuse_checksum(&report->file.checksum, &report->checksum);
    if (self->survey.not_finite)
        return DWF_FAIL(DWF_ERROR_FORMAT, "%" PRId64 " links are not finite",
                        self->survey.not_finite);
    if (report->links_verdict == DWF_FAILED)
        return DWF_FAIL(
            DWF_ERROR_FORMAT,
            "%" PRId64
            " links are not unitary, and the file has no checksum to show that they are intact",
            unsound_links(self));
    if (self->input.header.values_are_advisory && report->checksum_verdict == DWF_PASSED)
        return DWF_OK;
    if (report->plaquette_verdict == DWF_FAILED)
        return refuse_value("plaquette", report->file.plaquette, report->plaquette);
    if (report->link_trace_verdict == DWF_FAILED)
        return refuse_value("link trace", report->file.link_trace, report->link_trace);
    return DWF_OK;
}

static void negate_slice(dwf_gauge *gauge, int mu, int slice)
{
    const dwf_geometry *geometry = &gauge->lattice->geometry;
    for (int64_t site = 0; site < geometry->local_sites; site++) {
        int x[4];
        dwf_global_coords(geometry, site, x);
        double *reals = (double *)&gauge->links[site][mu];
        for (int i = 0; i < 18 && x[mu] == slice; i++)
            reals[i] = -reals[i];
    }
    dwf_gauge_changed(gauge);
}

static dwf_status replace_links(reader *self, const dwf_read_options *options)
{
    DWF_TRY(load(self));
    if (!options->ignore_checks)
        DWF_TRY(dwf_name_path(refuse_failed_checks(self), self->input.path));
    for (int mu = 0; mu < 4; mu++)
        if (self->report.folded_sign[mu] && !options->as_stored)
            negate_slice(self->gauge, mu, dwf_survey_signed_slice(&self->survey, self->gauge, mu));
    return DWF_OK;
}

static dwf_status read_file(reader *self, const char *path, const dwf_read_options *options)
{
    const dwf_lattice *lattice = self->gauge->lattice;
    DWF_TRY(dwf_input_open(&self->input, lattice->comm, path, DWF_CONTENT_GAUGE,
                           lattice->geometry.dims));
    self->report.file = self->input.header.info;
    if (self->input.header.site_list_offset) {
        const dwf_status status =
            dwf_milc_site_records(&self->input, &lattice->geometry, &self->site_records);
        DWF_TRY(dwf_comm_agree(lattice->comm, dwf_name_path(status, path)));
    }
    const dwf_status status = replace_links(self, options);
    self->gauge->is_spoilt = status != DWF_OK;
    return status;
}

dwf_status dwf_gauge_read_with(dwf_gauge *gauge, const char *path, const dwf_read_options *options,
                               dwf_read_report *report)
{
    static const dwf_read_options defaults;
    options = options ? options : &defaults;
    reader self = {.gauge = gauge, .report = {.plaquette = NAN, .link_trace = NAN}};
    if (report)
        *report = self.report;
    DWF_REQUIRE(gauge && path, "the gauge field or the path is NULL");
    DWF_TRY(dwf_check_reserved(options->reserved, "dwf_read_options"));
    const dwf_status status = read_file(&self, path, options);
    dwf_file_close(&self.input.file);
    dwf_free(self.site_records);
    if (report)
        *report = self.report;
    return status;
}

dwf_status dwf_gauge_read(dwf_gauge *gauge, const char *path)
{
    return dwf_gauge_read_with(gauge, path, NULL, NULL);
}

dwf_status dwf_gauge_file_info(dwf_comm *comm, const char *path, const int dims[4],
                               dwf_file_info *info)
{
    DWF_REQUIRE(path && info, "the path or the place for the result is NULL");
    dwf_input input;
    const dwf_status status = dwf_input_open(&input, comm, path, DWF_CONTENT_GAUGE, dims);
    dwf_file_close(&input.file);
    if (status == DWF_OK)
        *info = input.header.info;
    return status;
}

dwf_status dwf_gauge_file_dims(dwf_comm *comm, const char *path, int dims[4])
{
    DWF_REQUIRE(dims, "the place for the extents is NULL");
    dwf_file_info info;
    DWF_TRY(dwf_gauge_file_info(comm, path, NULL, &info));
    memcpy(dims, info.dims, sizeof info.dims);
    return DWF_OK;
}
