#include "io/sample.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

typedef struct maker {
    const sample *how;
    const field *links;
    blob data;
    uint32_t sums[2];
    FILE *out;
} maker;

static void put_integer(FILE *out, uint64_t value, int bytes, bool little_endian)
{
    for (int i = 0; i < bytes; i++)
        putc_unlocked((int)(value >> 8 * (little_endian ? i : bytes - 1 - i) & 0xff), out);
}

static void put_word(const maker *self, uint32_t word)
{
    put_integer(self->out, word, 4, self->how->little_endian);
}

static void put_real(const maker *self, double value)
{
    const float rounded = (float)value;
    const bool is_single = self->how->precision == DWF_SINGLE;
    uint64_t bits = 0;
    memcpy(&bits, is_single ? (const void *)&rounded : &value, is_single ? 4 : 8);
    put_integer(self->out, bits, is_single ? 4 : 8, self->how->little_endian);
}

static void put_parameters(const maker *self, matrix u)
{
    const double complex pairs[4] = {u[0][1], u[0][2], u[1][0], carg(u[0][0]) + I * carg(u[2][0])};
    for (int i = 0; i < 8; i++)
        put_real(self, i % 2 ? cimag(pairs[i / 2]) : creal(pairs[i / 2]));
}

static void put_link(const maker *self, int site, int mu)
{
    if (self->how->eight_parameters) {
        put_parameters(self, self->links->links[site][mu]);
        return;
    }
    for (int i = 0; i < (self->how->two_rows ? 6 : 9); i++) {
        put_real(self, creal(self->links->links[site][mu][i / 3][i % 3]));
        put_real(self, cimag(self->links->links[site][mu][i / 3][i % 3]));
    }
}

static void put_odd_sites(const maker *self)
{
    const int *dims = self->links->dims;
    for (int n = 0; n < self->links->sites; n++) {
        const int x[4] = {n / (dims[2] * dims[1]) % dims[0], n / dims[2] % dims[1], n % dims[2],
                          n / (dims[2] * dims[1] * dims[0])};
        const int site = field_site(self->links, x), order[4] = {3, 0, 1, 2};
        for (int i = 0; i < 4 && (x[0] + x[1] + x[2] + x[3]) % 2; i++) {
            put_link(self, site, order[i]);
            put_link(self, field_neighbour(self->links, site, order[i], -1), order[i]);
        }
    }
}

/* With a site list, records come in pairs whose order is scrambled. */
static int site_of_record(const maker *self, int record)
{
    return self->how->has_site_list ? (record / 2 * 14 + record % 2 + 4) % self->links->sites
                                    : record;
}

static void put_sites(const maker *self)
{
    for (int record = 0; record < self->links->sites; record++)
        for (int mu = 0; mu < 4; mu++)
            put_link(self, site_of_record(self, record),
                     self->how->format == DWF_FORMAT_DDALPHAAMG ? 3 - mu : mu);
}

static void mix(uint32_t sums[2], uint32_t word, size_t index)
{
    const uint64_t twice = (uint64_t)word << 32 | word;
    sums[0] ^= (uint32_t)(twice >> (32 - index % 29));
    sums[1] ^= (uint32_t)(twice >> (32 - index % 31));
}

static void add_up(maker *self)
{
    const unsigned char *bytes = (unsigned char *)self->data.bytes;
    const size_t site_bytes = self->data.size / self->links->sites;
    if (self->how->checksum == DWF_CHECKSUM_SCIDAC) {
        for (int site = 0; site < self->links->sites; site++)
            mix(self->sums, crc32(0, bytes + site * site_bytes, site_bytes), site);
        return;
    }
    for (size_t i = 0; i < self->data.size / 4; i++) {
        uint32_t word = 0;
        for (int k = 0; k < 4; k++)
            word = word << 8 | bytes[4 * i + (self->how->little_endian ? 3 - k : k)];
        if (self->how->checksum == DWF_CHECKSUM_MILC)
            mix(self->sums, word, i);
        else
            self->sums[0] += word;
    }
}

static double named_value(const maker *self, const char *name)
{
    const char *axes = "xyzt";
    if (name[1] == '\0')
        return self->links->dims[strchr(axes, name[0]) - axes];
    if (strcmp(name, "suma") == 0 || strcmp(name, "sumb") == 0)
        return self->sums[name[3] - 'a'];
    if (strcmp(name, "trace") == 0)
        return field_link_trace(self->links);
    return field_plaquette(self->links) * (strcmp(name, "plaquette3") == 0 ? 3 : 1);
}

