/* The two ways to a report: pasted text and sysfs. */
#pragma once

#include "link/health/finding.h"

/* Returns NULL if nothing in @text is in a known format. Time is linear in @length. */
Report *diagnose_text(const char *text, gsize length);

/* Returns the sysfs folder of @root: its "sys", or itself. NULL if it is neither. */
char *diagnose_find_sysfs(const char *root);

/* Only reads, and leaves suspended devices asleep. */
Report *diagnose_sysfs(const char *sysfs);
