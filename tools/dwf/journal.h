/* The results of dwf pion for single gauge files, one JSON object a line. The file only grows, so
 * a run that is killed loses nothing but the line that it was writing. A function that returns an
 * int is collective, returns an exit code, and has said why if that is not 0. */
#ifndef TOOL_JOURNAL_H
#define TOOL_JOURNAL_H

#include "record.h"

#define JOURNAL_PROGRAM "dwf pion"

typedef struct journal {
    const char *path; /* NULL: results are kept in memory alone */
    json_t *results;  /* by identity */
} journal;

/* Reads the file, or creates it. One that holds something else is refused. */
int journal_open(journal *self, dwf_comm *comm, const char *path);
void journal_close(journal *self);

/* Text to free, which is equal for records of the same version, parameters and links. */
char *result_identity(const json_t *record);

/* A borrowed result with the identity of `setup` and whole correlators, or NULL. */
json_t *journal_find(const journal *self, const json_t *setup);

/* On disk when it returns 0. */
int journal_add(journal *self, json_t *result);

/* Removes the file, unless it holds a result whose identity is not a key of `used`. */
void journal_discard(const journal *self, dwf_comm *comm, const json_t *used);

#endif
