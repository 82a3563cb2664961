/* For a program that changes GStreamer's log functions. GStreamer leaks its old list of them on
 * purpose, as other threads may be reading it. The first list is gst_init's, so leaks are ignored
 * from the program's start until it calls test_ignore_leaks(FALSE). */
#pragma once

#include <glib.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

static inline void test_ignore_leaks(G_GNUC_UNUSED gboolean ignores)
{
#ifdef __SANITIZE_ADDRESS__
    (ignores ? __lsan_disable : __lsan_enable)();
#endif
}

__attribute__((constructor)) static void ignore_gst_init(void)
{
    test_ignore_leaks(TRUE);
}
