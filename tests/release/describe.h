/* The plugin's interface as text. */
#pragma once

#include <glib.h>

/* A line for each element, pad template, property and signal: its name, then KIND=VALUE for each
 * fact about it, with tabs between. */
char *describe_plugin(void);
