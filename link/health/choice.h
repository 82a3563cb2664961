/* The links that the user names, and the rates that the user expects of them. */
#pragma once

#include "link/health/finding.h"

/* Splits a comma-separated list, which may be NULL, into patterns. */
char **choice_split(const char *links);
gboolean choice_matches(const char *pattern, const Finding *finding);

/* Sets is_chosen on what @patterns name, or on everything without any, and on the links above. */
void choice_mark(const Report *report, char *const *patterns);

/* Stands for a pattern that matches nothing. */
Finding *choice_missing(const char *pattern);

/* By DelcoreLinkKind; 0 is no expectation. A speed is a PCIe speed code or a LaneSpeed. */
typedef struct {
    guint widths[2], speeds[2];
} Expectation;

/* Reads "x8,16GT/s" or "4X,NDR". Returns NULL, or the item that is neither width nor speed. */
char *choice_parse_expectation(const char *text, Expectation *expectation);

/* Leaves only the chosen links in @report, judged against @expectation. */
void choice_apply(Report *report, char *const *patterns, const Expectation *expectation);
