/* The safety net under the readers: lines that speak of a link's failure, and that no rule took. */
#pragma once

#include "link/health/paste.h"

/* The parts of a cleaned text that some rule has read. */
typedef struct Understood Understood;

Understood *understood_new(const char *text);
void understood_free(Understood *understood);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Understood, understood_free)

void understood_mark(Understood *understood, const char *from, const char *to);

/* Whether the line at @cursor has a word for a failure. */
gboolean line_tells_of_failure(const Cursor *cursor);

/* Adds a finding that quotes them, for each kind of link that has such lines. */
void unread_report(const Understood *understood, Report *report);
