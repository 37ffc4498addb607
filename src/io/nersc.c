/* The NERSC header: lines of "KEY = value" between BEGIN_HEADER and END_HEADER. */
#include <math.h>

#include "core/status.h"
#include "io/bytes.h"
#include "io/header.h"

/* What one Fortran writer prints in place of a checksum. */
#define DUMMY_CHECKSUM "1234567"

/* Takes a byte-order mark, blank lines and BEGIN_HEADER off `rest`. */
static bool take_opening(dwf_span *rest)
{
    if (rest->end - rest->begin >= 3 && memcmp(rest->begin, "\xef\xbb\xbf", 3) == 0)
        rest->begin += 3;
    rest->begin = dwf_span_trim(*rest).begin;
    return dwf_span_is(dwf_next_line(rest), "BEGIN_HEADER");
}

bool dwf_is_nersc(dwf_span start)
{
    return take_opening(&start);
}

/* Takes the header off `rest`. */
static dwf_status take_lines(dwf_span *rest, dwf_span *lines)
{
    take_opening(rest);
    *lines = (dwf_span){rest->begin, rest->begin};
    while (!dwf_span_is(dwf_next_line(rest), "END_HEADER")) {
        if (dwf_span_empty(*rest))
            return DWF_FAIL(DWF_ERROR_FORMAT,
                            "the NERSC header has no END_HEADER: the file is cut short, or the "
                            "header is longer than %d bytes",
                            DWF_HEADER_BYTES);
        lines->end = rest->begin;
    }
    return DWF_OK;
}

static dwf_status refuse_conflicts(dwf_span lines)
{
    static const char *const keys[] = {"DATATYPE",    "DIMENSION_1", "DIMENSION_2",
                                       "DIMENSION_3", "DIMENSION_4", "FLOATING_POINT",
                                       "CHECKSUM",    "PLAQUETTE",   "LINK_TRACE"};
    /* MILC appends keys of its own, which mean other things. */
    for (dwf_span rest = lines; !dwf_span_empty(rest);) {
        dwf_span line = dwf_next_line(&rest);
        if (dwf_span_is(dwf_next_word(&line), "MILC_INFO"))
            lines.end = rest.end = rest.begin;
    }
    for (size_t i = 0; i < sizeof keys / sizeof keys[0]; i++) {
        dwf_span rest = lines;
        const dwf_span first = dwf_next_value(&rest, keys[i]);
        for (dwf_span next; !dwf_span_empty(next = dwf_next_value(&rest, keys[i]));)
            if (!dwf_span_equal(first, next))
                return DWF_FAIL(DWF_ERROR_FORMAT, "the header gives %s twice, as '%s' and as '%s'",
                                keys[i], dwf_excerpt_of(first).text, dwf_excerpt_of(next).text);
    }
    return DWF_OK;
}

static dwf_status parse_shape(dwf_header *header, dwf_span lines)
{
    const dwf_span type = dwf_find_value(lines, "DATATYPE");
    if (dwf_span_empty(type))
        return DWF_FAIL(DWF_ERROR_FORMAT, "the header has no DATATYPE");
    if (dwf_span_is(type, "4D_SU3_GAUGE"))
        header->info.rows = 2;
    else if (dwf_span_is(type, "4D_SU3_GAUGE_SMALL"))
        header->info.rows = 1;
    else if (!dwf_span_is(type, "4D_SU3_GAUGE_3x3"))
        return DWF_FAIL(DWF_ERROR_FORMAT,
                        "DATATYPE is '%s'; only SU(3) links can be read, as 4D_SU3_GAUGE with "
                        "_3x3, _SMALL or neither",
                        dwf_excerpt_of(type).text);
    header->site_reals = header->info.rows == 1 ? DWF_GLU_REALS : header->info.rows * DWF_ROW_REALS;

    static const char *const keys[] = {"DIMENSION_1", "DIMENSION_2", "DIMENSION_3", "DIMENSION_4"};
    for (int mu = 0; mu < 4; mu++)
        DWF_TRY(dwf_header_parse_extent(header, mu, dwf_find_value(lines, keys[mu]), keys[mu]));
    return DWF_OK;
}

static dwf_status parse_checks(dwf_header *header, dwf_span lines)
{
    const dwf_span checksum = dwf_find_value(lines, "CHECKSUM");
    if (!dwf_span_empty(checksum) && !dwf_span_is(checksum, DUMMY_CHECKSUM)) {
        header->info.checksum.kind = DWF_CHECKSUM_NERSC;
        DWF_TRY(dwf_header_parse_checksum(header, 0, checksum, "CHECKSUM"));
    }
    DWF_TRY(dwf_header_parse_plaquette(header, dwf_find_value(lines, "PLAQUETTE"), "PLAQUETTE"));
    return dwf_header_parse_link_trace(header, dwf_find_value(lines, "LINK_TRACE"), "LINK_TRACE");
}

