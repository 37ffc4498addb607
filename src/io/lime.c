/* Finding a field, and the records that describe it, in an ILDG or SciDAC file. */
#include "io/lime.h"

#include <inttypes.h>

#include "core/status.h"
#include "io/bytes.h"
#include "io/header.h"

typedef enum record_kind {
    /* These describe the whole file, */
    PRIVATE_FILE,
    USER_FILE,
    /* and these the field that they stand beside. */
    PRIVATE_RECORD,
    USER_RECORD,
    GRID_FORMAT,
    ILDG_FORMAT,
    XLF_INFO,
    LOGICAL_NAME,
    CHECKSUM,
    TEXT_KINDS,
    ILDG_DATA = TEXT_KINDS,
    SCIDAC_DATA,
    UNKNOWN
} record_kind;

static const char *const type_names[UNKNOWN] = {
    [PRIVATE_FILE] = "scidac-private-file-xml",
    [USER_FILE] = "scidac-file-xml",
    [PRIVATE_RECORD] = "scidac-private-record-xml",
    [USER_RECORD] = "scidac-record-xml",
    [GRID_FORMAT] = "grid-format",
    [ILDG_FORMAT] = "ildg-format",
    [XLF_INFO] = "xlf-info",
    [LOGICAL_NAME] = "ildg-data-lfn",
    [CHECKSUM] = "scidac-checksum",
    [ILDG_DATA] = "ildg-binary-data",
    [SCIDAC_DATA] = "scidac-binary-data",
};

typedef struct record {
    record_kind kind;
    int64_t offset, bytes; /* of its data; the offset is 0 if there is no such record */
} record;

typedef struct field {
    record data, texts[TEXT_KINDS];
} field;

bool dwf_is_lime(dwf_span start)
{
    return start.end - start.begin >= 4 && dwf_get32(start.begin, true) == DWF_LIME_MAGIC;
}

/* Reads the record at `offset`, and moves that on to the next. */
static dwf_status next_record(const dwf_file *file, int64_t *offset, record *found)
{
    char header[DWF_LIME_HEADER_BYTES];
    const int64_t room = file->bytes - *offset - DWF_LIME_HEADER_BYTES;
    if (room < 0)
        return DWF_FAIL(DWF_ERROR_FORMAT,
                        "the file is cut short in the LIME header at byte %" PRId64, *offset);
    DWF_TRY(dwf_file_read(file, *offset, header, sizeof header));
    if (dwf_get32(header, true) != DWF_LIME_MAGIC)
        return DWF_FAIL(DWF_ERROR_FORMAT,
                        "the file is damaged: no LIME record starts at byte %" PRId64, *offset);

    const char *name = header + DWF_LIME_HEADER_BYTES - DWF_LIME_TYPE_BYTES;
    const dwf_span type = {name, name + strnlen(name, DWF_LIME_TYPE_BYTES)};
    const uint64_t bytes = dwf_get64(header + 8, true);
    if (bytes > (uint64_t)(room & ~INT64_C(7)))
        return DWF_FAIL(DWF_ERROR_FORMAT,
                        "wrong size, cut short: the record '%s' has %" PRIu64
                        " bytes and their padding, and only %" PRId64 " are left",
                        dwf_excerpt_of(type).text, bytes, room);
    *found = (record){.offset = *offset + DWF_LIME_HEADER_BYTES, .bytes = (int64_t)bytes};
    while (found->kind < UNKNOWN && !dwf_span_is(type, type_names[found->kind]))
        found->kind++;
    *offset = found->offset + found->bytes + dwf_lime_padding(found->bytes);
    return DWF_OK;
}

/* The integer in that element, or `otherwise`. */
static int64_t integer_in(dwf_span xml, const char *tag, int64_t otherwise)
{
    dwf_parse_integer(dwf_find_element(xml, tag), 10, &otherwise);
    return otherwise;
}

/* Whether a field is of the kind that is being read, as far as its private record tells. */
static dwf_status is_wanted(const dwf_input *input, record description, bool *wanted)
{
    dwf_span xml;
    const dwf_status status =
        dwf_text_load(&xml, &input->file, description.offset, description.bytes);
    const int real_bytes = dwf_span_is(dwf_find_element(xml, "precision"), "F") ? 4 : 8;
    const int site_bytes = input->header.site_reals * real_bytes;
    const int64_t type_bytes = integer_in(xml, "typesize", 0),
                  count = integer_in(xml, "datacount", 0);
    const bool is_gauge = input->content == DWF_CONTENT_GAUGE;
    *wanted = (count == 1 && type_bytes == site_bytes) ||
              (is_gauge && (count == 0 || (count == 4 && type_bytes == site_bytes / 4)));
    if (status == DWF_OK && !*wanted)
        dwf_set_message("the file holds no %s, but a field of type '%s' with %" PRId64 " x %" PRId64
                        " bytes a site",
                        is_gauge ? "SU(3) gauge field" : "propagator",
                        dwf_excerpt_of(dwf_find_element(xml, "datatype")).text, count, type_bytes);
    dwf_text_free(xml);
    return status;
}

