/* Properties that are plain members of an instance, guarded by its object lock. */
#pragma once

#include <gst/gst.h>

#define GST_DELCORE_STATIC (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY)
#define GST_DELCORE_LIVE (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_PLAYING)
#define GST_DELCORE_CONTROLLABLE (GST_DELCORE_LIVE | GST_PARAM_CONTROLLABLE)

/* The member at @offset is a gboolean, gint, guint, guint64, gdouble, enum or string, or for a
 * gst_param_spec_array a GValue. It starts at @pspec's default. The class's set_property and
 * get_property call the next two. */
void gst_delcore_setting_install(GObjectClass *klass, gsize offset, GParamSpec *pspec);
/* The same for a member whose default is 0, if set_property must see only what a user sets. */
void gst_delcore_setting_install_unset(GObjectClass *klass, gsize offset, GParamSpec *pspec);

/* Returns whether the value has changed. Both take the object lock. */
gboolean gst_delcore_setting_set(GObject *object, const GValue *value, GParamSpec *pspec);
void gst_delcore_setting_get(GObject *object, GValue *value, GParamSpec *pspec);

/* With the object lock. A copy of the settings that may change while playing, and the way back to
 * it. */
GArray *gst_delcore_settings_save(GObject *object);
void gst_delcore_settings_restore(GObject *object, const GArray *saved);
/* Without the lock, after a restore. Notifies those that differ between the two copies. */
void gst_delcore_settings_notify(GObject *object, const GArray *before, const GArray *after);

/* For finalize: frees strings and arrays. */
void gst_delcore_settings_clear(GObject *object);

/* Defines `static GType NAME_get_type(void)` from {value, description, nick} entries. */
#define GST_DELCORE_DEFINE_ENUM(TypeName, name, ...)                                               \
    static GType name##_get_type(void)                                                             \
    {                                                                                              \
        static const GEnumValue values[] = {__VA_ARGS__, {0, NULL, NULL}};                         \
        static gsize type;                                                                         \
                                                                                                   \
        if (g_once_init_enter(&type))                                                              \
            g_once_init_leave(&type, g_enum_register_static(#TypeName, values));                   \
        return type;                                                                               \
    }
