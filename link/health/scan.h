/* Reading cleaned text, or a sysfs attribute, without regard to where its lines were broken. */
#pragma once

#include "link/health/pci.h"

#define WORD_SIZE 64

/* A place in the text. */
typedef struct {
    const char *start, *at;
} Cursor;

/* Moves @cursor past @pattern if the text there matches it. A space stands for optional white
 * space, and a line break may fall anywhere in a literal. The conversions:
 *   %u decimal, %x hexadecimal (guint64 *)   %f decimal fraction (gdouble *)
 *   %w letters, digits and "_.-" (char[WORD_SIZE])   %a (PciAddress *)   %b "+" or "-" (Bit *)
 *   %e the same with an exponent   %. any number of dots   %# any number of digits
 * A "~" in front makes the literals match in either case. */
gboolean scan(Cursor *cursor, const char *pattern, ...);

/* Returns the text up to @end, on one line, and moves past @end; NULL if that is not within
 * @limit bytes. */
char *scan_until(Cursor *cursor, const char *end, gsize limit);

/* Returns what is left of the line, or about @limit bytes of it, without moving. */
char *peek_line(const Cursor *cursor, gsize limit);