/* The checksum follows its data, and so may the records that SciDAC does not put first. */
static void adopt_trailing(field *chosen, const record texts[TEXT_KINDS], bool is_last)
{
    for (int kind = is_last ? GRID_FORMAT : LOGICAL_NAME; kind < TEXT_KINDS; kind++)
        if (!chosen->texts[kind].offset)
            chosen->texts[kind] = texts[kind];
}

/* Chooses the first field of the wanted kind, and counts them all. */
static dwf_status find_field(dwf_input *input, field *chosen)
{
    field next = {0};
    bool follows_chosen = false, has_data = false;
    int *count = &input->header.info.fields;
    *count = 0;
    for (int64_t offset = 0; offset < input->file.bytes;) {
        record found;
        DWF_TRY(next_record(&input->file, &offset, &found));
        if (found.kind < TEXT_KINDS)
            next.texts[found.kind] = found;
        if (found.kind != ILDG_DATA && found.kind != SCIDAC_DATA)
            continue;
        if (follows_chosen)
            adopt_trailing(chosen, next.texts, false);
        if (has_data)
            next.texts[CHECKSUM] = (record){0};
        has_data = true;
        bool wanted;
        DWF_TRY(is_wanted(input, next.texts[PRIVATE_RECORD], &wanted));
        follows_chosen = wanted && ++*count == 1;
        next.data = found;
        if (follows_chosen)
            *chosen = next;
        memset(&next.texts[PRIVATE_RECORD], 0, (TEXT_KINDS - PRIVATE_RECORD) * sizeof(record));
    }
    if (follows_chosen)
        adopt_trailing(chosen, next.texts, true);
    if (!has_data)
        return DWF_FAIL(DWF_ERROR_FORMAT, "the LIME file has no binary data record");
    return *count ? DWF_OK : DWF_ERROR_FORMAT; /* with is_wanted's message */
}

static dwf_status parse_private_file(dwf_header *header, dwf_span xml)
{
    if (integer_in(xml, "volfmt", 0) != 0 || integer_in(xml, "multifile", 0) > 1)
        return DWF_FAIL(DWF_ERROR_FORMAT,
                        "this is one part of a partitioned SciDAC file: join the parts first");
    dwf_span dims = dwf_span_trim(dwf_find_element(xml, "dims"));
    if (dwf_span_empty(dims))
        return DWF_OK;
    for (int mu = 0; mu < 4; mu++)
        DWF_TRY(dwf_header_parse_extent(header, mu, dwf_next_word(&dims), "entry in <dims>"));
    return dwf_span_empty(dims)
               ? DWF_OK
               : DWF_FAIL(DWF_ERROR_FORMAT, "the lattice has more than four dimensions");
}

static dwf_status parse_ildg_format(dwf_header *header, dwf_span xml)
{
    if (dwf_span_empty(xml))
        return DWF_OK;
    const dwf_span group = dwf_find_element(xml, "field");
    if (!dwf_span_empty(group) && !dwf_span_is(group, "su3gauge"))
        return DWF_FAIL(DWF_ERROR_FORMAT,
                        "the field is '%s'; only SU(3) links, su3gauge, can be read",
                        dwf_excerpt_of(group).text);
    if (integer_in(xml, "rows", 3) == 2) {
        header->info.rows = 2;
        header->site_reals = 2 * DWF_ROW_REALS;
    }
    static const char *const tags[] = {"lx", "ly", "lz", "lt"};
    for (int mu = 0; mu < 4; mu++)
        DWF_TRY(dwf_header_parse_extent(header, mu, dwf_find_element(xml, tags[mu]), tags[mu]));
    return DWF_OK;
}

/* Grid may leave out the file's records. Its own has the extents in four <elem> in <dimension>. */
static dwf_status parse_grid_extents(dwf_header *header, dwf_span xml)
{
    xml.begin = dwf_find_element(xml, "dimension").end;
    if (dwf_span_empty(xml))
        return DWF_OK;
    for (int mu = 0; mu < 4; mu++) {
        const dwf_span extent = dwf_find_element(xml, "elem");
        DWF_TRY(dwf_header_parse_extent(header, mu, extent, "entry in <dimension>"));
        xml.begin = extent.end;
    }
    return DWF_OK;
}

