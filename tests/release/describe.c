#include "tests/release/describe.h"

#include "tests/inspect/listing.h"

static gboolean is_ours(GType type)
{
    return g_str_has_prefix(g_type_name(type), "GstDelcore");
}

/* Numbers and arrays are written here, since GStreamer's text for them varies with its version. */
static void append_single_value(GString *out, const GValue *value)
{
    if (G_VALUE_HOLDS_DOUBLE(value)) {
        g_string_append_printf(out, "%.15g", g_value_get_double(value));
    } else if (G_VALUE_HOLDS_FLOAT(value)) {
        g_string_append_printf(out, "%.7g", g_value_get_float(value));
    } else if (G_VALUE_HOLDS_ENUM(value)) {
        g_string_append_printf(out, "%d", g_value_get_enum(value));
    } else {
        g_autofree char *text = g_strdup_value_contents(value);

        g_string_append(out, text);
    }
}

static void append_value(GString *out, const char *kind, const GValue *value)
{
    g_string_append_printf(out, "\t%s=", kind);
    if (!GST_VALUE_HOLDS_ARRAY(value)) {
        append_single_value(out, value);
        return;
    }
    g_string_append_c(out, '<');
    for (guint i = 0; i < gst_value_array_get_size(value); i++) {
        g_string_append(out, i ? "," : "");
        append_single_value(out, gst_value_array_get_value(value, i));
    }
    g_string_append_c(out, '>');
}

#define APPEND_RANGE(out, format, spec)                                                            \
    g_string_append_printf(out, "\tminimum=%" format "\tmaximum=%" format, (spec)->minimum,        \
                           (spec)->maximum)

/* Of an array, those of its members. */
static void append_type_and_values(GString *out, GParamSpec *spec)
{
    g_string_append(out, "\ttype=");
    while (GST_IS_PARAM_SPEC_ARRAY_LIST(spec) && GST_PARAM_SPEC_ARRAY_LIST(spec)->element_spec) {
        g_string_append(out, "array of ");
        spec = GST_PARAM_SPEC_ARRAY_LIST(spec)->element_spec;
    }
    g_string_append(out, g_type_name(spec->value_type));
    if (G_IS_PARAM_SPEC_INT(spec)) {
        APPEND_RANGE(out, "d", G_PARAM_SPEC_INT(spec));
    } else if (G_IS_PARAM_SPEC_UINT(spec)) {
        APPEND_RANGE(out, "u", G_PARAM_SPEC_UINT(spec));
    } else if (G_IS_PARAM_SPEC_INT64(spec)) {
        APPEND_RANGE(out, G_GINT64_FORMAT, G_PARAM_SPEC_INT64(spec));
    } else if (G_IS_PARAM_SPEC_UINT64(spec)) {
        APPEND_RANGE(out, G_GUINT64_FORMAT, G_PARAM_SPEC_UINT64(spec));
    } else if (G_IS_PARAM_SPEC_FLOAT(spec)) {
        APPEND_RANGE(out, ".7g", G_PARAM_SPEC_FLOAT(spec));
    } else if (G_IS_PARAM_SPEC_DOUBLE(spec)) {
        APPEND_RANGE(out, ".14g", G_PARAM_SPEC_DOUBLE(spec));
    } else if (G_IS_PARAM_SPEC_ENUM(spec)) {
        g_string_append(out, "\tnicks=");
        for (const GEnumValue *v = G_PARAM_SPEC_ENUM(spec)->enum_class->values; v->value_nick; v++)
            g_string_append_printf(out, "%s:%d,", v->value_nick, v->value);
    } else if (G_IS_PARAM_SPEC_FLAGS(spec)) {
        g_string_append(out, "\tnicks=");
        for (const GFlagsValue *v = G_PARAM_SPEC_FLAGS(spec)->flags_class->values; v->value_nick;
             v++)
            g_string_append_printf(out, "%s:%u,", v->value_nick, v->value);
    }
}

/* As things that a program may do, so that more of them is never a break. */
static void append_flags(GString *out, guint flags)
{
    const guint from_paused = GST_PARAM_MUTABLE_PAUSED | GST_PARAM_MUTABLE_PLAYING;
    const gboolean is_settable = flags & G_PARAM_WRITABLE && !(flags & G_PARAM_CONSTRUCT_ONLY);

    g_string_append_printf(out, "\tflags=%s%s%s%s%s%s%s", flags & G_PARAM_READABLE ? "get," : "",
                           flags & G_PARAM_WRITABLE ? "construct," : "", is_settable ? "set," : "",
                           flags & (GST_PARAM_MUTABLE_READY | from_paused) ? "ready," : "",
                           flags & from_paused ? "paused," : "",
                           flags & GST_PARAM_MUTABLE_PLAYING ? "playing," : "",
                           flags & GST_PARAM_CONTROLLABLE ? "control," : "");
}

