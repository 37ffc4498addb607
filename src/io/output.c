#include "io/output.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/status.h"

/* A file on its way to `path`. Rank 0 makes it, and gives it its name or removes it. */
typedef struct draft {
    dwf_comm *comm;
    const char *path;
    bool overwrite;
    char name[PATH_MAX]; /* empty unless there is such a file */
    dwf_file file;
} draft;

static bool is_root(const draft *self)
{
    return dwf_comm_rank(self->comm) == 0;
}

static dwf_status agree(const draft *self, dwf_status status)
{
    return dwf_comm_agree(self->comm, dwf_name_path(status, self->path));
}

static dwf_status refuse_existing(void)
{
    return DWF_FAIL(DWF_ERROR_IO, "the file exists, and overwriting it was not asked for");
}

static dwf_status check_destination(const draft *self)
{
    struct stat facts;
    if (lstat(self->path, &facts) != 0)
        return dwf_file_status(errno == ENOENT && self->path[0] ? 0 : errno, "write");
    if (stat(self->path, &facts) == 0 && !S_ISREG(facts.st_mode))
        return DWF_FAIL(DWF_ERROR_IO, "exists, and is not a regular file");
    return self->overwrite ? DWF_OK : refuse_existing();
}

/* In the same directory, since a rename cannot cross file systems. */
static dwf_status create(draft *self)
{
    DWF_TRY(check_destination(self));
    const int longest_stem = NAME_MAX - 32;
    const char *stem = basename(self->path);
    uint64_t unique;
    if (getrandom(&unique, sizeof unique, 0) < 0)
        return dwf_file_status(errno, "name a temporary file");
    char name[PATH_MAX];
    if (snprintf(name, sizeof name, "%.*s.%.*s.%016" PRIx64 ".partial", (int)(stem - self->path),
                 self->path, longest_stem, stem, unique) >= PATH_MAX)
        return dwf_file_status(ENAMETOOLONG, "write");
    self->file.descriptor = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (self->file.descriptor < 0)
        return dwf_file_status(errno, "create a file in that directory");
    memcpy(self->name, name, strlen(name) + 1);
    return DWF_OK;
}

static dwf_status begin(draft *self)
{
    DWF_TRY(agree(self, is_root(self) ? create(self) : DWF_OK));
    DWF_TRY(dwf_comm_broadcast(self->comm, self->name, sizeof self->name, 0));
    if (!is_root(self))
        self->file.descriptor = open(self->name, O_WRONLY | O_CLOEXEC);
    return agree(self, dwf_file_status(self->file.descriptor < 0 ? errno : 0,
                                       "open on every rank the file that rank 0 made"));
}

/* A network file system may report a full disk as late as this. */
static dwf_status sync_and_close(dwf_file *file)
{
    if (fsync(file->descriptor) != 0)
        return dwf_file_status(errno, "write");
    const int descriptor = file->descriptor;
    file->descriptor = -1;
    return dwf_file_status(close(descriptor) == 0 ? 0 : errno, "write");
}

/* Returns errno, or 0. Another file may have taken the name since the write began. */
static int rename_unless_taken(const char *from, const char *to)
{
    if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0)
        return 0;
    /* NFS and Lustre lack that flag, but a link is as safe. */
    if ((errno != EINVAL && errno != ENOSYS) || link(from, to) != 0)
        return errno;
    unlink(from);
    return 0;
}

