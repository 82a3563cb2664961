/* Pasted text: cleaning it, and reading it without regard to where its lines were broken. */
#pragma once

#include "link/health/pci.h"

#define WORD_SIZE 64

/* A place in cleaned text. */
typedef struct {
    const char *start, *at;
} Cursor;

/* Returns UTF-8 without quoting, markup, colours or a diff's old lines, in which exactly one space
 * or newline parts the words. */
char *paste_clean(const char *bytes, gsize length);

/* Moves @cursor past @pattern if the text there matches it. A space stands for optional white
 * space, and a line break may fall anywhere in a literal. The conversions:
 *   %u decimal, %x hexadecimal (guint64 *)   %f decimal fraction (gdouble *)
 *   %w letters, digits and "_.-" (char[WORD_SIZE])   %a (PciAddress *)   %b "+" or "-" (Bit *)
 *   %. any number of dots */
gboolean scan(Cursor *cursor, const char *pattern, ...);

/* Returns the text up to @end, on one line, and moves past @end; NULL if that is not within
 * @limit bytes. */
char *scan_until(Cursor *cursor, const char *end, gsize limit);

/* Returns what is left of the line, or about @limit bytes of it, without moving. */
char *peek_line(const Cursor *cursor, gsize limit);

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
