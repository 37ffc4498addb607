#include "reference/pool.h"

#include <stdlib.h>

typedef struct entry {
    struct entry *older;
    void *object;
    void (*destroy)(void *object);
} entry;

static entry *newest;
static size_t entries;

static void *zeroed(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory)
        abort();
    return memory;
}

void *pool_keep(void *object, void (*destroy)(void *object))
{
    entry *added = zeroed(1, sizeof *added);
    *added = (entry){newest, object, destroy};
    newest = added;
    entries++;
    return object;
}

void *pool_allocate(size_t count, size_t size)
{
    return pool_keep(zeroed(count, size), free);
}

size_t pool_mark(void)
{
    return entries;
}

void pool_release(size_t mark)
{
    for (; entries > mark; entries--) {
        entry *gone = newest;
        newest = gone->older;
        gone->destroy(gone->object);
        free(gone);
    }
}
