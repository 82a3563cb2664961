/* Findings as text and as JSON. */
#pragma once

#include "link/health/finding.h"
#include "link/print/json.h"

const char *link_kind_name(DelcoreLinkKind kind);

/* The worst links come first; healthy ones get a line and their notes unless @verbose. */
void link_print_text(const Report *report, gboolean verbose);
void link_print_advice(const DelcoreLink *link);

void link_print_json(const Report *report);
void link_build_json(JsonBuilder *builder, const DelcoreLink *link);
