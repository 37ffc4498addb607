#include "text_file.h"

#include <ctype.h>
#include <errno.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/program.h"

static int read_here(const char *path, size_t limit, char **text, size_t *size)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return errno;
    FILE *copy = open_memstream(text, size);
    int error = copy ? 0 : ENOMEM;
    char block[BUFSIZ];
    for (size_t total = 0; !error && !feof(file);) {
        size_t count = fread(block, 1, sizeof block, file);
        total += count;
        if (ferror(file))
            error = errno;
        else if (total > limit)
            error = EFBIG;
        else if (fwrite(block, 1, count, copy) != count)
            error = ENOMEM;
    }
    if (copy && fclose(copy) != 0)
        error = ENOMEM;
    fclose(file);
    return error;
}

int read_text_file(dwf_comm *comm, const char *path, size_t limit, char **text, size_t *size)
{
    *text = NULL;
    *size = 0;
    int error = agree_on_code(is_first_rank() ? read_here(path, limit, text, size) : 0);
    if (!error && dwf_comm_broadcast(comm, size, sizeof *size, 0) != DWF_OK)
        error = ECOMM;
    if (!error && !is_first_rank())
        *text = allocate(*size + 1, 1);
    if (!error && dwf_comm_broadcast(comm, *text, *size, 0) != DWF_OK)
        error = ECOMM;
    if (error) {
        free(*text);
        *text = NULL;
    }
    return error;
}

char *printable(const char *text)
{
    json_t *utf8 = json_string(text);
    char *copy = format_text("%s", text);
    for (unsigned char *c = (unsigned char *)copy; *c; c++)
        if (iscntrl(*c) || (!utf8 && *c > 127))
            *c = '?';
    json_decref(utf8);
    return copy;
}
