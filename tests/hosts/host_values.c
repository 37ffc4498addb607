#include "hosts/host_values.h"

#include <stdlib.h>
#include <string.h>

#include "common/fields.h"
#include "common/fixture.h"

const int host_dims[4] = {6, 4, 8, 12};

ref_field host_links(uint64_t seed)
{
    const ref_field links = ref_links(host_dims, seed, 0.4);
    for (int64_t site = 0; site < links.sites; site++)
        for (int i = 0; i < REF_LINK; i++)
            if (ref_coord(host_dims, site, 3) == host_dims[3] - 1)
                ref_at(links, site, 3)[i] *= -1;
    return links;
}

static void read_line(const char *file, const char *name, double values[FINGERPRINT_SIZE])
{
    char path[4096], line[512];
    snprintf(path, sizeof path, "%s/%s", HOST_VALUES_DIR, file);
    FILE *stream = fopen(path, "r");
    assert_that(stream != NULL);
    const size_t length = strlen(name);
    bool found = false;
    while (!found && fgets(line, sizeof line, stream))
        found = strncmp(line, name, length) == 0 && line[length] == ' ';
    fclose(stream);
    assert_that(found);
    char *next = line + length;
    for (int i = 0; i < FINGERPRINT_SIZE; i++)
        values[i] = strtod(next, &next);
}

void check_named_line(const char *file, ref_field field, double tolerance, const char *name)
{
    note(ON_CASE, "%s of %s", name, file);

    double expected[FINGERPRINT_SIZE], found[FINGERPRINT_SIZE] = {0};
    read_line(file, name, expected);
    for (int64_t site = 0; site < field.sites; site++)
        for (int s = 0; s < field.slices; s++)
            for (int i = 0; i < REF_SPINOR; i++) {
                const double complex value = ref_at(field, site, s)[i];
                fixture_fingerprint_add(found, site, field.slices, s, i / 3, i % 3, creal(value),
                                        cimag(value));
            }
    assert_at_most(fingerprint_distance(found, expected), tolerance);
}