static dwf_status parse_shape(dwf_input *input, const dwf_span *texts, int64_t data_bytes)
{
    dwf_header *header = &input->header;
    DWF_TRY(parse_private_file(header, texts[PRIVATE_FILE]));
    if (input->content == DWF_CONTENT_GAUGE)
        DWF_TRY(parse_ildg_format(header, texts[ILDG_FORMAT]));
    if (header->info.dims[0] == 0)
        DWF_TRY(parse_grid_extents(header, texts[GRID_FORMAT]));
    if (header->info.dims[0] == 0) {
        DWF_REQUIRE(input->dims,
                    "the file states no dimensions: give its lattice, for %" PRId64
                    " bytes of data",
                    data_bytes);
        memcpy(header->info.dims, input->dims, sizeof header->info.dims);
    }

    dwf_span precision = dwf_find_element(texts[ILDG_FORMAT], "precision");
    if (dwf_span_empty(precision))
        precision = dwf_find_element(texts[PRIVATE_RECORD], "precision");
    if (dwf_span_is(precision, "32") || dwf_span_is(precision, "F"))
        header->info.precision = DWF_SINGLE;
    else if (dwf_span_is(precision, "64") || dwf_span_is(precision, "D"))
        header->info.precision = DWF_DOUBLE;
    else if (dwf_span_empty(precision))
        dwf_header_infer_precision(header, data_bytes);
    else
        return DWF_FAIL(DWF_ERROR_FORMAT, "the precision is '%s', not 32, 64, F or D",
                        dwf_excerpt_of(precision).text);
    return dwf_header_check_size(header, data_bytes);
}

static dwf_status parse_checks(dwf_header *header, const dwf_span *texts)
{
    if (!dwf_span_empty(texts[CHECKSUM])) {
        header->info.checksum.kind = DWF_CHECKSUM_SCIDAC;
        DWF_TRY(dwf_header_parse_checksum(header, 0, dwf_find_element(texts[CHECKSUM], "suma"),
                                          "suma"));
        DWF_TRY(dwf_header_parse_checksum(header, 1, dwf_find_element(texts[CHECKSUM], "sumb"),
                                          "sumb"));
    }
    /* These records are free text, so what is no number in them is no error. */
    dwf_file_info *info = &header->info;
    dwf_parse_real(dwf_find_element(texts[USER_RECORD], "linktr"), &info->link_trace,
                   &header->link_trace_resolution);
    /* Some versions of tmLQCD wrote a wrong plaquette into xlf-info. */
    header->values_are_advisory =
        !dwf_parse_real(dwf_find_element(texts[USER_RECORD], "plaq"), &info->plaquette,
                        &header->plaquette_resolution) &&
        dwf_parse_real(dwf_find_value(texts[XLF_INFO], "plaquette"), &info->plaquette,
                       &header->plaquette_resolution);
    return DWF_OK;
}

static void parse_labels(dwf_gauge_labels *labels, const dwf_span *texts)
{
    const dwf_span xml = texts[dwf_span_empty(texts[GRID_FORMAT]) ? USER_FILE : GRID_FORMAT];
    labels->sequence_number = integer_in(xml, "sequence_number", 0);
    dwf_parse_integer(dwf_find_value(texts[XLF_INFO], "trajectory nr"), 10,
                      &labels->sequence_number);
    dwf_copy_xml(labels->ensemble_id, DWF_LABEL_BYTES, dwf_find_element(xml, "ensemble_id"));
    dwf_copy_xml(labels->ensemble_label, DWF_LABEL_BYTES, dwf_find_element(xml, "ensemble_label"));
    dwf_copy_line(labels->logical_name, DWF_LABEL_BYTES, texts[LOGICAL_NAME]);
}

static dwf_status parse_field(dwf_input *input, const field *chosen, dwf_span *texts)
{
    for (int kind = 0; kind < TEXT_KINDS; kind++)
        DWF_TRY(dwf_text_load(&texts[kind], &input->file, chosen->texts[kind].offset,
                              chosen->texts[kind].bytes));
    dwf_header *header = &input->header;
    /* Grid gives the data the ILDG name in SciDAC files too. */
    const bool is_ildg = chosen->texts[ILDG_FORMAT].offset ||
                         (chosen->data.kind == ILDG_DATA && !chosen->texts[PRIVATE_RECORD].offset);
    header->info.format = is_ildg ? DWF_FORMAT_ILDG : DWF_FORMAT_SCIDAC;
    header->info.big_endian = true;
    header->data_offset = chosen->data.offset;
    header->user_xml_offset = chosen->texts[USER_RECORD].offset;
    header->user_xml_bytes = chosen->texts[USER_RECORD].bytes;
    parse_labels(&header->info.labels, texts);
    DWF_TRY(parse_shape(input, texts, chosen->data.bytes));
    return parse_checks(header, texts);
}

dwf_status dwf_parse_lime(dwf_input *input)
{
    field chosen = {0};
    DWF_TRY(find_field(input, &chosen));
    dwf_span texts[TEXT_KINDS] = {0};
    const dwf_status status = parse_field(input, &chosen, texts);
    for (int kind = 0; kind < TEXT_KINDS; kind++)
        dwf_text_free(texts[kind]);
    return status;
}
