/* The two ways to a report: pasted text and sysfs. */
#pragma once

#include "link/health/finding.h"

/* Of devices and ports in a paste, each listing counted. It bounds the memory. */
#define DIAGNOSE_MAX_RECORDS 100000

/* Returns NULL if nothing in @text is about a link, and a report with is_over_limit and no
 * findings if too much is. Time is linear in @length. */
Report *diagnose_text(const char *text, gsize length);

/* Returns the sysfs folder of @root: its "sys", or itself. NULL if it is neither. */
char *diagnose_find_sysfs(const char *root);

/* Only reads, and leaves suspended devices asleep. */
Report *diagnose_sysfs(const char *sysfs);

/* The last step of both: judges each link beside its neighbours and the links above it. */
void diagnose_together(Report *report, gboolean is_paste);

/* The next link towards the processor, or NULL. */
Finding *report_link_above(const Report *report, const Finding *finding);

/* Adds names to the descriptions that have only IDs. Too slow for every sample of a monitor. */
void diagnose_name_devices(Report *report);