/* What a new object has, which its class's default need not be. */
static void append_initial_value(GString *out, GObject *object, const GParamSpec *spec)
{
    g_auto(GValue) value = G_VALUE_INIT;

    g_object_get_property(object, spec->name, g_value_init(&value, spec->value_type));
    if (!GST_VALUE_HOLDS_STRUCTURE(&value)) {
        append_value(out, "initial", &value);
        return;
    }

    const GstStructure *structure = gst_value_get_structure(&value);

    g_string_append(out, "\tfields=");
    for (gint i = 0; structure && i < gst_structure_n_fields(structure); i++) {
        const char *name = gst_structure_nth_field_name(structure, i);

        g_string_append_printf(out, "%s:%s,", name,
                               g_type_name(gst_structure_get_field_type(structure, name)));
    }
}

static void describe_properties(GString *out, const char *owner, GObject *object)
{
    g_autoptr(GPtrArray) properties = listing_get_properties(G_OBJECT_TYPE(object));
    const GParamSpec *qos = g_object_class_find_property(G_OBJECT_GET_CLASS(object), "qos");

    for (guint i = 0; i < properties->len; i++) {
        GParamSpec *listed = properties->pdata[i];
        GParamSpec *spec = g_param_spec_get_redirect_target(listed) ?: listed;

        if (g_str_equal(spec->name, "qos"))
            continue;
        g_string_append_printf(out, "%s:%s", owner, spec->name);
        append_type_and_values(out, spec);
        append_flags(out, spec->flags);
        if (G_TYPE_FUNDAMENTAL(spec->value_type) != G_TYPE_BOXED)
            append_value(out, "default", g_param_spec_get_default_value(spec));
        if (spec->flags & G_PARAM_READABLE)
            append_initial_value(out, object, spec);
        g_string_append_c(out, '\n');
    }
    /* The base class's, but each element chooses its value. */
    if (qos) {
        g_string_append_printf(out, "%s:qos", owner);
        append_initial_value(out, object, qos);
        g_string_append_c(out, '\n');
    }
}

static void describe_signals(GString *out, const char *owner, GType type)
{
    guint count;
    g_autofree guint *ids = g_signal_list_ids(type, &count);

    for (guint i = 0; i < count; i++) {
        GSignalQuery query;

        g_signal_query(ids[i], &query);
        g_string_append_printf(out, "%s::%s\ttype=%s from", owner, query.signal_name,
                               g_type_name(query.return_type));
        for (guint k = 0; k < query.n_params; k++)
            g_string_append_printf(out, " %s",
                                   g_type_name(query.param_types[k] & ~G_SIGNAL_TYPE_STATIC_SCOPE));
        g_string_append_c(out, '\n');
    }
}

/* Ends the line of @owner, and adds those of its members. What GStreamer's own classes give it
 * follows from the list of them. */
static void describe_object(GString *out, const char *owner, GObject *object)
{
    g_autofree GType *interfaces = g_type_interfaces(G_OBJECT_TYPE(object), NULL);

    g_string_append(out, "\tis-a=");
    for (GType type = G_OBJECT_TYPE(object); type != GST_TYPE_OBJECT; type = g_type_parent(type))
        if (!is_ours(type))
            g_string_append_printf(out, "%s,", g_type_name(type));
    for (const GType *type = interfaces; *type; type++)
        g_string_append_printf(out, "%s,", g_type_name(*type));
    g_string_append_c(out, '\n');
    describe_properties(out, owner, object);
    for (GType type = G_OBJECT_TYPE(object); is_ours(type); type = g_type_parent(type))
        describe_signals(out, owner, type);
}

static void describe_pad(GString *out, const char *owner, GstElement *element,
                         GstPadTemplate *template)
{
    static const char *const presences[] = {"always", "sometimes", "request"};
    const gboolean is_requested = template->presence == GST_PAD_REQUEST;
    g_autofree char *name = g_strconcat(owner, ".", template->name_template, NULL);
    g_autofree char *caps = gst_caps_to_string(template->caps);
    g_autoptr(GstPad) pad = is_requested
                                ? gst_element_request_pad(element, template, NULL, NULL)
                                : gst_element_get_static_pad(element, template->name_template);

    g_string_append_printf(out, "%s\ttype=%s %s\tcaps=%s", name, presences[template->presence],
                           template->direction == GST_PAD_SRC ? "source" : "sink", caps);
    if (pad)
        describe_object(out, name, G_OBJECT(pad));
    else
        g_string_append_c(out, '\n');
    if (pad && is_requested)
        gst_element_release_request_pad(element, pad);
}

char *describe_plugin(void)
{
    g_autoptr(GPtrArray) factories = listing_get_factories();
    GString *out = g_string_new(NULL);

    for (guint i = 0; i < factories->len; i++) {
        GstElementFactory *factory = factories->pdata[i];
        const char *name = GST_OBJECT_NAME(factory);
        g_autoptr(GstElement) element =
            gst_object_ref_sink(gst_element_factory_create(factory, NULL));
        g_autofree char *classes =
            g_strdup(gst_element_factory_get_metadata(factory, GST_ELEMENT_METADATA_KLASS));

        g_string_append_printf(out, "%s\tclasses=%s,", name, g_strdelimit(classes, "/", ','));
        describe_object(out, name, G_OBJECT(element));
        for (const GList *link = gst_element_get_pad_template_list(element); link;
             link = link->next)
            describe_pad(out, name, element, link->data);
    }
    return g_string_free(out, FALSE);
}
