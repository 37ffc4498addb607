/* Reporting failures. */
#ifndef DWF_CORE_STATUS_H
#define DWF_CORE_STATUS_H

#include "dwf/base.h"

enum { DWF_MESSAGE_BYTES = 512 };

/* Sets this thread's message. Its arguments may include the current message. */
void dwf_set_message(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Sets the message and yields the status; a macro, so that analysers see which status. */
#define DWF_FAIL(status, ...) (dwf_set_message(__VA_ARGS__), (status))

/* Returns from the calling function if `call` fails. */
#define DWF_TRY(call)                                                                              \
    do {                                                                                           \
        const dwf_status tried = (call);                                                           \
        if (tried != DWF_OK)                                                                       \
            return tried;                                                                          \
    } while (0)

/* Returns DWF_ERROR_ARGUMENT, with that message, unless `condition` holds. */
#define DWF_REQUIRE(condition, ...)                                                                \
    do {                                                                                           \
        if (!(condition))                                                                          \
            return DWF_FAIL(DWF_ERROR_ARGUMENT, __VA_ARGS__);                                      \
    } while (0)

/* Refuses an input struct whose reserved words are not zero. */
dwf_status dwf_check_zeros(const uint64_t *words, size_t count, const char *struct_name);
#define dwf_check_reserved(reserved, struct_name)                                                  \
    dwf_check_zeros(reserved, sizeof(reserved) / sizeof *(reserved), struct_name)

#endif
