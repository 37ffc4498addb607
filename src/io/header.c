#include "io/header.h"

#include <inttypes.h>
#include <math.h>

#include "core/memory.h"
#include "core/status.h"
#include "io/bytes.h"

dwf_status dwf_text_load(dwf_span *text, const dwf_file *file, int64_t offset, int64_t bytes)
{
    if (bytes > DWF_HEADER_BYTES)
        bytes = DWF_HEADER_BYTES;
    char *memory = dwf_allocate(bytes + 1, 1, "a file's header");
    *text = (dwf_span){memory, memory};
    DWF_TRY(dwf_allocated(memory));
    DWF_TRY(dwf_file_read(file, offset, memory, bytes));
    text->end += bytes;
    return DWF_OK;
}

void dwf_text_free(dwf_span text)
{
    dwf_free((void *)text.begin);
}

static dwf_status refuse_value(const char *name, dwf_span text, const char *wanted)
{
    if (dwf_span_empty(dwf_span_trim(text)))
        return DWF_FAIL(DWF_ERROR_FORMAT, "the header has no %s", name);
    return DWF_FAIL(DWF_ERROR_FORMAT, "the header's %s is '%s', which is not %s", name,
                    dwf_excerpt_of(text).text, wanted);
}

dwf_status dwf_header_set_extent(dwf_header *header, int mu, int64_t extent)
{
    if (extent < 1 || extent > DWF_MAX_EXTENT)
        return DWF_FAIL(DWF_ERROR_FORMAT,
                        "the header claims an extent of %" PRId64
                        " in %c; extents run from 1 to %d",
                        extent, "xyzt"[mu], DWF_MAX_EXTENT);
    int *stated = &header->info.dims[mu];
    if (*stated && *stated != extent)
        return DWF_FAIL(DWF_ERROR_FORMAT,
                        "the header gives both %d and %" PRId64 " as the extent in %c", *stated,
                        extent, "xyzt"[mu]);
    *stated = (int)extent;
    return DWF_OK;
}

dwf_status dwf_header_parse_extent(dwf_header *header, int mu, dwf_span text, const char *name)
{
    int64_t extent;
    if (!dwf_parse_integer(text, 10, &extent))
        return refuse_value(name, text, "an extent");
    return dwf_header_set_extent(header, mu, extent);
}

dwf_status dwf_header_parse_checksum(dwf_header *header, int word, dwf_span text, const char *name)
{
    int64_t value;
    if (!dwf_parse_integer(text, 16, &value) || value > UINT32_MAX)
        return refuse_value(name, text, "a 32-bit checksum in hexadecimal");
    header->info.checksum.words[word] = (uint32_t)value;
    return DWF_OK;
}

static dwf_status parse_stated(dwf_span text, const char *name, double *value, double *resolution)
{
    if (dwf_span_empty(dwf_span_trim(text)) || dwf_parse_real(text, value, resolution))
        return DWF_OK;
    return refuse_value(name, text, "a number");
}

dwf_status dwf_header_parse_plaquette(dwf_header *header, dwf_span text, const char *name)
{
    return parse_stated(text, name, &header->info.plaquette, &header->plaquette_resolution);
}

dwf_status dwf_header_parse_link_trace(dwf_header *header, dwf_span text, const char *name)
{
    return parse_stated(text, name, &header->info.link_trace, &header->link_trace_resolution);
}

int64_t dwf_header_sites(const dwf_header *header)
{
    const int *dims = header->info.dims;
    return (int64_t)dims[0] * dims[1] * dims[2] * dims[3];
}

int64_t dwf_header_data_bytes(const dwf_header *header)
{
    const int site_bytes = header->site_reals * dwf_real_bytes(header->info.precision);
    int64_t bytes;
    return __builtin_mul_overflow(dwf_header_sites(header), site_bytes, &bytes) ? INT64_MAX : bytes;
}

void dwf_header_infer_precision(dwf_header *header, int64_t bytes)
{
    const double reals = (double)dwf_header_sites(header) * header->site_reals;
    header->info.precision = (double)bytes > 6 * reals ? DWF_DOUBLE : DWF_SINGLE;
}

dwf_status dwf_header_check_size(const dwf_header *header, int64_t bytes)
{
    const int64_t needed = dwf_header_data_bytes(header);
    if (bytes == needed)
        return DWF_OK;
    const int *dims = header->info.dims;
    const int real_bytes = dwf_real_bytes(header->info.precision);
    return DWF_FAIL(DWF_ERROR_FORMAT,
                    "wrong size, %s: a %dx%dx%dx%d lattice of %d-bit SU(3) needs %.0f bytes of "
                    "data, and the file has %" PRId64,
                    bytes < needed ? "cut short" : "too long", dims[0], dims[1], dims[2], dims[3],
                    8 * real_bytes,
                    (double)dwf_header_sites(header) * header->site_reals * real_bytes,
                    bytes < 0 ? 0 : bytes);
}

