#include "common/parse.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Returns the text after the integer, or NULL. */
static const char *take_int(const char *text, int min, int max, int *value)
{
    char *end;
    long long number = strtoll(text, &end, 10);
    if (end == text || number < min || number > max)
        return NULL;
    *value = (int)number;
    return end;
}

bool parse_int(const char *text, int min, int max, int *value)
{
    const char *end = take_int(text, min, max, value);
    return end && *end == '\0';
}

bool parse_uint64(const char *text, uint64_t *value)
{
    char *end;
    errno = 0;
    *value = strtoull(text, &end, 10);
    return end != text && *end == '\0' && errno == 0 && !strchr(text, '-');
}

bool parse_real(const char *text, double *value)
{
    char *end;
    *value = strtod(text, &end);
    return end != text && *end == '\0' && isfinite(*value);
}

bool parse_four(const char *text, int min, int max, int values[4])
{
    for (int mu = 0; mu < 3; mu++) {
        const char *end = take_int(text, min, max, &values[mu]);
        if (!end)
            return false;
        text = end + strspn(end, " \t");
        if (*text != '\0' && strchr("xX,.", *text))
            text++;
        else if (!isblank((unsigned char)*end))
            return false;
    }
    return parse_int(text, min, max, &values[3]);
}

bool parse_choice(const char *text, const char *const *names, int *index)
{
    for (int i = 0; names[i]; i++)
        if (strcasecmp(text, names[i]) == 0) {
            *index = i;
            return true;
        }
    return false;
}
