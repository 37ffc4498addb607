#include "io/payload.h"

#include <inttypes.h>
#include <zlib.h>

#include "core/status.h"
#include "io/bytes.h"

/* Each thread has one buffer, on its stack. GLU has the smallest records. */
enum { BATCH_BYTES = 144 * 1024, BATCH_RECORDS = BATCH_BYTES / (DWF_GLU_REALS * 4) };

/* Items whose records follow each other in the file. */
typedef struct batch {
    int64_t first_record;
    int count;
    int64_t items[BATCH_RECORDS];
    unsigned char bytes[BATCH_BYTES];
} batch;

typedef struct transfer {
    const dwf_payload *payload;
    const dwf_geometry *geometry;
    int record_bytes;
    _Atomic uint32_t *words; /* of this rank's checksum */
    atomic_int *error;
} transfer;

static uint32_t rotate(uint32_t word, int bits)
{
    return word << bits | word >> (-bits & 31);
}

static void add_milc_record(uint32_t words[2], const unsigned char *bytes, int count,
                            int64_t record, bool big_endian)
{
    int by29 = (int)(record * count % 29), by31 = (int)(record * count % 31);
    for (int i = 0; i < count; i++) {
        const uint32_t word = dwf_get32(bytes + 4 * i, big_endian);
        words[0] ^= rotate(word, by29);
        words[1] ^= rotate(word, by31);
        by29 = by29 == 28 ? 0 : by29 + 1;
        by31 = by31 == 30 ? 0 : by31 + 1;
    }
}

static void add_record(const transfer *job, uint32_t words[2], const unsigned char *bytes,
                       int64_t record)
{
    const bool big_endian = job->payload->big_endian;
    const int count = job->record_bytes / 4;
    if (job->payload->checksum_kind == DWF_CHECKSUM_NERSC) {
        uint32_t sum = 0;
        for (int i = 0; i < count; i++)
            sum += dwf_get32(bytes + 4 * i, big_endian);
        words[0] += sum;
    } else if (job->payload->checksum_kind == DWF_CHECKSUM_MILC) {
        add_milc_record(words, bytes, count, record, big_endian);
    } else {
        const uint32_t crc = (uint32_t)crc32(0, bytes, job->record_bytes);
        words[0] ^= rotate(crc, (int)(record % 29));
        words[1] ^= rotate(crc, (int)(record % 31));
    }
}

static int read_batch(const transfer *job, batch *batch, uint32_t words[2])
{
    const dwf_payload payload = *job->payload;
    const int error =
        dwf_file_get(payload.file, payload.offset + batch->first_record * job->record_bytes,
                     batch->bytes, batch->count * job->record_bytes);
    for (int n = 0; n < batch->count && !error; n++) {
        const unsigned char *bytes = batch->bytes + n * job->record_bytes;
        double values[DWF_PROPAGATOR_REALS];
        for (int i = 0; i < payload.reals; i++)
            values[i] = dwf_get_real(bytes + i * dwf_real_bytes(payload.precision),
                                     payload.precision, payload.big_endian);
        if (payload.store(payload.context, batch->items[n], values))
            add_record(job, words, bytes, batch->first_record + n);
    }
    return error;
}

static int write_batch(const transfer *job, batch *batch, uint32_t words[2])
{
    const dwf_payload payload = *job->payload;
    for (int n = 0; n < batch->count; n++) {
        unsigned char *bytes = batch->bytes + n * job->record_bytes;
        double values[DWF_PROPAGATOR_REALS];
        payload.fetch(payload.context, batch->items[n], values);
        for (int i = 0; i < payload.reals; i++)
            dwf_put_real(bytes + i * dwf_real_bytes(payload.precision), payload.precision,
                         values[i]);
        add_record(job, words, bytes, batch->first_record + n);
    }
    return dwf_file_put(payload.file, payload.offset + batch->first_record * job->record_bytes,
                        batch->bytes, batch->count * job->record_bytes);
}

static int64_t locate(const transfer *job, int64_t item)
{
    if (job->payload->locate)
        return job->payload->locate(job->payload->context, item);
    int x[4];
    dwf_global_coords(job->geometry, item, x);
    return dwf_site_number(job->geometry->dims, x);
}

