#include "io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/status.h"

dwf_status dwf_file_open(dwf_file *file, const char *path)
{
    /* Without O_NONBLOCK, opening a named pipe would wait for a writer. */
    *file = (dwf_file){.descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
    struct stat facts;
    if (file->descriptor < 0 || fstat(file->descriptor, &facts) != 0)
        return DWF_FAIL(DWF_ERROR_IO, "cannot open: %m");
    if (!S_ISREG(facts.st_mode))
        return DWF_FAIL(DWF_ERROR_IO, "is %s, not a regular file",
                        S_ISDIR(facts.st_mode) ? "a directory" : "a pipe or a device");
    file->bytes = facts.st_size;
    return DWF_OK;
}

void dwf_file_close(dwf_file *file)
{
    if (file->descriptor >= 0)
        close(file->descriptor);
    file->descriptor = -1;
}

/* Accounts for what one pread or pwrite returned. */
static int advance(ssize_t moved, int64_t *done)
{
    if (moved < 0)
        return errno == EINTR ? 0 : errno;
    *done += moved;
    return moved == 0 ? -1 : 0;
}

int dwf_file_get(const dwf_file *file, int64_t offset, void *data, int64_t bytes)
{
    int error = 0;
    for (int64_t done = 0; done < bytes && !error;)
        error = advance(pread(file->descriptor, (char *)data + done, bytes - done, offset + done),
                        &done);
    return error;
}

int dwf_file_put(const dwf_file *file, int64_t offset, const void *data, int64_t bytes)
{
    int error = 0;
    for (int64_t done = 0; done < bytes && !error;)
        error = advance(
            pwrite(file->descriptor, (const char *)data + done, bytes - done, offset + done),
            &done);
    return error;
}

dwf_status dwf_file_status(int error, const char *action)
{
    if (error == 0)
        return DWF_OK;
    char text[128];
    return DWF_FAIL(DWF_ERROR_IO, "cannot %s: %s", action,
                    error < 0 ? "the file ended early" : strerror_r(error, text, sizeof text));
}

dwf_status dwf_file_read(const dwf_file *file, int64_t offset, void *data, int64_t bytes)
{
    return dwf_file_status(dwf_file_get(file, offset, data, bytes), "read");
}

dwf_status dwf_name_path(dwf_status status, const char *path)
{
    if (status == DWF_OK)
        return DWF_OK;
    /* A long path must leave room for the cause. */
    const size_t length = strlen(path), room = DWF_MESSAGE_BYTES / 2;
    const size_t cut = length > room ? length - room : 0;
    return DWF_FAIL(status, "%s%s: %s", cut ? "..." : "", path + cut, dwf_error_message());
}
