/* A stack of objects that are destroyed together. It lets formulas nest without naming their
 * temporaries, and a failed assertion leaks nothing. For one thread. */
#ifndef POOL_H
#define POOL_H

#include <stddef.h>

/* Returns `object`. */
void *pool_keep(void *object, void (*destroy)(void *object));

/* Zeroed. Aborts if there is no memory. */
void *pool_allocate(size_t count, size_t size);

/* Releasing a mark destroys all that was kept since, newest first. Mark 0 is everything. */
size_t pool_mark(void);
void pool_release(size_t mark);

#endif
