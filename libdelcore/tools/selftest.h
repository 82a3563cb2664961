/* The checks of `delcore selftest`. */
#pragma once

#include <delcore/delcore.h>

typedef struct {
    DelcoreDevice *device;
    const char *device_path;
    /* Where the test programs' images are; NULL for the built-in ones. */
    const char *firmware_folder;
    gint timeout_ms;
} Selftest;

/* What a check has measured. Zeroes are not shown. */
typedef struct {
    double megabytes_per_second;
    double frames_per_second, cpu_frames_per_second;
    gboolean bytes_agree; /* if there are frame rates */
} Throughput;

/* The driver, with the test programs. DELCORE_ERROR_FAILED is a wrong result. */
gboolean selftest_sum(const Selftest *test, guint n_cores, Throughput *throughput, GError **error);
gboolean selftest_cancel(const Selftest *test, guint n_cores, Throughput *throughput,
                         GError **error);
gboolean selftest_inversion(const Selftest *test, guint n_cores, Throughput *throughput,
                            GError **error);

/* Our kernels against the cpu back end. The name is NULL past the last. */
const char *selftest_get_operation_name(guint index);
gboolean selftest_operation(const Selftest *test, guint index, Throughput *throughput,
                            GError **error);
