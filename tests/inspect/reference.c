/* Prints docs/elements.md. Values are written here, since GStreamer's way differs by version. */
#include "tests/inspect/listing.h"

#include <stdio.h>
#include <string.h>

static const char introduction[] =
    "# Elements\n\n"
    "`./run reference` generates this page from the plugin. [Recipes](recipes.md) shows the "
    "elements at work.\n\n"
    "**Changes** is the last state in which a property may be set; a controller can also move "
    "one that says *controlled*.\nA list is written `\"<1.0,2.0>\"`. Video pads also take their "
    "formats under `memory:DMABuf`. All elements have rank none.\n"
    "`gst-inspect-1.0` also shows what they inherit from GStreamer, such as `qos` and a "
    "compositor pad's `zorder`.\n\n";

static void print_cell(const char *text)
{
    for (; *text; text++)
        printf(strchr("|<*", *text) ? "\\%c" : "%c", *text);
}

static void print_number(const GValue *value)
{
    g_auto(GValue) converted = G_VALUE_INIT;

    g_value_transform(value, g_value_init(&converted, G_TYPE_DOUBLE));
    printf("%.15g", g_value_get_double(&converted));
}

static void print_range(gdouble low, gdouble high)
{
    if (low <= G_MININT && high >= G_MAXINT)
        printf("any");
    else if (high >= G_MAXINT)
        printf("%.15g or more", low);
    else
        printf("%.15g to %.15g", low, high);
}

