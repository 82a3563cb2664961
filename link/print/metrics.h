/* Links in Prometheus's text format. */
#pragma once

#include <delcore/link-monitor.h>

/* @now is wall-clock time in microseconds. */
char *link_metrics(const DelcoreLinkMonitor *monitor, gint64 now);
