#include "progress.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

enum { LINE_SIZE = 512, USUAL_COLUMNS = 80 };

static const double terminal_interval = 0.1, log_interval = 10; /* seconds */

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

progress progress_start(double total)
{
    double now = seconds_now();
    return (progress){
        .total = total, .started = now, .last_shown = now, .on_terminal = isatty(STDERR_FILENO)};
}

static int write_estimate(char line[LINE_SIZE], double fraction, double elapsed)
{
    if (!(fraction > 1e-9))
        return snprintf(line, LINE_SIZE, "  0%%: ");
    long long left = (long long)(elapsed * (1 - fraction) / fraction + 0.5);
    return snprintf(line, LINE_SIZE, "%3d%%, %lld:%02lld:%02lld left: ", (int)(100 * fraction),
                    left / 3600, left / 60 % 60, left % 60);
}

/* A line that wrapped could not be drawn over. */
static void draw(progress *meter, const char *line)
{
    struct winsize window;
    bool known = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 1;
    meter->width_shown = (known ? window.ws_col : USUAL_COLUMNS) - 1;
    fprintf(stderr, "\r%-*.*s", meter->width_shown, meter->width_shown, line);
}

void progress_show(progress *meter, double part, bool is_milestone, const char *format, ...)
{
    double now = seconds_now(), interval = meter->on_terminal ? terminal_interval : log_interval;
    if (!is_first_rank() || (!is_milestone && now - meter->last_shown < interval))
        return;
    meter->last_shown = now;

    char line[LINE_SIZE];
    int used = write_estimate(line, (meter->done + part) / meter->total, now - meter->started);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + used, sizeof line - used, format, arguments);
    va_end(arguments);
    if (meter->on_terminal)
        draw(meter, line);
    else
        notice("%s", line);
}

void progress_clear(progress *meter)
{
    if (meter->width_shown)
        fprintf(stderr, "\r%*s\r", meter->width_shown, "");
    meter->width_shown = 0;
}
