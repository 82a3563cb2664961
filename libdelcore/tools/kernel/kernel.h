/* delcore kernel: writing, building and checking a kernel of one's own. */
#pragma once

#include "libdelcore/tools/command.h"

#include <delcore/error.h>

#define KERNEL_EXTENSION ".dck"
/* The example, the header and the DSP's runtime are in the command, so they always match it. */
#define KERNEL_RESOURCES "/delcore"
#define KERNEL_NO_DSP_CODE "It has no code for the DSP itself, since "

enum {
    KERNEL_STATUS_OK,
    KERNEL_STATUS_FAILED,
    KERNEL_STATUS_USAGE,
};

/* Sets an error and is FALSE. */
#define KERNEL_FAIL(error, ...)                                                                    \
    (g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_FAILED, __VA_ARGS__), FALSE)

int kernel_main(int argc, char **argv);
int kernel_build_main(int argc, char **argv);
int kernel_check_main(int argc, char **argv);

/* Returns the one argument, called @operand in the help; or NULL, having said why. */
char *kernel_parse_options(const char *operand, const char *summary, const GOptionEntry *options,
                           int argc, char **argv);
