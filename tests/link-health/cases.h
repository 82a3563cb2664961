/* Comparing reports with what is expected, in one line of text. */
#pragma once

#include <delcore/link.h>

/* "NAME VERDICT REASON WIDTH SPEED" for each of @links, joined by "; "; "none" without any. */
char *summarise(const GPtrArray *links);

/* Whether one of @lines contains @text. */
gboolean mentions(char *const *lines, const char *text);
