#include "table.h"

#include <stdlib.h>
#include <string.h>

#include "common/program.h"

enum { LINE_WIDTH = 100 };

static char *cell_text(const json_t *value, const table_column *column)
{
    if (!value)
        return format_text("-");
    if (json_is_string(value))
        return format_text("%s", json_string_value(value));
    if (json_is_boolean(value))
        return format_text("%s", json_is_true(value) ? "yes" : "no");
    if (column->scale == 0)
        return format_text(json_is_integer(value) ? "%.0f" : "%.4g", json_number_value(value));
    return format_text("%.*f", column->decimals, column->scale * json_number_value(value));
}

static const json_t *cell(const json_t *rows, size_t row, const table_column *column)
{
    return json_object_get(json_array_get(rows, row), column->key);
}

static const json_t *first_value(const json_t *rows, const table_column *column)
{
    for (size_t row = 0; row < json_array_size(rows); row++)
        if (cell(rows, row, column))
            return cell(rows, row, column);
    return NULL;
}

static int column_width(const json_t *rows, const table_column *column)
{
    size_t width = strlen(column->title);
    for (size_t row = 0; row < json_array_size(rows); row++) {
        char *text = cell_text(cell(rows, row, column), column);
        width = strlen(text) > width ? strlen(text) : width;
        free(text);
    }
    return (int)width;
}

void print_table(const json_t *rows, const table_column *columns)
{
    int widths[MAX_COLUMNS] = {0};
    print("\n");
    for (int i = 0; columns[i].key; i++)
        if (first_value(rows, &columns[i])) {
            widths[i] = 2 + column_width(rows, &columns[i]);
            print("%*s", widths[i], columns[i].title);
        }
    print("\n");
    for (size_t row = 0; row < json_array_size(rows); row++) {
        for (int i = 0; columns[i].key; i++) {
            char *text = cell_text(cell(rows, row, &columns[i]), &columns[i]);
            if (widths[i])
                print("%*s", widths[i], text);
            free(text);
        }
        print("\n");
    }
}

static bool varies(const json_t *rows, const table_column *column)
{
    const json_t *first = first_value(rows, column);
    for (size_t row = 0; row < json_array_size(rows); row++)
        if (cell(rows, row, column) && !json_equal(cell(rows, row, column), first))
            return true;
    return false;
}

int print_constants(const json_t *rows, const table_column *columns, table_column *varying)
{
    int count = 0;
    size_t used = 0;
    for (const table_column *column = columns; column->key; column++) {
        const json_t *value = first_value(rows, column);
        if (varies(rows, column)) {
            varying[count++] = *column;
        } else if (value && !json_is_false(value)) {
            char *text = cell_text(value, column);
            const size_t length = strlen(column->title) + strlen(text) + 3;
            const bool wraps = used > 0 && used + length > LINE_WIDTH;
            print("%s%s %s", wraps ? ",\n" : used ? ", " : "", column->title, text);
            used = wraps ? length : used + length;
            free(text);
        }
    }
    print("%s", used ? "\n" : "");
    return count;
}
