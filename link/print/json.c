#include "link/print/json.h"

void link_json_add_text(JsonBuilder *builder, const char *name, const char *text)
{
    json_builder_set_member_name(builder, name);
    if (text)
        json_builder_add_string_value(builder, text);
    else
        json_builder_add_null_value(builder);
}

void link_json_add_number(JsonBuilder *builder, const char *name, gint64 number)
{
    json_builder_add_int_value(json_builder_set_member_name(builder, name), number);
}

char *link_json_to_text(JsonBuilder *builder, gboolean pretty)
{
    g_autoptr(JsonNode) root = json_builder_get_root(builder);

    return json_to_string(root, pretty);
}
