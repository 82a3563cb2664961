/* How the emulator says what went wrong. */
#pragma once

#include <glib.h>

/* Keeps the reason for delcore_driver_get_message() on this thread, and returns -@code. */
int delcore_refuse(int code, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* The same for a system call that has just failed. */
int delcore_refuse_errno(const char *action);

/* The stand-in for the kernel's log: debug messages until delcore_driver_enable_log(). */
void delcore_log(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Counts something that harms only a board, and prints it if @strict. */
void delcore_report_hazard(gboolean strict, const char *what);
