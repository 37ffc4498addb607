#include "core/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[DWF_MESSAGE_BYTES];

void dwf_set_message(const char *format, ...)
{
    char text[DWF_MESSAGE_BYTES] = "";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(message, text, sizeof text);
}

dwf_status dwf_check_zeros(const uint64_t *words, size_t count, const char *struct_name)
{
    for (size_t i = 0; i < count; i++)
        DWF_REQUIRE(words[i] == 0,
                    "the %s was not started from zeros, or uses a member from a later libdwf",
                    struct_name);
    return DWF_OK;
}

const char *dwf_error_message(void)
{
    return message;
}

const char *dwf_status_name(dwf_status status)
{
    switch (status) {
    case DWF_OK: return "ok";
    case DWF_ERROR_ARGUMENT: return "bad argument";
    case DWF_ERROR_MEMORY: return "out of memory";
    case DWF_ERROR_UNSUPPORTED: return "not supported";
    case DWF_ERROR_IO: return "input or output failed";
    case DWF_ERROR_FORMAT: return "bad file";
    case DWF_ERROR_COMM: return "communication failed";
    case DWF_LIMIT_REACHED: return "iteration limit reached";
    case DWF_STALLED: return "stalled";
    case DWF_NOT_FINITE: return "not finite";
    case DWF_STOPPED: return "stopped by the monitor";
    }
    return "unknown status";
}

const char *dwf_version(void)
{
    return DWF_VERSION;
}