static void print_values(GParamSpec *pspec)
{
#define PRINT_RANGE(KIND)                                                                          \
    if (G_IS_PARAM_SPEC_##KIND(pspec))                                                             \
    print_range((gdouble)G_PARAM_SPEC_##KIND(pspec)->minimum,                                      \
                (gdouble)G_PARAM_SPEC_##KIND(pspec)->maximum)
    PRINT_RANGE(INT);
    PRINT_RANGE(UINT);
    PRINT_RANGE(INT64);
    PRINT_RANGE(UINT64);
    PRINT_RANGE(DOUBLE);
#undef PRINT_RANGE
    if (G_IS_PARAM_SPEC_ENUM(pspec)) {
        const GEnumClass *choices = G_PARAM_SPEC_ENUM(pspec)->enum_class;

        for (guint i = 0; i < choices->n_values; i++) {
            printf("%s`%s`", i ? "<br>" : "", choices->values[i].value_nick);
            /* The words of a stock type are GStreamer's to change. */
            if (g_str_has_prefix(g_type_name(pspec->value_type), "GstDelcore")) {
                printf(": ");
                print_cell(choices->values[i].value_name);
            }
        }
    } else if (G_IS_PARAM_SPEC_BOOLEAN(pspec)) {
        printf("true, false");
    } else if (G_IS_PARAM_SPEC_STRING(pspec)) {
        printf("text");
    } else if (pspec->value_type == GST_TYPE_ARRAY) {
        printf("list");
    } else if (G_TYPE_IS_BOXED(pspec->value_type) || G_TYPE_IS_OBJECT(pspec->value_type)) {
        printf("%s", g_type_name(pspec->value_type));
    }
}

static void print_default(GParamSpec *pspec)
{
    const GValue *value = g_param_spec_get_default_value(pspec);

    if (G_VALUE_HOLDS_ENUM(value))
        printf("`%s`",
               g_enum_get_value(G_PARAM_SPEC_ENUM(pspec)->enum_class, g_value_get_enum(value))
                   ->value_nick);
    else if (G_VALUE_HOLDS_BOOLEAN(value))
        printf("%s", g_value_get_boolean(value) ? "true" : "false");
    else if (G_VALUE_HOLDS_STRING(value) && g_value_get_string(value))
        print_cell(g_value_get_string(value));
    else if (G_VALUE_HOLDS_UINT(value) && g_str_has_suffix(pspec->name, "color"))
        printf("0x%08x", g_value_get_uint(value));
    else if (g_value_type_transformable(pspec->value_type, G_TYPE_DOUBLE))
        print_number(value);
}

static const char *describe_mutability(GParamFlags flags)
{
    if (!(flags & G_PARAM_WRITABLE))
        return "read only";
    if (flags & GST_PARAM_CONTROLLABLE)
        return "playing, controlled";
    if (flags & GST_PARAM_MUTABLE_PLAYING)
        return "playing";
    return flags & GST_PARAM_MUTABLE_PAUSED ? "paused" : "ready";
}

static void print_properties(const char *heading, const GPtrArray *properties)
{
    if (properties->len > 0)
        printf("\n| %s | Meaning | Values | Default | Changes |\n|---|---|---|---|---|\n", heading);
    for (guint i = 0; i < properties->len; i++) {
        GParamSpec *pspec = properties->pdata[i];

        printf("| `%s` | ", pspec->name);
        print_cell(g_param_spec_get_blurb(pspec));
        printf(" | ");
        print_values(pspec);
        printf(" | ");
        if (pspec->flags & G_PARAM_WRITABLE)
            print_default(pspec);
        printf(" | %s |\n", describe_mutability(pspec->flags));
    }
}

static void append_field(GString *text, const char *label, const GValue *value)
{
    if (!value)
        return;
    g_string_append(text, label);
    if (GST_VALUE_HOLDS_LIST(value))
        for (guint i = 0; i < gst_value_list_get_size(value); i++)
            append_field(text, i ? ", " : "", gst_value_list_get_value(value, i));
    else if (GST_VALUE_HOLDS_INT_RANGE(value))
        g_string_append_printf(text, "%d to %d", gst_value_get_int_range_min(value),
                               gst_value_get_int_range_max(value));
    else if (G_VALUE_HOLDS_INT(value))
        g_string_append_printf(text, "%d", g_value_get_int(value));
    else
        g_string_append(text, g_value_get_string(value));
}

static char *describe_caps(const GstCaps *caps)
{
    GString *text = g_string_new(gst_caps_is_any(caps) ? "anything" : "");

    for (guint i = 0; i < gst_caps_get_size(caps); i++) {
        const GstStructure *structure = gst_caps_get_structure(caps, i);

        if (gst_caps_features_is_any(gst_caps_get_features(caps, i)) ||
            !gst_caps_features_is_equal(gst_caps_get_features(caps, i),
                                        GST_CAPS_FEATURES_MEMORY_SYSTEM_MEMORY))
            continue;
        g_string_append_printf(text, "%s`%s`", text->len ? ", or " : "",
                               gst_structure_get_name(structure));
        append_field(text, " in ", gst_structure_get_value(structure, "format"));
        append_field(text, "; width ", gst_structure_get_value(structure, "width"));
        append_field(text, "; height ", gst_structure_get_value(structure, "height"));
        append_field(text, "; ", gst_structure_get_value(structure, "interlace-mode"));
        append_field(text, "; channels ", gst_structure_get_value(structure, "channels"));
    }
    return g_string_free(text, FALSE);
}

static void print_pads(GstElementClass *klass)
{
    g_autofree char *previous = NULL;

    for (const GList *link = gst_element_class_get_pad_template_list(klass); link;
         link = link->next) {
        const GstPadTemplate *template = link->data;
        char *caps = describe_caps(template->caps);

        printf("- `%s`%s: %s\n", template->name_template,
               template->presence == GST_PAD_REQUEST ? " (on request)" : "",
               g_strcmp0(caps, previous) == 0 ? "the same" : caps);
        g_free(previous);
        previous = caps;
    }
}

static gboolean is_same_property(gconstpointer a, gconstpointer b)
{
    return g_str_equal(g_param_spec_get_blurb((GParamSpec *)a),
                       g_param_spec_get_blurb((GParamSpec *)b));
}

static void print_element(GstElementFactory *factory, GPtrArray *common)
{
    GstElementClass *klass = listing_get_class(factory);
    g_autoptr(GPtrArray) properties = listing_get_properties(G_TYPE_FROM_CLASS(klass));
    const guint n_properties = properties->len;

    for (guint i = n_properties; i-- > 0;)
        if (g_ptr_array_find_with_equal_func(common, properties->pdata[i], is_same_property, NULL))
            g_ptr_array_remove_index(properties, i);
    printf("\n## %s\n\n%s. Class: %s.%s\n\n", GST_OBJECT_NAME(factory),
           gst_element_factory_get_metadata(factory, GST_ELEMENT_METADATA_DESCRIPTION),
           gst_element_factory_get_metadata(factory, GST_ELEMENT_METADATA_KLASS),
           properties->len < n_properties ? " It has the [common properties](#common-properties)."
                                          : "");
    print_pads(klass);
    print_properties("Property", properties);
    for (const GList *link = gst_element_class_get_pad_template_list(klass); link;
         link = link->next) {
        g_autoptr(GPtrArray) of_pad = listing_get_properties(GST_PAD_TEMPLATE_GTYPE(link->data));

        print_properties("Pad property", of_pad);
    }
}

int main(void)
{
    gst_init(NULL, NULL);

    g_autoptr(GPtrArray) factories = listing_get_factories();
    g_autoptr(GPtrArray) common = listing_get_properties(g_type_from_name("GstDelcoreTransform"));

    printf("%sFormats are listed for GStreamer %d.%d; other versions know fewer or more.\n\n",
           introduction, GST_VERSION_MAJOR, GST_VERSION_MINOR);
    printf("| Element | Does |\n|---|---|\n");
    for (guint i = 0; i < factories->len; i++) {
        const char *name = GST_OBJECT_NAME(factories->pdata[i]);

        printf("| [`%s`](#%s) | %s |\n", name, name,
               gst_element_factory_get_metadata(factories->pdata[i],
                                                GST_ELEMENT_METADATA_DESCRIPTION));
    }
    printf("\n## Common properties\n");
    print_properties("Property", common);
    for (guint i = 0; i < factories->len; i++)
        print_element(factories->pdata[i], common);
    return 0;
}
