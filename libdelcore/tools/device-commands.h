/* The subcommands that deal with the DSP, and the options that they share. */
#pragma once

#include "libdelcore/tools/command.h"

#include <delcore/device.h>

int emulate_main(int argc, char **argv);
int info_main(int argc, char **argv);
int plan_main(int argc, char **argv);
int selftest_main(int argc, char **argv);

enum {
    DEVICE_STATUS_OK,
    DEVICE_STATUS_FAILED,
    DEVICE_STATUS_USAGE,
};

typedef struct {
    /* Never AUTO. */
    DelcoreBackend backend;
    char *path;
    gboolean json;
} DeviceOptions;

/* Reads the value of --format, which may be NULL. Says why it fails. */
gboolean device_format_parse(const char *format, gboolean *json);
/* Reads --backend, --device, --format and @extra, which may be NULL. Says why it fails. */
gboolean device_options_parse(DeviceOptions *options, const char *summary,
                              const GOptionEntry *extra, int argc, char **argv);
void device_options_clear(DeviceOptions *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DeviceOptions, device_options_clear)
