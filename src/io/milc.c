/* MILC's binary header in its three versions, and the .info file that may lie beside it. */
#include "io/milc.h"

#include <inttypes.h>
#include <limits.h>

#include "core/memory.h"
#include "core/status.h"
#include "io/bytes.h"
#include "io/payload.h"

enum { MAGIC_V1 = 59354, MAGIC_1996 = 53546, MAGIC_V5 = 20103 };

/* Every version starts with its magic number and four extents. */
enum { V1_BYTES = 28, V5_ORDER_OFFSET = 84, V5_BYTES = 88 };

static bool is_magic(uint32_t word)
{
    return word == MAGIC_V1 || word == MAGIC_1996 || word == MAGIC_V5;
}

bool dwf_is_milc(dwf_span start)
{
    return start.end - start.begin >= 4 &&
           (is_magic(dwf_get32(start.begin, true)) || is_magic(dwf_get32(start.begin, false)));
}

static void parse_info_file(dwf_header *header, dwf_span lines)
{
    double space, time, resolution;
    if (dwf_parse_real(dwf_find_value(lines, "gauge.ssplaq"), &space, &resolution) &&
        dwf_parse_real(dwf_find_value(lines, "gauge.stplaq"), &time, &resolution)) {
        header->info.plaquette = (space + time) / 6;
        header->plaquette_resolution = resolution;
    }
    dwf_parse_real(dwf_find_value(lines, "gauge.nersc_linktr"), &header->info.link_trace,
                   &header->link_trace_resolution);
    /* It may be left from an earlier file of the same name. */
    header->values_are_advisory = true;
}

/* It is optional, so failing to read it is no error. */
static void read_info_file(dwf_input *input)
{
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s.info", input->path) >= (int)sizeof path)
        return;
    dwf_file file;
    dwf_span lines = {0};
    if (dwf_file_open(&file, path) == DWF_OK &&
        dwf_text_load(&lines, &file, 0, file.bytes) == DWF_OK)
        parse_info_file(&input->header, lines);
    dwf_text_free(lines);
    dwf_file_close(&file);
}

static dwf_status read_checksum(dwf_input *input)
{
    dwf_file_info *info = &input->header.info;
    uint32_t words[2];
    DWF_TRY(dwf_file_read(&input->file, input->header.data_offset - (int)sizeof words, words,
                          sizeof words));
    info->checksum = (dwf_checksum){
        DWF_CHECKSUM_MILC,
        {dwf_get32(&words[0], info->big_endian), dwf_get32(&words[1], info->big_endian)}};
    return DWF_OK;
}

/* After the header come the site list, if there is one, and in version 5 the checksum. */
static dwf_status place_data(dwf_header *header, const char *start, uint32_t magic)
{
    const bool big_endian = header->info.big_endian;
    bool has_site_list = false;
    header->data_offset = V1_BYTES;
    if (magic == MAGIC_V5) {
        header->data_offset = V5_BYTES;
        has_site_list = dwf_get32(start + V5_ORDER_OFFSET, big_endian) != 0;
    } else if (magic == MAGIC_1996) {
        header->data_offset = dwf_get32(start + 20, big_endian);
        has_site_list = dwf_get32(start + 24, big_endian) != 0;
        if (header->data_offset < V1_BYTES)
            return DWF_FAIL(DWF_ERROR_FORMAT,
                            "the MILC header claims to have only %" PRId64 " bytes",
                            header->data_offset);
    }
    if (has_site_list) {
        header->site_list_offset = header->data_offset;
        header->data_offset += 4 * dwf_header_sites(header);
    }
    header->data_offset += magic == MAGIC_V5 ? 8 : 0;
    return dwf_header_check_size(header, header->info.bytes - header->data_offset);
}

dwf_status dwf_parse_milc(dwf_input *input, dwf_span start)
{
    dwf_header *header = &input->header;
    dwf_file_info *info = &header->info;
    if (start.end - start.begin < V5_BYTES) /* less than one site, in any version */
        return DWF_FAIL(DWF_ERROR_FORMAT, "the MILC file is cut short in its header");
    info->format = DWF_FORMAT_MILC;
    info->precision = DWF_SINGLE;
    info->big_endian = is_magic(dwf_get32(start.begin, true));
    for (int mu = 0; mu < 4; mu++)
        DWF_TRY(dwf_header_set_extent(header, mu,
                                      dwf_get32(start.begin + 4 + 4 * mu, info->big_endian)));
    const uint32_t magic = dwf_get32(start.begin, info->big_endian);
    DWF_TRY(place_data(header, start.begin, magic));
    read_info_file(input);
    return magic == MAGIC_V5 ? read_checksum(input) : DWF_OK;
}

/* The list gives the lexicographic number of the site in each record. */
static dwf_status note_record(const dwf_geometry *geometry, int64_t *records, int64_t record,
                              int64_t site)
{
    if (site >= geometry->sites)
        return DWF_FAIL(DWF_ERROR_FORMAT,
                        "the site list names site %" PRId64 ", which is outside the lattice", site);
    int x[4];
    dwf_site_coords(geometry->dims, site, x);
    const int64_t local = dwf_local_site(geometry, x);
    if (local < 0)
        return DWF_OK;
    if (records[local] >= 0)
        return DWF_FAIL(DWF_ERROR_FORMAT, "the site list names site %" PRId64 " twice", site);
    records[local] = record;
    return DWF_OK;
}

dwf_status dwf_milc_site_records(const dwf_input *input, const dwf_geometry *geometry,
                                 int64_t **records)
{
    *records = dwf_allocate(geometry->local_sites, sizeof **records, "a MILC site list");
    DWF_TRY(dwf_allocated(*records));
    for (int64_t site = 0; site < geometry->local_sites; site++)
        (*records)[site] = -1;

    /* A list that misses a site repeats another, which that one's rank will see. */
    enum { BATCH = 4096 };
    for (int64_t first = 0; first < geometry->sites; first += BATCH) {
        uint32_t words[BATCH];
        const int64_t count = geometry->sites - first < BATCH ? geometry->sites - first : BATCH;
        DWF_TRY(dwf_file_read(&input->file, input->header.site_list_offset + 4 * first, words,
                              4 * count));
        for (int i = 0; i < count; i++)
            DWF_TRY(note_record(geometry, *records, first + i,
                                dwf_get32(&words[i], input->header.info.big_endian)));
    }
    return DWF_OK;
}
