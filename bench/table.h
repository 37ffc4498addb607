/* Aligned tables of an array of JSON objects, on the first rank's stdout. */
#ifndef BENCH_TABLE_H
#define BENCH_TABLE_H

#include <jansson.h>

/* A list of columns ends with one that has no key. */
typedef struct table_column {
    const char *key, *title;
    double scale; /* of a number that is printed to `decimals` places; 0 prints it as it is */
    int decimals;
} table_column;

enum { MAX_COLUMNS = 48 };

/* Leaves out the columns that no row has. */
void print_table(const json_t *rows, const table_column *columns);

/* Prints as one paragraph those columns that have the same value in all rows that have one, and
 * copies the others to `varying`. Returns their number. */
int print_constants(const json_t *rows, const table_column *columns, table_column *varying);

#endif
