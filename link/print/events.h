/* A monitor's events, as text or as one JSON object a line. */
#pragma once

#include <delcore/link-monitor.h>

void link_print_events(const GPtrArray *events, gboolean as_json);
