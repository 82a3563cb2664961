#include "libdelcore/driver/log.h"

#include "libdelcore/debug.h"
#include "libdelcore/driver/driver.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>

static _Thread_local char message[512];
static atomic_bool log_enabled;
static atomic_uint n_hazards;

int delcore_refuse(int code, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_vsnprintf(message, sizeof message, format, args);
    va_end(args);
    return -code;
}

int delcore_refuse_errno(const char *action)
{
    int code = errno;

    return delcore_refuse(code, "cannot %s: %s", action, g_strerror(code));
}

const char *delcore_driver_get_message(void)
{
    return message;
}

void delcore_driver_enable_log(void)
{
    log_enabled = TRUE;
}

void delcore_log(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *line = g_strdup_vprintf(format, args);
    va_end(args);
    if (log_enabled)
        fprintf(stderr, "delcore30m: %s\n", line);
    else
        delcore_debug("emulator", "%s", line);
}

void delcore_report_hazard(gboolean strict, const char *what)
{
    n_hazards++;
    if (strict)
        fprintf(stderr, "delcore30m: strict: %s\n", what);
}

guint delcore_driver_get_n_hazards(void)
{
    return n_hazards;
}
