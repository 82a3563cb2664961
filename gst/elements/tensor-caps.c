#include "gst/elements/tensor-caps.h"

#include <delcore/error.h>

static const char *const type_names[] = {"float32", "float16", "uint8", "int8"};

static gboolean allows_type(const GstStructure *structure, DelcoreTensorType type)
{
    const GValue *allowed = gst_structure_get_value(structure, "types");
    g_auto(GValue) name = G_VALUE_INIT;

    g_value_set_static_string(g_value_init(&name, G_TYPE_STRING), type_names[type]);
    return !allowed || gst_value_intersect(NULL, allowed, &name);
}

static gboolean choose_type(const GstStructure *structure, gboolean binds, DelcoreTensorType *type)
{
    if (binds)
        return allows_type(structure, *type);
    for (*type = 0; *type < G_N_ELEMENTS(type_names); (*type)++)
        if (allows_type(structure, *type))
            return TRUE;
    return FALSE;
}

/* The three innermost. Those that are left out are 1; any further must be 1, or 0 for unused. */
static gboolean read_dimensions(const char *text, gint32 *sizes)
{
    g_auto(GStrv) parts = g_strsplit(text, ":", -1);

    sizes[0] = sizes[1] = sizes[2] = 1;
    for (guint i = 0; parts[i]; i++) {
        guint64 size;

        if (!g_ascii_string_to_unsigned(g_strstrip(parts[i]), 10, i < 2, i < 3 ? G_MAXINT32 : 1,
                                        &size, NULL))
            return FALSE;
        if (i < 3)
            sizes[i] = MAX((gint32)size, 1);
    }
    return parts[0] != NULL;
}

static gboolean take_shape(const gint32 *sizes, DelcoreTensorLayout layout, gboolean channels_bind,
                           DelcoreTensorSettings *settings)
{
    const gboolean is_planar = layout == DELCORE_TENSOR_NCHW;
    const gint32 width = sizes[!is_planar], height = sizes[1 + !is_planar];
    const gint32 n_channels = sizes[is_planar ? 2 : 0];
    const gint32 wanted = settings->channels == DELCORE_TENSOR_GRAY ? 1 : 3;

    if ((n_channels != wanted && (channels_bind || n_channels != 1)) ||
        (settings->width && settings->width != width) ||
        (settings->height && settings->height != height))
        return FALSE;
    settings->width = width;
    settings->height = height;
    settings->layout = layout;
    if (n_channels == 1)
        settings->channels = DELCORE_TENSOR_GRAY;
    return TRUE;
}

/* Returns the text among @allowed that has been taken, or NULL. */
static const char *choose_shape(const GValue *allowed, GstDelcoreTensorDemands demands,
                                DelcoreTensorSettings *settings)
{
    const gboolean is_list = GST_VALUE_HOLDS_LIST(allowed);

    for (guint i = 0; i < (is_list ? gst_value_list_get_size(allowed) : 1); i++) {
        const GValue *one = is_list ? gst_value_list_get_value(allowed, i) : allowed;
        const char *text = G_VALUE_HOLDS_STRING(one) ? g_value_get_string(one) : NULL;
        gint32 sizes[3];

        if (text && read_dimensions(text, sizes) &&
            (take_shape(sizes, settings->layout, demands.channels, settings) ||
             (!demands.layout &&
              take_shape(sizes, DELCORE_TENSOR_NHWC, demands.channels, settings))))
            return text;
    }
    return NULL;
}

static char *write_dimensions(const DelcoreTensorSettings *settings)
{
    const gint n_channels = settings->channels == DELCORE_TENSOR_GRAY ? 1 : 3;

    if (settings->layout == DELCORE_TENSOR_NCHW)
        return g_strdup_printf("%d:%d:%d:1", settings->width, settings->height, n_channels);
    return g_strdup_printf("%d:%d:%d:1", n_channels, settings->width, settings->height);
}

static void refuse(const GstStructure *structure, gboolean has_type, GError **error)
{
    const char *field = has_type ? "dimensions" : "types";
    g_autofree char *text = gst_value_serialize(gst_structure_get_value(structure, field));

    g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID, "downstream takes %s=%s, which %s",
                field, text,
                has_type ? "is not one picture of 1 or 3 channels with the width, height, layout "
                           "and channels that are set"
                         : "is not the type that is set");
}

GstCaps *gst_delcore_tensor_caps_choose(const GstCaps *allowed, const DelcoreVideoInfo *input,
                                        GstDelcoreTensorDemands demands,
                                        DelcoreTensorSettings *settings, GError **error)
{
    g_autoptr(GError) refusal = NULL;

    for (guint i = 0; i < gst_caps_get_size(allowed); i++) {
        const GstStructure *structure = gst_caps_get_structure(allowed, i);
        const GValue *shapes = gst_structure_get_value(structure, "dimensions");
        DelcoreTensorSettings trial = *settings;
        const gboolean has_type = choose_type(structure, demands.type, &trial.type);
        const char *spelling = shapes ? choose_shape(shapes, demands, &trial) : NULL;

        if (!has_type || (shapes && !spelling)) {
            refuse(structure, has_type, refusal ? NULL : &refusal);
            continue;
        }
        trial.width = trial.width ? trial.width : input->width;
        trial.height = trial.height ? trial.height : input->height;
        if (!delcore_tensor_find_placement(input, &trial, &(DelcoreTensorPlacement){0}, error))
            return NULL;

        g_autofree char *dimensions = spelling ? g_strdup(spelling) : write_dimensions(&trial);
        GstCaps *caps = gst_caps_copy_nth(allowed, i);

        gst_caps_set_simple(caps, "dimensions", G_TYPE_STRING, dimensions, "types", G_TYPE_STRING,
                            type_names[trial.type], NULL);
        *settings = trial;
        return gst_caps_fixate(caps);
    }
    g_propagate_error(error, g_steal_pointer(&refusal));
    return NULL;
}
