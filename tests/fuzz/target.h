#ifndef TESTS_FUZZ_TARGET_H
#define TESTS_FUZZ_TARGET_H

#include <stddef.h>
#include <stdint.h>

/* What follows this in an input becomes the .info file beside it. */
#define INFO_MARK "\n#info\n"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
