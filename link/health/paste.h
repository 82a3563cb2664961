/* Pasted text: cleaning it, and the rules by which each format is read. */
#pragma once

#include "link/health/scan.h"

/* Returns UTF-8 without quoting, markup, colours or a diff's old lines, in which exactly one space
 * or newline parts the words. */
char *paste_clean(const char *bytes, gsize length);

/* Tried wherever a word starts with @keyword (a pattern without conversions), with the cursor
 * after it; an empty keyword is tried on words that start with a hexadecimal digit. Returns
 * whether the text was its own. A NULL keyword ends a table. */
typedef struct {
    const char *keyword;
    gboolean (*read)(gpointer reader, Cursor *cursor, int argument);
    int argument;
} Rule;

/* One family of formats. */
typedef struct {
    const Rule *rules;
    gpointer (*start)(void);
    /* Adds the findings and frees @reader. Returns whether any of the text was in its formats. */
    gboolean (*finish)(gpointer reader, Report *report);
} Format;

extern const Format lspci_format, infiniband_format, log_format;
