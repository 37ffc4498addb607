#include "case_file.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/program.h"
#include "text_file.h"

enum { MAX_MEBIBYTES = 4, MAX_ENTRIES = 4096 };

#define SPACES " \t\v\f"
#define SEPARATORS SPACES ",;"

static const char byte_order_mark[] = "\xEF\xBB\xBF";
static const char no_break_space[] = "\xC2\xA0";

/* An editor shows these as nothing, or as a space. */
static void blank_out(char *text, const char *invisible)
{
    while ((text = strstr(text, invisible)))
        memset(text, ' ', strlen(invisible));
}

static char *trim(char *text)
{
    text += strspn(text, SPACES);
    char *end = text + strlen(text);
    while (end > text && strchr(SPACES, end[-1]))
        *--end = '\0';
    if (end - text >= 2 && strchr("\"'", *text) && end[-1] == *text) {
        end[-1] = '\0';
        text++;
    }
    return text;
}

static case_entry split_line(char *line, int line_number)
{
    bool is_key = strchr(line, '=') != NULL;
    char *values = line + strcspn(line, is_key ? "=" : SEPARATORS);
    if (*values)
        *values++ = '\0';
    return (case_entry){trim(line), trim(values), line_number, is_key};
}

/* Cuts off the first line, which may end in LF, CRLF or CR, and returns the rest. */
static char *cut_line(char *text)
{
    char *end = text + strcspn(text, "\r\n");
    char *rest = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
    *end = '\0';
    return rest;
}

int case_file_parse(case_file *file, const char *name, const char *text)
{
    *file =
        (case_file){name, format_text("%s", text), allocate(MAX_ENTRIES, sizeof(case_entry)), 0};
    blank_out(file->text, byte_order_mark);
    blank_out(file->text, no_break_space);
    char *rest = file->text;
    for (int line_number = 1; *rest; line_number++) {
        char *line = rest;
        rest = cut_line(line);
        line[strcspn(line, "#")] = '\0';
        line = trim(line);
        if (!*line)
            continue;
        if (file->count == MAX_ENTRIES)
            return fail(EXIT_BAD_FILE, "%s: more than %d keys and lines", name, MAX_ENTRIES);
        file->entries[file->count++] = split_line(line, line_number);
    }
    return EXIT_SUCCESS;
}

int case_file_read(case_file *file, dwf_comm *comm, const char *path)
{
    char *text;
    size_t size;
    *file = (case_file){0};
    int error = read_text_file(comm, path, (size_t)MAX_MEBIBYTES << 20, &text, &size);
    if (error == EFBIG)
        return fail(EXIT_BAD_FILE, "%s: a case file has at most %d MiB", path, MAX_MEBIBYTES);
    if (error)
        return fail(EXIT_BAD_FILE, "%s: %s", path, strerror(error));
    int code = strlen(text) == size
                   ? case_file_parse(file, path, text)
                   : fail(EXIT_BAD_FILE, "%s is binary or UTF-16: a case file is UTF-8 text", path);
    free(text);
    return code;
}

void case_file_free(case_file *file)
{
    free(file->text);
    free(file->entries);
}

const case_entry *case_file_key(const case_file *file, const char *name, const case_entry *previous)
{
    const case_entry *end = file->entries + file->count;
    for (const case_entry *entry = previous ? previous + 1 : file->entries; entry < end; entry++)
        if (entry->is_key && strcasecmp(entry->name, name) == 0)
            return entry;
    return NULL;
}

bool case_entry_numbers(const case_entry *entry, int count, double *numbers)
{
    const char *text = entry->values;
    for (int i = 0; i < count; i++) {
        char *end;
        text += strspn(text, SEPARATORS);
        numbers[i] = strtod(text, &end);
        if (end == text || !isfinite(numbers[i]) || (*end && !strchr(SEPARATORS, *end)))
            return false;
        text = end;
    }
    return text[strspn(text, SEPARATORS)] == '\0';
}
