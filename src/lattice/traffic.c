#include "lattice/traffic.h"

/* So few threads do not fill a socket's channels to memory. */
enum { MOST_THREADS_WITH_BANDWIDTH_TO_SPARE = 4 };

/* A hop hides a stream from memory, but not the lines that L2 hands on to L3. So with bandwidth to
 * spare, and a way to read past L3, it does best without L3. On a full socket bytes decide. */
static bool hop_shuns_level3(const dwf_lattice *lattice)
{
    const int64_t threads = (int64_t)dwf_team_size(&lattice->team) * dwf_comm_size(lattice->comm);
    return lattice->caches.level2_holds_level1 &&
           (threads <= MOST_THREADS_WITH_BANDWIDTH_TO_SPARE ||
            lattice->caches.socket_cores <= MOST_THREADS_WITH_BANDWIDTH_TO_SPARE);
}

/* A field can count on a quarter: it shares them with the hop's other field, and the links. */
static bool exceeds(const dwf_fermion *field, int64_t cache_per_core)
{
    const dwf_lattice *lattice = field->lattice;
    const int64_t bytes = lattice->geometry.local_sites / 2 * field->format.site_bytes;
    return 4 * bytes > cache_per_core * dwf_team_size(&lattice->team);
}

static bool exceeds_caches(const dwf_fermion *field, bool with_hop)
{
    const dwf_caches *caches = &field->lattice->caches;
    const bool shuns = with_hop && hop_shuns_level3(field->lattice);
    return exceeds(field, caches->level2 + (shuns ? 0 : caches->level3));
}

/* Two fields that share L2 are quicker without. */
bool dwf_traffic_prefetches(const dwf_fermion *field)
{
    return field->lattice->prefetches && exceeds(field, 2 * field->lattice->caches.level2);
}

bool dwf_traffic_streams(const dwf_fermion *field, bool with_hop)
{
    const dwf_switch streaming = field->lattice->streaming;
    return streaming == DWF_SWITCH_DEFAULT ? exceeds_caches(field, with_hop)
                                           : streaming == DWF_SWITCH_ON;
}

bool dwf_traffic_passes(const dwf_fermion *field, bool with_hop)
{
    return field->lattice->caches.level2_holds_level1 && exceeds_caches(field, with_hop);
}
