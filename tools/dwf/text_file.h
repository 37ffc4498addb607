/* Small files that the first rank reads for all. */
#ifndef TOOL_TEXT_FILE_H
#define TOOL_TEXT_FILE_H

#include "dwf/comm.h"

/* Collective. Returns 0, or an errno value: EFBIG beyond `limit` bytes. *text, which the caller
 * frees, has *size bytes and a NUL after them. A pipe will do. */
int read_text_file(dwf_comm *comm, const char *path, size_t limit, char **text, size_t *size);

/* A copy to free, with '?' for each control character, and for other bytes beyond ASCII if the
 * text is not UTF-8. */
char *printable(const char *text);

#endif
