/* The headers that are written. They hold no date or host, so equal fields give equal files. */
#include <inttypes.h>

#include "io/bytes.h"
#include "io/lime.h"
#include "io/output.h"

#define XML_DECLARATION "<?xml version=\"1.0\" encoding=\"UTF-8\"?>"

/* No more than still hold once the links have been rounded. */
static int decimals(const dwf_file_info *info)
{
    return info->precision == DWF_SINGLE ? 7 : info->rows == 2 ? 11 : 14;
}

static void print_label(FILE *head, const char *key, const char *label)
{
    /* QDP++ reads lines of up to 127 bytes, and pastes their values into XML. Grid stops at any
     * line with END_HEADER in it. */
    char value[100 + 1];
    dwf_copy_line(value, sizeof value, (dwf_span){label, label + strlen(label)});
    dwf_blot_markup(value);
    for (char *end = value; (end = strstr(end, "END_HEADER"));)
        end[strlen("END")] = '-';
    fprintf(head, "%s = %s\n", key, value);
}

void dwf_frame_nersc(const dwf_output *output, FILE *head, FILE *tail)
{
    (void)tail;
    const dwf_file_info *info = &output->header.info;
    fprintf(head,
            "BEGIN_HEADER\nHDR_VERSION = 1.0\nDATATYPE = 4D_SU3_GAUGE%s\nSTORAGE_FORMAT = 1.0\n",
            info->rows == 3 ? "_3x3" : "");
    for (int mu = 0; mu < 4; mu++)
        fprintf(head, "DIMENSION_%d = %d\n", mu + 1, info->dims[mu]);
    fprintf(head, "LINK_TRACE = %.*f\n", decimals(info), info->link_trace);
    fprintf(head, "PLAQUETTE = %.*f\n", decimals(info), info->plaquette);
    for (int mu = 0; mu < 4; mu++)
        fprintf(head, "BOUNDARY_%d = PERIODIC\n", mu + 1);
    fprintf(head, "CHECKSUM = %08" PRIx32 "\n", info->checksum.words[0]);
    print_label(head, "ENSEMBLE_ID", info->labels.ensemble_id);
    print_label(head, "ENSEMBLE_LABEL", info->labels.ensemble_label);
    if (info->labels.logical_name[0])
        print_label(head, "ILDG_LFN", info->labels.logical_name);
    fprintf(head, "SEQUENCE_NUMBER = %" PRId64 "\n", info->labels.sequence_number);
    fprintf(head, "CREATOR = libdwf %s\n", dwf_version());
    fprintf(head, "FLOATING_POINT = IEEE%dBIG\nEND_HEADER\n", 8 * dwf_real_bytes(info->precision));
}

enum { INSIDE_MESSAGE = 0, BEGINS_MESSAGE = 0x8000, ENDS_MESSAGE = 0x4000 };

static void print_lime_header(FILE *stream, const char *type, int flags, int64_t bytes)
{
    struct {
        uint32_t magic;
        uint16_t version, flags;
        uint64_t bytes;
        char type[DWF_LIME_TYPE_BYTES];
    } header = {htobe32(DWF_LIME_MAGIC), htobe16(1), htobe16(flags), htobe64(bytes), ""};
    snprintf(header.type, sizeof header.type, "%s", type);
    fwrite(&header, DWF_LIME_HEADER_BYTES, 1, stream);
}

typedef void (*record_printer)(const dwf_output *output, FILE *stream);

/* A record of text with a final NUL, as QIO writes them. Its length is known only afterwards. */
static void print_record(const dwf_output *output, FILE *stream, const char *type, int flags,
                         record_printer print)
{
    const long start = ftell(stream);
    print_lime_header(stream, type, flags, 0);
    print(output, stream);
    fputc('\0', stream);
    const long end = ftell(stream), bytes = end - start - DWF_LIME_HEADER_BYTES;
    fseek(stream, start, SEEK_SET);
    print_lime_header(stream, type, flags, bytes);
    fseek(stream, end, SEEK_SET);
    for (int i = 0; i < dwf_lime_padding(bytes); i++)
        fputc('\0', stream);
}

static void print_private_file(const dwf_output *output, FILE *stream)
{
    const int *dims = output->header.info.dims;
    fprintf(stream,
            XML_DECLARATION "<scidacFile><version>1.1</version><spacetime>4</spacetime>"
                            "<dims>%d %d %d %d </dims><volfmt>0</volfmt></scidacFile>",
            dims[0], dims[1], dims[2], dims[3]);
}

