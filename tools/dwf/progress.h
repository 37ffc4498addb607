/* Progress and time left, on stderr: one changing line on a terminal, and plain lines in a log. */
#ifndef TOOL_PROGRESS_H
#define TOOL_PROGRESS_H

#include "common/program.h"

typedef struct progress {
    double done, total; /* in any unit; the caller keeps them up to date */
    double started, last_shown;
    bool on_terminal;
    int width_shown;
} progress;

double seconds_now(void);

progress progress_start(double total);

/* Says that `part` of the next unit is done. A milestone is always shown, and anything else only
 * if nothing has been for a while. */
PRINTF_LIKE(4)
void progress_show(progress *meter, double part, bool is_milestone, const char *format, ...);

/* Comes before any other output. */
void progress_clear(progress *meter);

#endif
