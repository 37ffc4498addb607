#include "io/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    char character;
    const char *entity;
} escapes[] = {{'&', "&amp;"},  {'<', "&lt;"},    {'>', "&gt;"},
               {'"', "&quot;"}, {'\'', "&apos;"}, {'\r', "&#13;"}};
enum { ESCAPES = sizeof escapes / sizeof escapes[0] };

static bool is_space(char c)
{
    return c == ' ' || c == '\0' || (c >= '\t' && c <= '\r');
}

static char lower(char c)
{
    return c >= 'A' && c <= 'Z' ? (char)(c - 'A' + 'a') : c;
}

/* Takes `word` off the start of `span`, if it is there. */
static bool take(dwf_span *span, const char *word)
{
    const char *at = span->begin;
    for (; *word; word++, at++)
        if (at == span->end || lower(*at) != lower(*word))
            return false;
    span->begin = at;
    return true;
}

/* The first `c` in the span, or its end. */
static const char *find(dwf_span span, char c)
{
    while (span.begin < span.end && *span.begin != c)
        span.begin++;
    return span.begin;
}

dwf_span dwf_span_trim(dwf_span span)
{
    while (span.begin < span.end && is_space(*span.begin))
        span.begin++;
    while (span.begin < span.end && is_space(span.end[-1]))
        span.end--;
    return span;
}

bool dwf_span_equal(dwf_span a, dwf_span b)
{
    while (a.begin < a.end && b.begin < b.end && lower(*a.begin) == lower(*b.begin))
        a.begin++, b.begin++;
    return dwf_span_empty(a) && dwf_span_empty(b);
}

bool dwf_span_is(dwf_span span, const char *word)
{
    return dwf_span_equal(dwf_span_trim(span), (dwf_span){word, word + strlen(word)});
}

dwf_span dwf_next_line(dwf_span *rest)
{
    dwf_span line = {rest->begin, rest->begin};
    while (line.end < rest->end && *line.end != '\n' && *line.end != '\r')
        line.end++;
    rest->begin = line.end;
    take(rest, "\r");
    take(rest, "\n");
    return dwf_span_trim(line);
}

dwf_span dwf_next_word(dwf_span *rest)
{
    *rest = dwf_span_trim(*rest);
    const char *begin = rest->begin;
    while (rest->begin < rest->end && !is_space(*rest->begin))
        rest->begin++;
    return (dwf_span){begin, rest->begin};
}

dwf_span dwf_next_value(dwf_span *rest, const char *key)
{
    while (!dwf_span_empty(*rest)) {
        const dwf_span line = dwf_next_line(rest);
        dwf_span value = {find(line, '='), line.end};
        if (dwf_span_is((dwf_span){line.begin, value.begin}, key) && take(&value, "=") &&
            !dwf_span_empty(value))
            return dwf_span_trim(value);
    }
    return *rest;
}

dwf_span dwf_find_value(dwf_span lines, const char *key)
{
    return dwf_next_value(&lines, key);
}

dwf_span dwf_find_element(dwf_span xml, const char *tag)
{
    for (xml.begin = find(xml, '<'); take(&xml, "<"); xml.begin = find(xml, '<')) {
        if (!take(&xml, tag) || dwf_span_empty(xml) || (*xml.begin != '>' && !is_space(*xml.begin)))
            continue;
        xml.begin = find(xml, '>');
        const bool closes_itself = xml.begin[-1] == '/';
        take(&xml, ">");
        return (dwf_span){xml.begin, closes_itself ? xml.begin : find(xml, '<')};
    }
    return xml;
}

/* Takes one digit off the span; -1 if none comes next. */
static int take_digit(dwf_span *span, int base)
{
    static const char digits[] = "0123456789abcdef";
    const char *digit = dwf_span_empty(*span) ? NULL : memchr(digits, lower(*span->begin), base);
    if (!digit)
        return -1;
    span->begin++;
    return (int)(digit - digits);
}

static int take_sign(dwf_span *span)
{
    return take(span, "-") ? -1 : take(span, "+") ? 1 : 0;
}

bool dwf_parse_integer(dwf_span span, int base, int64_t *value)
{
    span = dwf_span_trim(span);
    take(&span, base == 16 ? "0x" : "+");
    int64_t number = 0;
    do {
        const int digit = take_digit(&span, base);
        if (digit < 0 || number > (INT64_MAX - digit) / base)
            return false;
        number = number * base + digit;
    } while (!dwf_span_empty(span));
    *value = number;
    return true;
}

