/* What the tests of files share. Every call is collective. */
#ifndef TESTS_IO_HARNESS_H
#define TESTS_IO_HARNESS_H

#include "io/sample.h"
#include "support/ranks.h"

/* A test with an empty directory of its own, which all ranks see. */
#define FILE_TEST(test) cmocka_unit_test_setup_teardown(test, make_scratch, remove_scratch)
int make_scratch(void **state);
int remove_scratch(void **state);

/* The path of a file in it. The last four stay valid. */
const char *scratch(const char *name);
int scratch_file_count(void);

/* Saves a file there, frees its bytes, and returns its path. */
const char *save(blob file, const char *name);
const char *save_sample(const sample *how, const field *links);
blob load(const char *path);

/* Extents that differ, and that each of the rank grids divides. */
extern const int test_dims[4];

/* Grid 0 is 2x1x1x2 on four ranks. The others split the remaining axes. */
int rank_grid_count(void);
dwf_gauge *make_gauge_on(const int dims[4], int rank_grid);
dwf_gauge *make_gauge(const field *links);

/* The largest difference in a real or imaginary part, on this rank, is within `tolerance`. */
void assert_links(const dwf_gauge *gauge, const field *links, double tolerance);

/* That status, with a message that contains `cause`. */
#define assert_refused(call, status, cause) check_status(call, status, cause, __FILE__, __LINE__)
#define assert_done(call) assert_refused(call, DWF_OK, "")
void check_status(dwf_status got, dwf_status wanted, const char *cause, const char *file, int line);

void assert_near(double got, double wanted, double tolerance);
void assert_spoilt(const dwf_gauge *gauge);

#endif
