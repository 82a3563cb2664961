#include "gst/base/settings.h"

static GQuark offset_quark(void)
{
    return g_quark_from_static_string("gst-delcore-setting-offset");
}

static gpointer member_of(GObject *object, GParamSpec *pspec)
{
    const gsize offset = GPOINTER_TO_SIZE(g_param_spec_get_qdata(pspec, offset_quark()));

    return offset ? G_STRUCT_MEMBER_P(object, offset) : NULL;
}

void gst_delcore_setting_install(GObjectClass *klass, gsize offset, GParamSpec *pspec)
{
    pspec->flags |= G_PARAM_CONSTRUCT;
    gst_delcore_setting_install_unset(klass, offset, pspec);
}

void gst_delcore_setting_install_unset(GObjectClass *klass, gsize offset, GParamSpec *pspec)
{
    g_param_spec_set_qdata(pspec, offset_quark(), GSIZE_TO_POINTER(offset));
    /* The offset identifies the member, so it serves as the property's number too. */
    g_object_class_install_property(klass, offset, pspec);
}

static void read_member(gconstpointer member, GValue *value)
{
    if (G_VALUE_HOLDS_BOOLEAN(value))
        g_value_set_boolean(value, *(const gboolean *)member);
    else if (G_VALUE_HOLDS_INT(value))
        g_value_set_int(value, *(const gint *)member);
    else if (G_VALUE_HOLDS_UINT(value))
        g_value_set_uint(value, *(const guint *)member);
    else if (G_VALUE_HOLDS_UINT64(value))
        g_value_set_uint64(value, *(const guint64 *)member);
    else if (G_VALUE_HOLDS_DOUBLE(value))
        g_value_set_double(value, *(const gdouble *)member);
    else if (G_VALUE_HOLDS_ENUM(value))
        g_value_set_enum(value, *(const gint *)member);
    else if (G_VALUE_HOLDS_STRING(value))
        g_value_set_string(value, *(const char *const *)member);
    else if (G_IS_VALUE(member))
        g_value_copy(member, value);
}

static void write_member(gpointer member, const GValue *value)
{
    if (G_VALUE_HOLDS_BOOLEAN(value)) {
        *(gboolean *)member = g_value_get_boolean(value);
    } else if (G_VALUE_HOLDS_INT(value)) {
        *(gint *)member = g_value_get_int(value);
    } else if (G_VALUE_HOLDS_UINT(value)) {
        *(guint *)member = g_value_get_uint(value);
    } else if (G_VALUE_HOLDS_UINT64(value)) {
        *(guint64 *)member = g_value_get_uint64(value);
    } else if (G_VALUE_HOLDS_DOUBLE(value)) {
        *(gdouble *)member = g_value_get_double(value);
    } else if (G_VALUE_HOLDS_ENUM(value)) {
        *(gint *)member = g_value_get_enum(value);
    } else if (G_VALUE_HOLDS_STRING(value)) {
        g_free(*(char **)member);
        *(char **)member = g_value_dup_string(value);
    } else {
        if (!G_IS_VALUE(member))
            g_value_init(member, G_VALUE_TYPE(value));
        g_value_copy(value, member);
    }
}

gboolean gst_delcore_setting_set(GObject *object, const GValue *value, GParamSpec *pspec)
{
    g_auto(GValue) old = G_VALUE_INIT;

    g_value_init(&old, pspec->value_type);
    GST_OBJECT_LOCK(object);
    read_member(member_of(object, pspec), &old);
    write_member(member_of(object, pspec), value);
    GST_OBJECT_UNLOCK(object);
    return GST_VALUE_HOLDS_ARRAY(value) || g_param_values_cmp(pspec, &old, value) != 0;
}

void gst_delcore_setting_get(GObject *object, GValue *value, GParamSpec *pspec)
{
    GST_OBJECT_LOCK(object);
    read_member(member_of(object, pspec), value);
    GST_OBJECT_UNLOCK(object);
}

typedef struct {
    GParamSpec *pspec;
    GValue value;
} Saved;

static void saved_clear(gpointer saved)
{
    g_value_unset(&((Saved *)saved)->value);
}

GArray *gst_delcore_settings_save(GObject *object)
{
    GArray *all = g_array_new(FALSE, FALSE, sizeof(Saved));
    guint count;
    g_autofree GParamSpec **pspecs =
        g_object_class_list_properties(G_OBJECT_GET_CLASS(object), &count);

    g_array_set_clear_func(all, saved_clear);
    for (guint i = 0; i < count; i++) {
        gconstpointer member = member_of(object, pspecs[i]);
        Saved saved = {pspecs[i], G_VALUE_INIT};

        if (!member || !(pspecs[i]->flags & GST_PARAM_MUTABLE_PLAYING))
            continue;
        read_member(member, g_value_init(&saved.value, pspecs[i]->value_type));
        g_array_append_val(all, saved);
    }
    return all;
}

void gst_delcore_settings_restore(GObject *object, const GArray *saved)
{
    for (guint i = 0; i < saved->len; i++) {
        const Saved *setting = &g_array_index(saved, Saved, i);

        write_member(member_of(object, setting->pspec), &setting->value);
    }
}

void gst_delcore_settings_notify(GObject *object, const GArray *before, const GArray *after)
{
    for (guint i = 0; i < before->len; i++) {
        const Saved *old = &g_array_index(before, Saved, i);

        if (gst_value_compare(&old->value, &g_array_index(after, Saved, i).value) !=
            GST_VALUE_EQUAL)
            g_object_notify_by_pspec(object, old->pspec);
    }
}

void gst_delcore_settings_clear(GObject *object)
{
    guint count;
    g_autofree GParamSpec **pspecs =
        g_object_class_list_properties(G_OBJECT_GET_CLASS(object), &count);

    for (guint i = 0; i < count; i++) {
        gpointer member = member_of(object, pspecs[i]);

        if (member && pspecs[i]->value_type == G_TYPE_STRING)
            g_free(*(char **)member);
        else if (member && pspecs[i]->value_type == GST_TYPE_ARRAY)
            g_value_unset(member);
    }
}