/* Fills the batch with items from `item` on, and returns the first that it did not reach. */
static int64_t gather_batch(const transfer *job, batch *batch, int64_t item, int64_t end)
{
    const int capacity = BATCH_BYTES / job->record_bytes;
    batch->first_record = batch->count = 0;
    for (; item < end && batch->count < capacity; item++) {
        const int64_t record = locate(job, item);
        if (record < 0)
            continue;
        if (batch->count == 0)
            batch->first_record = record;
        if (record != batch->first_record + batch->count)
            break;
        batch->items[batch->count++] = item;
    }
    return item;
}

static void move_items(const void *context, int64_t begin, int64_t end, dwf_sum *sums)
{
    (void)sums;
    const transfer *job = context;
    batch batch;
    uint32_t words[2] = {0, 0};
    while (begin < end && !*job->error) {
        begin = gather_batch(job, &batch, begin, end);
        const int error = (job->payload->store ? read_batch : write_batch)(job, &batch, words);
        if (error)
            *job->error = error;
    }
    if (job->payload->checksum_kind == DWF_CHECKSUM_NERSC)
        job->words[0] += words[0];
    else
        job->words[0] ^= words[0];
    job->words[1] ^= words[1];
}

/* Ranks can only add, so they count each bit: the count is odd where an exclusive or gives 1. */
static dwf_status combine_ranks(dwf_comm *comm, dwf_checksum *checksum)
{
    int64_t counts[64];
    for (int bit = 0; bit < 64; bit++)
        counts[bit] = checksum->words[bit / 32] >> bit % 32 & 1;
    DWF_TRY(dwf_comm_sum(comm, counts, 64));
    const uint32_t mask = checksum->kind == DWF_CHECKSUM_NERSC ? UINT32_MAX : 1;
    checksum->words[0] = checksum->words[1] = 0;
    for (int bit = 0; bit < 64; bit++)
        checksum->words[bit / 32] += ((uint32_t)counts[bit] & mask) << bit % 32;
    return DWF_OK;
}

dwf_status dwf_payload_move(const dwf_payload *payload, const dwf_lattice *lattice,
                            const char *path, dwf_checksum *checksum)
{
    _Atomic uint32_t words[2] = {0, 0};
    atomic_int error = 0;
    const transfer job = {payload, &lattice->geometry,
                          payload->reals * dwf_real_bytes(payload->precision), words, &error};
    dwf_team_for(&lattice->team, payload->locate ? payload->items : lattice->geometry.local_sites,
                 move_items, &job);
    const dwf_status status = dwf_file_status(error, payload->store ? "read" : "write");
    DWF_TRY(dwf_comm_agree(lattice->comm, dwf_name_path(status, path)));
    *checksum = (dwf_checksum){payload->checksum_kind, {words[0], words[1]}};
    return combine_ranks(lattice->comm, checksum);
}

dwf_payload dwf_payload_of(const dwf_file *file, const dwf_header *header)
{
    const dwf_file_info *info = &header->info;
    const bool has_checksum = info->checksum.kind != DWF_CHECKSUM_NONE;
    return (dwf_payload){.file = file,
                         .offset = header->data_offset,
                         .reals = header->site_reals,
                         .precision = info->precision,
                         .big_endian = info->big_endian,
                         .checksum_kind = has_checksum ? info->checksum.kind : DWF_CHECKSUM_SCIDAC};
}

dwf_verdict dwf_checksum_verdict(const dwf_checksum *stored, const dwf_checksum *computed)
{
    if (stored->kind == DWF_CHECKSUM_NONE)
        return DWF_NOT_CHECKED;
    return memcmp(stored->words, computed->words, sizeof stored->words) == 0 ? DWF_PASSED
                                                                             : DWF_FAILED;
}

static dwf_excerpt in_hexadecimal(const dwf_checksum *checksum)
{
    dwf_excerpt words;
    snprintf(words.text, sizeof words.text, "%08" PRIx32 " %08" PRIx32, checksum->words[0],
             checksum->words[1]);
    if (checksum->kind == DWF_CHECKSUM_NERSC)
        words.text[8] = '\0';
    return words;
}

dwf_status dwf_refuse_checksum(const dwf_checksum *stored, const dwf_checksum *computed)
{
    return DWF_FAIL(DWF_ERROR_FORMAT, "checksum mismatch: the file states %s, but its data give %s",
                    in_hexadecimal(stored).text, in_hexadecimal(computed).text);
}
