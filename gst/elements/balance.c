#include "gst/elements/balance.h"

#include "gst/base/transform.h"
#include "gst/elements/elements.h"

#include <delcore/convert.h>
#include <math.h>

#define CHANNEL_RANGE 1000

typedef GstDelcoreTransformClass GstDelcoreBalanceClass;
typedef struct {
    GstDelcoreTransform parent;
    DelcoreBalance balance;
} GstDelcoreBalance;

G_DEFINE_TYPE_WITH_CODE(GstDelcoreBalance, gst_delcore_balance, GST_TYPE_DELCORE_TRANSFORM,
                        G_IMPLEMENT_INTERFACE(GST_TYPE_COLOR_BALANCE,
                                              gst_delcore_balance_init_interface))

void gst_delcore_balance_install_properties(GObjectClass *klass, gsize offset)
{
#define INSTALL(member, kind, nick, blurb, ...)                                                    \
    gst_delcore_setting_install(                                                                   \
        klass, offset + G_STRUCT_OFFSET(DelcoreBalance, member),                                   \
        g_param_spec_##kind(#member, nick, blurb, __VA_ARGS__, GST_DELCORE_CONTROLLABLE))
    INSTALL(contrast, double, "Contrast", "Factor on luma above black", 0, 2, 1);
    INSTALL(brightness, double, "Brightness", "Added to luma, in full scales", -1, 1, 0);
    INSTALL(hue, double, "Hue", "Rotation of the colours, in half turns", -1, 1, 0);
    INSTALL(saturation, double, "Saturation", "Factor on chroma", 0, 2, 1);
    INSTALL(gamma, double, "Gamma", "Luma, or each of R, G and B, is raised to the power 1/gamma",
            0.01, 10, 1);
    INSTALL(invert, boolean, "Invert", "Make a negative of the result", FALSE);
#undef INSTALL
}

static gboolean is_neutral(GstDelcoreTransform *base)
{
    return delcore_balance_is_neutral(&((GstDelcoreBalance *)base)->balance);
}

static GstDelcoreUntouched find_untouched(GstDelcoreTransform *base)
{
    return is_neutral(base) ? GST_DELCORE_UNTOUCHED_ALL : GST_DELCORE_UNTOUCHED_NONE;
}

static DelcoreOp *create_op(GstDelcoreTransform *base, GError **error)
{
    DelcoreConvertSettings settings;

    delcore_convert_settings_init(&settings);
    settings.balance = ((GstDelcoreBalance *)base)->balance;
    return delcore_op_new_convert(&base->input.video, &base->input.video, &settings, error);
}

static void free_channels(gpointer channels)
{
    g_list_free_full(channels, g_object_unref);
}

static GList *new_channels(void)
{
    static const char *const labels[] = {"HUE", "SATURATION", "BRIGHTNESS", "CONTRAST"};
    GList *channels = NULL;

    for (gsize i = 0; i < G_N_ELEMENTS(labels); i++) {
        GstColorBalanceChannel *channel = g_object_new(GST_TYPE_COLOR_BALANCE_CHANNEL, NULL);

        channel->label = g_strdup(labels[i]);
        channel->min_value = -CHANNEL_RANGE;
        channel->max_value = CHANNEL_RANGE;
        channels = g_list_append(channels, channel);
    }
    return channels;
}

static const GList *list_channels(GstColorBalance *balance)
{
    const GQuark quark = g_quark_from_static_string("gst-delcore-channels");

    GST_OBJECT_LOCK(balance);

    GList *channels = g_object_get_qdata(G_OBJECT(balance), quark);

    if (!channels) {
        channels = new_channels();
        g_object_set_qdata_full(G_OBJECT(balance), quark, channels, free_channels);
    }
    GST_OBJECT_UNLOCK(balance);
    return channels;
}

/* A channel is its property, from one below the default to one above. */
static gdouble neutral_of(GstColorBalance *balance, const char *property)
{
    return G_PARAM_SPEC_DOUBLE(g_object_class_find_property(G_OBJECT_GET_CLASS(balance), property))
        ->default_value;
}

static gint get_value(GstColorBalance *balance, GstColorBalanceChannel *channel)
{
    g_autofree char *property = g_ascii_strdown(channel->label, -1);
    gdouble value;

    g_object_get(balance, property, &value, NULL);
    return (gint)lround((value - neutral_of(balance, property)) * CHANNEL_RANGE);
}

static void set_value(GstColorBalance *balance, GstColorBalanceChannel *channel, gint value)
{
    g_autofree char *property = g_ascii_strdown(channel->label, -1);
    const gint old = get_value(balance, channel);

    value = CLAMP(value, -CHANNEL_RANGE, CHANNEL_RANGE);
    g_object_set(balance, property, neutral_of(balance, property) + (gdouble)value / CHANNEL_RANGE,
                 NULL);
    if (value != old)
        gst_color_balance_value_changed(balance, channel, value);
}

static GstColorBalanceType get_balance_type(G_GNUC_UNUSED GstColorBalance *balance)
{
    return GST_COLOR_BALANCE_HARDWARE;
}

void gst_delcore_balance_init_interface(GstColorBalanceInterface *interface)
{
    interface->list_channels = list_channels;
    interface->set_value = set_value;
    interface->get_value = get_value;
    interface->get_balance_type = get_balance_type;
}

static void gst_delcore_balance_class_init(GstDelcoreBalanceClass *klass)
{
    klass->find_untouched = find_untouched;
    gst_delcore_transform_class_describe(
        klass, "DELcore colour balance", "Filter/Effect/Video/Hardware",
        "Adjusts brightness, contrast, hue, saturation and gamma, and inverts",
        gst_delcore_describe_interlaced_video(DELCORE_USE_CONVERT, NULL),
        gst_delcore_describe_interlaced_video(DELCORE_USE_CONVERT, NULL));
    gst_delcore_balance_install_properties(G_OBJECT_CLASS(klass),
                                           G_STRUCT_OFFSET(GstDelcoreBalance, balance));
    klass->is_neutral = is_neutral;
    klass->create_op = create_op;
}

static void gst_delcore_balance_init(G_GNUC_UNUSED GstDelcoreBalance *self)
{
}
