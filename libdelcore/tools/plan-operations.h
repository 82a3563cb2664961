/* The operations that `delcore plan` knows, and their settings as words. */
#pragma once

#include <delcore/video.h>

/* @settings are NAME=VALUE, ended by NULL. If @output's width is 0, its size is filled in. */
DelcoreOp *plan_operation_new(const char *name, const DelcoreVideoInfo *input,
                              DelcoreVideoInfo *output, const char *const *settings,
                              GError **error);

/* For --help. Free with g_free. */
char *plan_operations_describe(void);