static void print_user_file(const dwf_output *output, FILE *stream)
{
    const dwf_file_info *info = &output->header.info;
    fprintf(stream, XML_DECLARATION "<dwfFile><creator>libdwf %s</creator>", dwf_version());
    if (info->format == DWF_FORMAT_ILDG) {
        dwf_print_element(stream, "ensemble_id", info->labels.ensemble_id);
        dwf_print_element(stream, "ensemble_label", info->labels.ensemble_label);
        fprintf(stream, "<sequence_number>%" PRId64 "</sequence_number>",
                info->labels.sequence_number);
    }
    fputs("</dwfFile>", stream);
}

static void print_private_record(const dwf_output *output, FILE *stream)
{
    const dwf_header *header = &output->header;
    const bool is_gauge = header->info.format == DWF_FORMAT_ILDG;
    const char letter = header->info.precision == DWF_SINGLE ? 'F' : 'D';
    const int count = is_gauge ? 4 : 1;
    fprintf(stream,
            XML_DECLARATION
            "<scidacRecord><version>1.1</version><date>unknown</date><recordtype>0</recordtype>"
            "<datatype>QDP_%c3_%s</datatype><precision>%c</precision><colors>3</colors><spins>%d</"
            "spins>"
            "<typesize>%d</typesize><datacount>%d</datacount></scidacRecord>",
            letter, is_gauge ? "ColorMatrix" : "DiracPropagator", letter, is_gauge ? 1 : 4,
            header->site_reals * dwf_real_bytes(header->info.precision) / count, count);
}

static void print_gauge_values(const dwf_output *output, FILE *stream)
{
    const dwf_file_info *info = &output->header.info;
    fprintf(stream,
            XML_DECLARATION "<usqcdInfo><version>1.0</version><plaq>%.*f</plaq><linktr>%.*f</"
                            "linktr><info></info></usqcdInfo>",
            decimals(info), info->plaquette, decimals(info), info->link_trace);
}

static void print_propagator_text(const dwf_output *output, FILE *stream)
{
    fputs(XML_DECLARATION "<dwfPropagator>", stream);
    dwf_print_element(stream, "text", output->text);
    fputs("</dwfPropagator>", stream);
}

static void print_ildg_format(const dwf_output *output, FILE *stream)
{
    const dwf_file_info *info = &output->header.info;
    fprintf(stream,
            XML_DECLARATION "<ildgFormat xmlns=\"http://www.lqcd.org/ildg\" "
                            "xmlns:xsi=\"http://www.w3.org/2001/XMLSchema-instance\" "
                            "xsi:schemaLocation=\"http://www.lqcd.org/ildg/filefmt.xsd\">"
                            "<version>1.0</version><field>su3gauge</field><precision>%d</precision>"
                            "<lx>%d</lx><ly>%d</ly><lz>%d</lz><lt>%d</lt></ildgFormat>",
            8 * dwf_real_bytes(info->precision), info->dims[0], info->dims[1], info->dims[2],
            info->dims[3]);
}

static void print_logical_name(const dwf_output *output, FILE *stream)
{
    fputs(output->header.info.labels.logical_name, stream);
}

static void print_checksum(const dwf_output *output, FILE *stream)
{
    const uint32_t *words = output->header.info.checksum.words;
    fprintf(stream,
            XML_DECLARATION "<scidacChecksum><version>1.0</version><suma>%08" PRIx32
                            "</suma><sumb>%08" PRIx32 "</sumb></scidacChecksum>",
            words[0], words[1]);
}

static void print_scidac_records(const dwf_output *output, FILE *head, FILE *tail,
                                 record_printer user_record)
{
    print_record(output, head, "scidac-private-file-xml", BEGINS_MESSAGE, print_private_file);
    print_record(output, head, "scidac-file-xml", ENDS_MESSAGE, print_user_file);
    print_record(output, head, "scidac-private-record-xml", BEGINS_MESSAGE, print_private_record);
    print_record(output, head, "scidac-record-xml", INSIDE_MESSAGE, user_record);
    print_record(output, tail, "scidac-checksum", ENDS_MESSAGE, print_checksum);
}

void dwf_frame_ildg(const dwf_output *output, FILE *head, FILE *tail)
{
    print_scidac_records(output, head, tail, print_gauge_values);
    print_record(output, head, "ildg-format", INSIDE_MESSAGE, print_ildg_format);
    /* Grid insists on this record, even if there is no name. */
    print_record(output, head, "ildg-data-lfn", INSIDE_MESSAGE, print_logical_name);
    print_lime_header(head, "ildg-binary-data", INSIDE_MESSAGE,
                      dwf_header_data_bytes(&output->header));
}

void dwf_frame_propagator(const dwf_output *output, FILE *head, FILE *tail)
{
    print_scidac_records(output, head, tail, print_propagator_text);
    print_lime_header(head, "scidac-binary-data", INSIDE_MESSAGE,
                      dwf_header_data_bytes(&output->header));
}