/* {x} {y} {z} {t} {suma} {sumb} {plaquette} {plaquette3} {trace}, or such as {trace%.5f}. */
static blob expand(const maker *self, const char *text)
{
    blob filled = {0};
    FILE *out = open_memstream(&filled.bytes, &filled.size);
    for (; *text; text++) {
        char name[16], format[16] = "";
        if (sscanf(text, "{%15[a-z3]%15[^}]", name, format) < 1) {
            fputc(*text, out);
            continue;
        }
        if (strncmp(name, "sum", 3) == 0)
            fprintf(out, format[0] ? format : "%x", (unsigned)named_value(self, name));
        else
            fprintf(out, format[0] ? format : "%.10g", named_value(self, name));
        text = strchr(text, '}');
    }
    fclose(out);
    return filled;
}

static void put_data(const maker *self, blob *file)
{
    file->data_offset = ftell(self->out);
    file->data_bytes = self->data.size;
    fwrite(self->data.bytes, 1, self->data.size, self->out);
}

static void put_lime(const maker *self, blob *file)
{
    for (const lime_record *record = self->how->records; record->type; record++) {
        const blob text = expand(self, record->text ? record->text : "");
        const size_t size = record->text ? text.size : self->data.size;
        char type[128] = "";
        snprintf(type, sizeof type, "%s", record->type);
        put_integer(self->out, 0x456789ab0001c000, 8, false);
        put_integer(self->out, size, 8, false);
        fwrite(type, 1, sizeof type, self->out);
        fwrite(text.bytes, 1, text.size, self->out);
        if (!record->text)
            put_data(self, file);
        put_integer(self->out, 0, (int)((8 - size % 8) % 8), false);
        free(text.bytes);
    }
}

static void put_milc_header(const maker *self)
{
    const sample *how = self->how;
    put_word(self, how->milc_magic);
    for (int mu = 0; mu < 4; mu++)
        put_word(self, self->links->dims[mu]);
    if (how->milc_magic == 20103) {
        fprintf(self->out, "%-64s", "Thu Jan  1 00:00:00 1998");
        put_word(self, how->has_site_list);
    } else {
        if (how->milc_magic == 53546) {
            put_word(self, 244);
            put_word(self, how->has_site_list);
            put_word(self, 200);
            fprintf(self->out, "%-200s", "A description");
            put_word(self, 2);
        }
        put_real(self, 6.0);
        put_real(self, 0.01);
    }
    for (int record = 0; record < self->links->sites && how->has_site_list; record++)
        put_word(self, site_of_record(self, record));
    for (int i = 0; i < 2 && how->checksum == DWF_CHECKSUM_MILC; i++)
        put_word(self, self->sums[i]);
}

static void put_header(const maker *self)
{
    const dwf_file_format format = self->how->format;
    if (format == DWF_FORMAT_NERSC) {
        const blob text = expand(self, self->how->text);
        fwrite(text.bytes, 1, text.size, self->out);
        free(text.bytes);
    } else if (format == DWF_FORMAT_MILC) {
        put_milc_header(self);
    } else {
        for (int i = 0; i < 4; i++)
            put_word(self, self->links->dims[format == DWF_FORMAT_OPENQCD ? (i + 3) % 4 : 3 - i]);
        put_real(self, 3 * field_plaquette(self->links));
    }
}

blob sample_file(const sample *how, const field *links)
{
    maker self = {.how = how, .links = links};
    self.out = open_memstream(&self.data.bytes, &self.data.size);
    (how->format == DWF_FORMAT_OPENQCD ? put_odd_sites : put_sites)(&self);
    fclose(self.out);
    add_up(&self);

    blob file = {0};
    self.out = open_memstream(&file.bytes, &file.size);
    if (how->records[0].type) {
        put_lime(&self, &file);
    } else {
        put_header(&self);
        put_data(&self, &file);
    }
    fclose(self.out);
    free(self.data.bytes);
    return file;
}

blob sample_text(const sample *how, const field *links)
{
    return expand(&(maker){.how = how, .links = links}, how->text);
}

const sample *sample_named(const char *name)
{
    for (int i = 0; i < sample_count; i++)
        if (strcmp(samples[i].name, name) == 0)
            return &samples[i];
    abort();
}

bool blob_save(const blob *file, const char *path)
{
    FILE *out = fopen(path, "wb");
    if (!out)
        return false;
    const bool is_whole = fwrite(file->bytes, 1, file->size, out) == file->size;
    return fclose(out) == 0 && is_whole;
}
