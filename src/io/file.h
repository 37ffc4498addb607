/* Reading and writing at an offset. */
#ifndef DWF_IO_FILE_H
#define DWF_IO_FILE_H

#include "dwf/base.h"

typedef struct dwf_file {
    int descriptor; /* -1 when closed */
    int64_t bytes;  /* when it was opened */
} dwf_file;

/* Opens a regular file for reading. One that failed to open can be closed. */
dwf_status dwf_file_open(dwf_file *file, const char *path);
void dwf_file_close(dwf_file *file);

/* These set no message, so that any thread can use them. They return 0, or an error for
 * dwf_file_status: errno, or -1 if the file ended. */
int dwf_file_get(const dwf_file *file, int64_t offset, void *data, int64_t bytes);
int dwf_file_put(const dwf_file *file, int64_t offset, const void *data, int64_t bytes);

/* DWF_OK for 0, and otherwise "cannot <action>: <cause>". */
dwf_status dwf_file_status(int error, const char *action);

dwf_status dwf_file_read(const dwf_file *file, int64_t offset, void *data, int64_t bytes);

/* Puts the path before the message of a failure. */
dwf_status dwf_name_path(dwf_status status, const char *path);

#endif
