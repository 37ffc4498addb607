#include "record.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "text_file.h"

json_t *new_record(const char *program)
{
    return json_pack("{ss ss}", "program", program, "version", dwf_version());
}

json_t *record_number(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *record_numbers(const double *values, int count)
{
    if (!values)
        return json_null();
    json_t *array = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(array, record_number(values[i]));
    return array;
}

json_t *record_four(const int values[4])
{
    return json_pack("[iiii]", values[0], values[1], values[2], values[3]);
}

json_t *record_seed(uint64_t seed)
{
    return json_sprintf("%" PRIu64, seed);
}

json_t *record_text(const char *text)
{
    json_t *string = json_string(text);
    if (!string) {
        char *mended = printable(text);
        string = json_string(mended);
        free(mended);
    }
    return string;
}

void record_extend(json_t *record, json_t *more)
{
    json_object_update(record, more);
    json_decref(more);
}

void print_record(const json_t *record)
{
    char *text = json_dumps(record, JSON_INDENT(2));
    print("%s\n", text);
    free(text);
}

option_spec json_option(bool *target)
{
    return (option_spec){"json", OPTION_FLAG, target, .help = "print one JSON object to stdout"};
}
