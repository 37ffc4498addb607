/* The text in headers. Letter case and white space never matter, and nor does the locale. */
#ifndef DWF_IO_TEXT_H
#define DWF_IO_TEXT_H

#include <stdio.h>

#include "dwf/base.h"

/* Bytes that need not end in a NUL, and may hold some. */
typedef struct dwf_span {
    const char *begin, *end;
} dwf_span;

static inline bool dwf_span_empty(dwf_span span)
{
    return span.begin == span.end;
}

/* Without white space, or NULs, at either end. */
dwf_span dwf_span_trim(dwf_span span);

bool dwf_span_is(dwf_span span, const char *word);
bool dwf_span_equal(dwf_span a, dwf_span b);

/* Each takes the next item off `rest` and returns it trimmed. A line ends in LF, CRLF or CR. */
dwf_span dwf_next_line(dwf_span *rest);
dwf_span dwf_next_word(dwf_span *rest);

/* Takes lines off `rest` up to the next "key = value" with this key. Empty if there is none. */
dwf_span dwf_next_value(dwf_span *rest, const char *key);
dwf_span dwf_find_value(dwf_span lines, const char *key);

/* The text after the first <tag>, untrimmed; or the empty span at the end of `xml`. This is a
 * search and no parser, since real files hold malformed XML. */
dwf_span dwf_find_element(dwf_span xml, const char *tag);

/* Not negative, in base 10 or 16. Neither parser changes its outputs if it fails. */
bool dwf_parse_integer(dwf_span span, int base, int64_t *value);

/* As C or Fortran prints it. `resolution` is a unit in the last digit. */
bool dwf_parse_real(dwf_span span, double *value, double *resolution);

/* Copy as much as fits, trimmed and with control characters as spaces; or with XML's escapes
 * undone. */
void dwf_copy_line(char *text, size_t size, dwf_span span);
void dwf_copy_xml(char *text, size_t size, dwf_span span);

/* The start of a span, fit for a message. */
typedef struct dwf_excerpt {
    char text[48];
} dwf_excerpt;
dwf_excerpt dwf_excerpt_of(dwf_span span);

/* Puts question marks in place of what XML cannot hold unescaped. */
void dwf_blot_markup(char *text);

/* Writes <tag>text</tag>, escaped. Bytes that XML cannot hold become question marks. */
void dwf_print_element(FILE *stream, const char *tag, const char *text);

#endif
