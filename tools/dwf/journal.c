#include "journal.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "text_file.h"

enum { MAX_MEBIBYTES = 1024 };

static const char line_start[] = "{\"program\":\"" JOURNAL_PROGRAM "\"";

char *result_identity(const json_t *record)
{
    static const char *const members[] = {"version",  "parameters", "lattice",
                                          "checksum", "plaquette",  "link_trace"};
    json_t *identity = json_array();
    for (size_t i = 0; i < sizeof members / sizeof *members; i++)
        json_array_append(identity, json_object_get(record, members[i]));
    char *text = json_dumps(identity, JSON_COMPACT | JSON_SORT_KEYS);
    json_decref(identity);
    return text;
}

static bool is_correlator(const json_t *array, size_t times)
{
    bool whole = json_array_size(array) == times;
    for (size_t t = 0; whole && t < times; t++)
        whole = json_is_number(json_array_get(array, t));
    return whole;
}

static bool is_whole(json_t *result)
{
    int ls, times, x, y, z;
    json_t *pion, *j5q;
    return json_unpack(result, "{s{si} s[iiii] so so}", "parameters", "ls", &ls, "lattice", &x, &y,
                       &z, &times, "pion", &pion, "j5q", &j5q) == 0 &&
           is_correlator(pion, times) && (ls % 2 || is_correlator(j5q, times));
}

static void remember(journal *self, json_t *result)
{
    char *identity = result_identity(result);
    json_object_set(self->results, identity, result);
    free(identity);
}

/* Returns the number of lines that hold no whole result. */
static int load_lines(journal *self, const char *text, size_t size)
{
    int damaged = 0;
    for (const char *line = text, *end; line < text + size; line = end + 1) {
        end = memchr(line, '\n', text + size - line);
        if (!end)
            end = text + size;
        json_t *result = json_loadb(line, end - line, 0, NULL);
        if (is_whole(result))
            remember(self, result);
        else
            damaged += end - line > 1;
        json_decref(result);
    }
    return damaged;
}

static int append_here(const char *path, const char *text)
{
    int file = open(path, O_WRONLY | O_APPEND | O_CREAT, 0666);
    if (file < 0)
        return errno;
    int error = 0;
    for (size_t left = strlen(text); left && !error;) {
        ssize_t written = write(file, text, left);
        if (written < 0) {
            error = errno;
        } else {
            text += written;
            left -= written;
        }
    }
    if (!error && fsync(file) != 0)
        error = errno;
    if (close(file) != 0 && !error)
        error = errno;
    return error;
}

static int append(const journal *self, const char *text)
{
    int error = agree_on_code(is_first_rank() ? append_here(self->path, text) : 0);
    return error ? fail(EXIT_BAD_FILE, "cannot write %s: %s", self->path, strerror(error)) : 0;
}

static int read_journal(const journal *self, dwf_comm *comm, char **text, size_t *size)
{
    return read_text_file(comm, self->path, (size_t)MAX_MEBIBYTES << 20, text, size);
}

static int load(journal *self, const char *text, size_t size)
{
    if (size && strncmp(text, line_start, strlen(line_start)) != 0)
        return fail(EXIT_BAD_FILE, "%s exists, and is not a results file of " JOURNAL_PROGRAM,
                    self->path);
    int damaged = load_lines(self, text, size);
    if (damaged)
        notice("%s: ignoring %d incomplete line%s", self->path, damaged, damaged > 1 ? "s" : "");
    return append(self, size && text[size - 1] != '\n' ? "\n" : "");
}

int journal_open(journal *self, dwf_comm *comm, const char *path)
{
    *self = (journal){path, json_object()};
    if (!path)
        return EXIT_SUCCESS;
    char *text;
    size_t size;
    int error = read_journal(self, comm, &text, &size);
    if (error == EFBIG)
        return fail(EXIT_BAD_FILE, "%s: a results file has at most %d MiB", path, MAX_MEBIBYTES);
    if (error && error != ENOENT)
        return fail(EXIT_BAD_FILE, "cannot read %s: %s", path, strerror(error));
    int code = error ? append(self, "") : load(self, text, size);
    free(text);
    return code;
}

void journal_close(journal *self)
{
    json_decref(self->results);
}

json_t *journal_find(const journal *self, const json_t *setup)
{
    char *identity = result_identity(setup);
    json_t *result = json_object_get(self->results, identity);
    free(identity);
    return result;
}

int journal_add(journal *self, json_t *result)
{
    remember(self, result);
    if (!self->path)
        return EXIT_SUCCESS;
    char *json = json_dumps(result, JSON_COMPACT), *line = format_text("%s\n", json);
    int code = append(self, line);
    free(line);
    free(json);
    return code;
}

/* The file is read again, since another run in the same folder may have added to it. */
void journal_discard(const journal *self, dwf_comm *comm, const json_t *used)
{
    journal now = {self->path, json_object()};
    char *text;
    size_t size;
    if (read_journal(self, comm, &text, &size) == 0) {
        load_lines(&now, text, size);
        const char *identity;
        json_t *result;
        bool has_others = false;
        json_object_foreach(now.results, identity, result) has_others |=
            !json_object_get(used, identity);
        if (has_others)
            notice("%s stays, since it holds results of another run", self->path);
        else if (is_first_rank())
            unlink(self->path);
    }
    free(text);
    journal_close(&now);
}
