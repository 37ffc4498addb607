/* A whole gauge field in plain arrays, which shares no code with the library. */
#ifndef TESTS_IO_FIELD_H
#define TESTS_IO_FIELD_H

#include <complex.h>
#include <stdint.h>

typedef double complex matrix[3][3];

typedef struct field {
    int dims[4];
    int sites;
    matrix (*links)[4]; /* [site][mu], x fastest */
} field;

/* SU(3) links. A roughness of 0 gives unit links, 0.5 a plaquette near 0.3, and 100 one near 0. */
field field_random(const int dims[4], double roughness, uint64_t seed);
void field_free(field *links);

int field_site(const field *links, const int x[4]);
int field_coord(const field *links, int site, int mu);
int field_neighbour(const field *links, int site, int mu, int step);

/* Multiplies the U_mu of one slice. */
void field_scale_slice(field *links, int mu, int slice, double factor);

double field_plaquette(const field *links);
double field_link_trace(const field *links);

#endif