/* Fortran may write D for E, and leaves the letter out before three digits. */
static bool parse_exponent(dwf_span span, int *exponent)
{
    *exponent = 0;
    if (dwf_span_empty(span))
        return true;
    const bool has_letter = take(&span, "e") || take(&span, "d");
    const int sign = take_sign(&span);
    int64_t size;
    if ((!has_letter && !sign) || !dwf_parse_integer(span, 10, &size) || size > 999)
        return false;
    *exponent = (int)(sign < 0 ? -size : size);
    return true;
}

bool dwf_parse_real(dwf_span span, double *value, double *resolution)
{
    /* strtod gets the digits without the point, which is the locale's to choose. */
    enum { MAX_DIGITS = 80 };
    char plain[MAX_DIGITS + 16];
    span = dwf_span_trim(span);
    const int sign = take_sign(&span);
    int count = 0, point = -1, exponent;
    while (count < MAX_DIGITS) {
        if (point < 0 && take(&span, "."))
            point = count;
        const int digit = take_digit(&span, 10);
        if (digit < 0)
            break;
        plain[count++] = (char)('0' + digit);
    }
    if (count == 0 || !parse_exponent(span, &exponent))
        return false;
    exponent -= point < 0 ? 0 : count - point;
    snprintf(plain + count, sizeof plain - count, "e%d", exponent);
    const double size = strtod(plain, NULL);
    if (!isfinite(size))
        return false;
    *value = copysign(size, sign);
    *resolution = pow(10, exponent);
    return true;
}

void dwf_copy_line(char *text, size_t size, dwf_span span)
{
    span = dwf_span_trim(span);
    /* Cut between UTF-8 characters. */
    if ((size_t)(span.end - span.begin) >= size)
        for (span.end = span.begin + size - 1; span.end > span.begin && (*span.end & 0xc0) == 0x80;)
            span.end--;
    for (; span.begin < span.end; span.begin++)
        *text++ = (unsigned char)*span.begin < ' ' || *span.begin == 0x7f ? ' ' : *span.begin;
    *text = '\0';
}

void dwf_copy_xml(char *text, size_t size, dwf_span span)
{
    for (; size > 1 && !dwf_span_empty(span); size--) {
        int i = 0;
        while (i < ESCAPES && !take(&span, escapes[i].entity))
            i++;
        *text++ = i < ESCAPES ? escapes[i].character : *span.begin++;
    }
    *text = '\0';
}

dwf_excerpt dwf_excerpt_of(dwf_span span)
{
    dwf_excerpt excerpt;
    dwf_copy_line(excerpt.text, sizeof excerpt.text, span);
    return excerpt;
}

/* The bytes of the UTF-8 character at `text`, or 0 if it is none that XML allows. */
static int xml_character_bytes(const unsigned char *text)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    if (text[0] < 0x80)
        return text[0] >= ' ' || text[0] == '\t' || text[0] == '\n';
    if (text[0] < 0xc0 || text[0] > 0xf4)
        return 0;
    const int bytes = text[0] < 0xe0 ? 2 : text[0] < 0xf0 ? 3 : 4;
    uint32_t code = text[0] & (0x7fu >> bytes);
    for (int i = 1; i < bytes; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3fu);
    }
    const bool is_excluded = (code >= 0xd800 && code <= 0xdfff) || code == 0xfffe || code == 0xffff;
    return code < least[bytes] || code > 0x10ffff || is_excluded ? 0 : bytes;
}

void dwf_blot_markup(char *text)
{
    while (*text) {
        const int bytes = strchr("<>&", *text) ? 0 : xml_character_bytes((unsigned char *)text);
        if (bytes == 0)
            *text++ = '?';
        text += bytes;
    }
}

void dwf_print_element(FILE *stream, const char *tag, const char *text)
{
    fprintf(stream, "<%s>", tag);
    while (*text) {
        int i = 0;
        while (i < ESCAPES && escapes[i].character != *text)
            i++;
        const int bytes = xml_character_bytes((const unsigned char *)text);
        if (i < ESCAPES)
            fputs(escapes[i].entity, stream);
        else if (bytes == 0)
            fputc('?', stream);
        else
            fwrite(text, 1, bytes, stream);
        text += bytes ? bytes : 1;
    }
    fprintf(stream, "</%s>", tag);
}
