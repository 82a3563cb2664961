/* What the JSON printers share. */
#pragma once

#include <json-glib/json-glib.h>

/* Members of an object. @text is UTF-8, or NULL for null. */
void link_json_add_text(JsonBuilder *builder, const char *name, const char *text);
void link_json_add_number(JsonBuilder *builder, const char *name, gint64 number);

char *link_json_to_text(JsonBuilder *builder, gboolean pretty);
