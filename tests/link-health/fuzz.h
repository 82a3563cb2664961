/* What the fuzzers run, and the ordinary tests repeat. Each aborts on a malformed report. */
#pragma once

#include <glib.h>

void fuzz_text(const guint8 *data, gsize size);

/* The first byte sets the size of a config space; the rest is one function a bus. */
void fuzz_config(const guint8 *data, gsize size);