static void parse_labels(dwf_gauge_labels *labels, dwf_span lines)
{
    dwf_parse_integer(dwf_find_value(lines, "SEQUENCE_NUMBER"), 10, &labels->sequence_number);
    dwf_copy_line(labels->ensemble_id, DWF_LABEL_BYTES, dwf_find_value(lines, "ENSEMBLE_ID"));
    dwf_copy_line(labels->ensemble_label, DWF_LABEL_BYTES, dwf_find_value(lines, "ENSEMBLE_LABEL"));
    dwf_copy_line(labels->logical_name, DWF_LABEL_BYTES, dwf_find_value(lines, "ILDG_LFN"));
}

/* How many of the rows in `bytes` have length 1 in that byte order. */
static int count_unit_rows(const char *bytes, int rows, dwf_precision precision, bool big_endian)
{
    int count = 0;
    for (int row = 0; row < rows; row++) {
        double norm2 = 0;
        for (int i = 0; i < 6; i++, bytes += dwf_real_bytes(precision)) {
            const double real = dwf_get_real(bytes, precision, big_endian);
            norm2 += real * real;
        }
        count += fabs(norm2 - 1) < 1e-3;
    }
    return count;
}

/* Codes disagree on a bare IEEE32 or IEEE64, so the first links decide. */
static dwf_status infer_byte_order(dwf_input *input)
{
    dwf_file_info *info = &input->header.info;
    char bytes[4096];
    const int64_t available = dwf_header_data_bytes(&input->header);
    const int size = available < (int)sizeof bytes ? (int)available : (int)sizeof bytes;
    DWF_TRY(dwf_file_read(&input->file, input->header.data_offset, bytes, size));
    const int rows = size / (6 * dwf_real_bytes(info->precision));
    info->big_endian = count_unit_rows(bytes, rows, info->precision, true) >=
                       count_unit_rows(bytes, rows, info->precision, false);
    return DWF_OK;
}

/* Sets the offset of the data, which `rest` begins with but for any blank lines. */
static dwf_status place_data(dwf_header *header, dwf_span rest, int64_t rest_offset)
{
    int64_t bytes = header->info.bytes - rest_offset;
    const int64_t gap = bytes - dwf_header_data_bytes(header);
    if (gap > 0 && gap <= rest.end - rest.begin && rest.begin[gap - 1] == '\n' &&
        dwf_span_empty(dwf_span_trim((dwf_span){rest.begin, rest.begin + gap})))
        bytes -= gap;
    header->data_offset = header->info.bytes - bytes;
    return dwf_header_check_size(header, bytes);
}

static dwf_status parse_encoding(dwf_input *input, dwf_span name, dwf_span rest,
                                 int64_t rest_offset)
{
    dwf_header *header = &input->header;
    const bool is_big = dwf_span_is(name, "IEEE32BIG") || dwf_span_is(name, "IEEE64BIG");
    const bool is_little = dwf_span_is(name, "IEEE32LITTLE") || dwf_span_is(name, "IEEE64LITTLE");
    const bool is_bare = dwf_span_is(name, "IEEE32") || dwf_span_is(name, "IEEE64");
    if (dwf_span_empty(name)) /* as MILC writes it */
        dwf_header_infer_precision(header, header->info.bytes - rest_offset);
    else if (is_big || is_little || is_bare)
        header->info.precision = name.begin[strlen("IEEE")] == '3' ? DWF_SINGLE : DWF_DOUBLE;
    else
        return DWF_FAIL(DWF_ERROR_FORMAT,
                        "FLOATING_POINT is '%s', not IEEE32 or IEEE64 with BIG, LITTLE or neither",
                        dwf_excerpt_of(name).text);
    header->info.big_endian = is_big;
    DWF_TRY(place_data(header, rest, rest_offset));
    return is_big || is_little ? DWF_OK : infer_byte_order(input);
}

dwf_status dwf_parse_nersc(dwf_input *input, dwf_span start)
{
    dwf_header *header = &input->header;
    header->info.format = DWF_FORMAT_NERSC;
    dwf_span rest = start, lines;
    DWF_TRY(take_lines(&rest, &lines));
    DWF_TRY(refuse_conflicts(lines));
    DWF_TRY(parse_shape(header, lines));
    DWF_TRY(parse_checks(header, lines));
    parse_labels(&header->info.labels, lines);
    return parse_encoding(input, dwf_find_value(lines, "FLOATING_POINT"), rest,
                          rest.begin - start.begin);
}
