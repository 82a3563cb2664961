/* Settings that are lists of numbers. */
#pragma once

#include <gst/gst.h>

/* A live array that takes members of any type. With a type for them, GObject would meet <1, 0.5> or
 * a NaN with a line on the console, and carry on with the old list. */
GParamSpec *gst_delcore_param_spec_numbers(const char *name, const char *nick, const char *blurb);

/* Returns gdoubles, or fails with the member of the setting @name that is not a finite number. */
GArray *gst_delcore_numbers_read(const GValue *array, const char *name, GError **error);