/* Makes the new name survive a crash. Not every file system can, and the file is whole anyway. */
static void sync_directory(const char *path)
{
    char directory[PATH_MAX];
    snprintf(directory, sizeof directory, "%.*s.", (int)(basename(path) - path), path);
    dwf_file file = {.descriptor = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
    if (file.descriptor >= 0)
        fsync(file.descriptor);
    dwf_file_close(&file);
}

static dwf_status publish(draft *self)
{
    int error;
    if (self->overwrite) {
        struct stat earlier;
        if (stat(self->path, &earlier) == 0)
            chmod(self->name, earlier.st_mode & 0777);
        error = rename(self->name, self->path) == 0 ? 0 : errno;
    } else {
        error = rename_unless_taken(self->name, self->path);
    }
    if (error)
        return error == EEXIST ? refuse_existing()
                               : dwf_file_status(error, "give the file its name");
    self->name[0] = '\0';
    sync_directory(self->path);
    return DWF_OK;
}

/* Collective, so that the draft is gone when any rank returns. */
static dwf_status discard(draft *self, dwf_status status)
{
    dwf_file_close(&self->file);
    if (is_root(self) && self->name[0])
        unlink(self->name);
    return dwf_comm_agree(self->comm, status);
}

/* What a stream has put into memory. */
typedef struct printed {
    char *bytes;
    size_t count;
} printed;

static bool close_stream(FILE *stream)
{
    const bool is_sound = stream && !ferror(stream);
    return stream && fclose(stream) == 0 && is_sound;
}

static dwf_status print_frame(const dwf_output *output, printed *head, printed *tail)
{
    FILE *before = open_memstream(&head->bytes, &head->count);
    FILE *after = open_memstream(&tail->bytes, &tail->count);
    const locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    if (plain) {
        const locale_t callers = uselocale(plain);
        if (before && after)
            output->frame(output, before, after);
        freelocale(uselocale(callers));
    }
    const bool has_head = close_stream(before), has_tail = close_stream(after);
    return plain && has_head && has_tail ? DWF_OK
                                         : DWF_FAIL(DWF_ERROR_MEMORY, "no memory for the header");
}

/* Sets the offset of the data and the file's size, and writes the frame if there is a `file`. */
static dwf_status place_frame(dwf_output *output, const dwf_file *file)
{
    dwf_header *header = &output->header;
    printed head = {0}, tail = {0};
    dwf_status status = print_frame(output, &head, &tail);
    header->data_offset = (int64_t)head.count;
    const int64_t data_end = header->data_offset + dwf_header_data_bytes(header);
    header->info.bytes = data_end + (int64_t)tail.count;
    if (status == DWF_OK && file)
        status =
            dwf_file_status(dwf_file_put(file, data_end, tail.bytes, (int64_t)tail.count), "write");
    if (status == DWF_OK && file)
        status = dwf_file_status(dwf_file_put(file, 0, head.bytes, (int64_t)head.count), "write");
    free(head.bytes);
    free(tail.bytes);
    return status;
}

/* The header goes last, so that a killed write leaves nothing that looks like a field. */
static dwf_status fill(draft *self, dwf_output *output, const dwf_lattice *lattice)
{
    dwf_header *header = &output->header;
    DWF_TRY(begin(self));
    DWF_TRY(agree(self, is_root(self) ? place_frame(output, NULL) : DWF_OK));
    DWF_TRY(dwf_comm_broadcast(self->comm, header, sizeof *header, 0));
    dwf_payload payload = dwf_payload_of(&self->file, header);
    payload.fetch = output->fetch;
    payload.context = output->context;
    DWF_TRY(dwf_payload_move(&payload, lattice, self->path, &header->info.checksum));
    DWF_TRY(agree(self, is_root(self) ? place_frame(output, &self->file) : DWF_OK));
    DWF_TRY(agree(self, sync_and_close(&self->file)));
    return agree(self, is_root(self) ? publish(self) : DWF_OK);
}

dwf_status dwf_output_write(dwf_output *output, const dwf_lattice *lattice)
{
    dwf_file_info *info = &output->header.info;
    DWF_REQUIRE(info->precision == DWF_DOUBLE || info->precision == DWF_SINGLE,
                "%d is not a precision", (int)info->precision);
    memcpy(info->dims, lattice->geometry.dims, sizeof info->dims);
    info->big_endian = true;
    info->fields = 1;
    draft self = {lattice->comm, output->path, output->overwrite, .file.descriptor = -1};
    return discard(&self, fill(&self, output, lattice));
}

dwf_status dwf_file_check_output(dwf_comm *comm, const char *path, bool overwrite)
{
    DWF_REQUIRE(path, "the path is NULL");
    draft self = {comm, path, overwrite, .file.descriptor = -1};
    const dwf_status status = begin(&self);
    return discard(&self, status);
}