static dwf_status parse_by_content(dwf_input *input, dwf_span start)
{
    if (dwf_span_empty(start))
        return DWF_FAIL(DWF_ERROR_FORMAT, "the file is empty");
    if (start.end - start.begin >= 2 && memcmp(start.begin, "\x1f\x8b", 2) == 0)
        return DWF_FAIL(DWF_ERROR_FORMAT, "the file is compressed with gzip: unpack it first");
    if (dwf_is_lime(start))
        return dwf_parse_lime(input);
    if (input->content == DWF_CONTENT_PROPAGATOR)
        return DWF_FAIL(DWF_ERROR_FORMAT, "not a SciDAC file, as a propagator must be");
    if (dwf_is_nersc(start))
        return dwf_parse_nersc(input, start);
    if (dwf_is_milc(start))
        return dwf_parse_milc(input, start);
    if (dwf_is_openqcd(start))
        return dwf_parse_openqcd(input, start);
    return DWF_FAIL(
        DWF_ERROR_FORMAT,
        "unknown format: not a NERSC, ILDG, SciDAC, MILC, openQCD or DDalphaAMG gauge file");
}

static dwf_status parse_header(dwf_input *input)
{
    input->header =
        (dwf_header){.info = {.rows = 3,
                              .fields = 1,
                              .bytes = input->file.bytes,
                              .plaquette = NAN,
                              .link_trace = NAN},
                     .site_reals = input->content == DWF_CONTENT_GAUGE ? 3 * DWF_ROW_REALS
                                                                       : DWF_PROPAGATOR_REALS};
    dwf_span start;
    dwf_status status = dwf_text_load(&start, &input->file, 0, input->file.bytes);
    if (status == DWF_OK)
        status = parse_by_content(input, start);
    dwf_text_free(start);
    return status;
}

static dwf_status check_dims(const int *dims)
{
    for (int mu = 0; dims && mu < 4; mu++)
        DWF_REQUIRE(dims[mu] >= 1 && dims[mu] <= DWF_MAX_EXTENT,
                    "the extent given for %c is %d; extents run from 1 to %d", "xyzt"[mu], dims[mu],
                    DWF_MAX_EXTENT);
    return DWF_OK;
}

static dwf_status check_expected(const dwf_input *input, int rank)
{
    const dwf_file_info *info = &input->header.info;
    const int *has = info->dims, *wants = input->dims;
    if (input->file.bytes != info->bytes)
        return DWF_FAIL(DWF_ERROR_IO,
                        "the file has %" PRId64 " bytes on rank 0, but %" PRId64 " on rank %d",
                        info->bytes, input->file.bytes, rank);
    DWF_REQUIRE(!wants || memcmp(has, wants, sizeof info->dims) == 0,
                "the file's lattice is %dx%dx%dx%d, not %dx%dx%dx%d", has[0], has[1], has[2],
                has[3], wants[0], wants[1], wants[2], wants[3]);
    return DWF_OK;
}

dwf_status dwf_input_open(dwf_input *input, dwf_comm *comm, const char *path, dwf_content content,
                          const int dims[4])
{
    const bool has_dims = dims && (dims[0] || dims[1] || dims[2] || dims[3]);
    *input = (dwf_input){
        .file.descriptor = -1, .path = path, .content = content, .dims = has_dims ? dims : NULL};
    const int rank = dwf_comm_rank(comm);
    dwf_status status = check_dims(input->dims);
    if (status == DWF_OK)
        status = dwf_file_open(&input->file, path);
    if (status == DWF_OK && rank == 0)
        status = parse_header(input);
    DWF_TRY(dwf_comm_agree(comm, dwf_name_path(status, path)));
    DWF_TRY(dwf_comm_broadcast(comm, &input->header, sizeof input->header, 0));
    return dwf_comm_agree(comm, dwf_name_path(check_expected(input, rank), path));
}

const char *dwf_file_format_name(dwf_file_format format)
{
    switch (format) {
    case DWF_FORMAT_NERSC: return "NERSC";
    case DWF_FORMAT_ILDG: return "ILDG";
    case DWF_FORMAT_SCIDAC: return "SciDAC";
    case DWF_FORMAT_MILC: return "MILC";
    case DWF_FORMAT_OPENQCD: return "openQCD";
    case DWF_FORMAT_DDALPHAAMG: return "DDalphaAMG";
    }
    return "unknown";
}
