/* Where a line of cleaned text begins and ends, though mail may have wrapped it or a web page
 * have joined it to the next. */
#pragma once

#include "link/health/scan.h"

/* Whether a kernel's "[ 12.345]" starts at @text. */
gboolean is_timestamp(const char *text);

/* The ends of the line at @cursor, at most a few hundred bytes away. */
const char *line_begin(const Cursor *cursor);
const char *line_end(const Cursor *cursor);

/* Whether the line has @pattern, as scan() takes it. */
gboolean line_has(const Cursor *cursor, const char *pattern);
