#include "stencil/access.h"

#include <stdlib.h>
#include <string.h>

#include "core/memory.h"
#include "core/status.h"
#include "stencil/route.h"

/* A deposit travels as its site's number, and then its value, which stays aligned for doubles. */
enum { HEADER_BYTES = sizeof(int64_t) };

typedef struct arrival {
    int32_t site;
    const char *value;
} arrival;

/* What one call holds. */
typedef struct transfer {
    const dwf_site_store *store;
    dwf_route route;
    dwf_trip out, back;
    arrival *arrivals; /* sorted by site */
    char *total;       /* of one site */
} transfer;

static dwf_status open_transfer(transfer *work, int64_t count, const int (*sites)[4],
                                const void *values)
{
    const dwf_status status =
        values || count == 0 ? DWF_OK : DWF_FAIL(DWF_ERROR_ARGUMENT, "the values are NULL");
    return dwf_route_create(&work->route, work->store->lattice, work->store->parity, count, sites,
                            status);
}

static void close_transfer(transfer *work)
{
    dwf_trip_destroy(&work->out);
    dwf_trip_destroy(&work->back);
    dwf_route_destroy(&work->route);
    dwf_free(work->arrivals);
    dwf_free(work->total);
}

static dwf_status fetch(transfer *work, int64_t count, char *values)
{
    const dwf_site_store *store = work->store;
    const dwf_route *route = &work->route;
    DWF_TRY(dwf_trip_create(&work->out, route, false, sizeof(int32_t)));
    DWF_TRY(dwf_trip_create(&work->back, route, true, (int64_t)store->site_bytes));

    for (int64_t i = 0; i < count; i++)
        *(int32_t *)dwf_trip_departure(&work->out, route->items[i]) = route->sites[i];
    DWF_TRY(dwf_trip_go(&work->out, route));
    for (int64_t item = 0; item < route->arrival_count; item++)
        store->read(store->field, *(const int32_t *)dwf_trip_arrival(&work->out, item),
                    dwf_trip_departure(&work->back, item));
    DWF_TRY(dwf_trip_go(&work->back, route));
    for (int64_t i = 0; i < count; i++)
        memcpy(values + i * store->site_bytes, dwf_trip_arrival(&work->back, route->items[i]),
               store->site_bytes);
    return DWF_OK;
}

dwf_status dwf_store_gather(const dwf_site_store *store, int64_t count, const int (*sites)[4],
                            void *values)
{
    transfer work = {.store = store};
    dwf_status status = open_transfer(&work, count, sites, values);
    if (status == DWF_OK)
        status = fetch(&work, count, values);
    close_transfer(&work);
    return status;
}

static dwf_status send_deposits(transfer *work, int64_t count, const char *values)
{
    const size_t bytes = work->store->site_bytes;
    const size_t padded = (bytes + HEADER_BYTES - 1) / HEADER_BYTES * HEADER_BYTES;
    DWF_TRY(dwf_trip_create(&work->out, &work->route, false, (int64_t)(HEADER_BYTES + padded)));
    for (int64_t i = 0; i < count; i++) {
        int64_t *item = dwf_trip_departure(&work->out, work->route.items[i]);
        item[0] = work->route.sites[i];
        item[padded / HEADER_BYTES] = 0;
        memcpy(item + 1, values + i * bytes, bytes);
    }
    return dwf_trip_go(&work->out, &work->route);
}

static int compare_arrivals(const void *a, const void *b)
{
    const int32_t left = ((const arrival *)a)->site, right = ((const arrival *)b)->site;
    return (left > right) - (left < right);
}

static dwf_status sort_arrivals(transfer *work)
{
    const int64_t count = work->route.arrival_count;
    work->total = dwf_allocate(1, (int64_t)work->store->site_bytes, "a site");
    DWF_TRY(dwf_allocated(work->total));
    work->arrivals = dwf_allocate(count, sizeof(arrival), "a list of sites");
    DWF_TRY(dwf_allocated(work->arrivals));
    for (int64_t i = 0; i < count; i++) {
        const int64_t *item = dwf_trip_arrival(&work->out, i);
        work->arrivals[i] = (arrival){(int32_t)item[0], (const char *)(item + 1)};
    }
    qsort(work->arrivals, count, sizeof(arrival), compare_arrivals);
    return DWF_OK;
}

static dwf_status check_repeats_agree(const transfer *work)
{
    const dwf_geometry *geometry = &work->store->lattice->geometry;
    for (int64_t i = 1; i < work->route.arrival_count; i++) {
        const arrival *first = &work->arrivals[i - 1], *second = &work->arrivals[i];
        if (first->site != second->site ||
            memcmp(first->value, second->value, work->store->site_bytes) == 0)
            continue;
        int x[4];
        dwf_site_coords(geometry->local, first->site, x);
        return DWF_FAIL(DWF_ERROR_ARGUMENT, "the site %d,%d,%d,%d is given two different values",
                        geometry->origin[0] + x[0], geometry->origin[1] + x[1],
                        geometry->origin[2] + x[2], geometry->origin[3] + x[3]);
    }
    return DWF_OK;
}

static double real_at(const char *value, dwf_deposit how, size_t k)
{
    return how == DWF_ADD_FLOATS ? ((const float *)value)[k] : ((const double *)value)[k];
}

static double sum_of_reals(const char *start, const arrival *terms, int64_t count, dwf_deposit how,
                           size_t k)
{
    if (count == 1) /* one addition is rounded just once too */
        return real_at(start, how, k) + real_at(terms->value, how, k);
    dwf_sum sum = {0};
    dwf_sum_add(&sum, real_at(start, how, k));
    for (int64_t i = 0; i < count; i++)
        dwf_sum_add(&sum, real_at(terms[i].value, how, k));
    return dwf_sum_value(&sum);
}

/* The value of a site with its `count` terms added. */
static const char *add_terms(const transfer *work, dwf_deposit how, const arrival *terms,
                             int64_t count)
{
    const dwf_site_store *store = work->store;
    store->read(store->field, terms->site, work->total);
    if (how == DWF_ADD_FLOATS)
        for (size_t k = 0; k < store->site_bytes / sizeof(float); k++)
            ((float *)work->total)[k] = (float)sum_of_reals(work->total, terms, count, how, k);
    else
        for (size_t k = 0; k < store->site_bytes / sizeof(double); k++)
            ((double *)work->total)[k] = sum_of_reals(work->total, terms, count, how, k);
    return work->total;
}

static dwf_status deposit(transfer *work, dwf_deposit how, int64_t count, const char *values)
{
    const dwf_site_store *store = work->store;
    DWF_TRY(send_deposits(work, count, values));
    dwf_status status = sort_arrivals(work);
    if (status == DWF_OK && how == DWF_REPLACE)
        status = check_repeats_agree(work);
    DWF_TRY(dwf_comm_agree(store->lattice->comm, status));

    const arrival *end = work->arrivals + work->route.arrival_count;
    for (const arrival *first = work->arrivals, *next = first; first != end; first = next) {
        while (next != end && next->site == first->site)
            next++;
        store->write(store->field, first->site,
                     how == DWF_REPLACE ? first->value : add_terms(work, how, first, next - first));
    }
    return DWF_OK;
}

dwf_status dwf_store_deposit(const dwf_site_store *store, dwf_deposit how, int64_t count,
                             const int (*sites)[4], const void *values)
{
    transfer work = {.store = store};
    dwf_status status = open_transfer(&work, count, sites, values);
    if (status == DWF_OK)
        status = deposit(&work, how, count, values);
    close_transfer(&work);
    return status;
}
