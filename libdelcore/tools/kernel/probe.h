/* Calls a kernel on single tiles with marked memory all round, to see what it touches. */
#pragma once

#include "libdelcore/ops/user-kernel.h"

/* A tile of @width x @height in the middle of a picture of @format, or else all of it. */
gboolean kernel_probe(const KernelCode *code, const DelcoreUserKernelSettings *settings,
                      DelcoreFormat format, gint32 width, gint32 height, gboolean is_whole,
                      GError **error);
