#include "gst/base/numbers.h"
#include "gst/base/transform.h"
#include "gst/elements/elements.h"

#include <delcore/user-kernel.h>

#define CAPS gst_delcore_describe_video(DELCORE_USE_BYTES, NULL)

typedef GstDelcoreTransformClass GstDelcoreKernelClass;
typedef struct {
    GstDelcoreTransform parent;
    char *location;
    GValue params, table;
    gdouble amount;

    /* What came of opening a location. The streaming thread writes them, under the object lock. */
    char *opened_location;
    DelcoreUserKernel *kernel;
    GError *failure;
} GstDelcoreKernel;

G_DEFINE_TYPE(GstDelcoreKernel, gst_delcore_kernel, GST_TYPE_DELCORE_TRANSFORM)

#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS(gst_delcore_kernel_parent_class)

/* With the object lock. Takes @kernel, which may be NULL. */
static void use_kernel(GstDelcoreKernel *self, DelcoreUserKernel *kernel, const char *location)
{
    g_free(self->opened_location);
    delcore_user_kernel_free(self->kernel);
    self->opened_location = g_strdup(location);
    self->kernel = kernel;
}

static void close_kernel(GstDelcoreKernel *self)
{
    GST_OBJECT_LOCK(self);
    use_kernel(self, NULL, NULL);
    g_clear_error(&self->failure);
    GST_OBJECT_UNLOCK(self);
}

/* Returns whether the location has changed. */
static gboolean follow_location(GstDelcoreKernel *self)
{
    g_autofree char *location = NULL;

    g_object_get(self, "location", &location, NULL);
    if (g_strcmp0(location, self->opened_location) == 0)
        return FALSE;

    g_autoptr(GError) failure = NULL;
    DelcoreUserKernel *kernel = location ? delcore_user_kernel_open(location, &failure) : NULL;
    const gboolean is_refused = failure && self->parent.has_streamed;

    GST_OBJECT_LOCK(self);
    if (!is_refused) {
        use_kernel(self, kernel, location);
        g_clear_error(&self->failure);
        self->failure = g_steal_pointer(&failure);
    } else if (g_strcmp0(self->location, location) == 0) {
        g_free(self->location);
        self->location = g_strdup(self->opened_location);
    }
    GST_OBJECT_UNLOCK(self);
    if (is_refused) {
        gst_delcore_engine_post_refusal(&self->parent.engine, failure);
        g_object_notify(G_OBJECT(self), "location");
    }
    return !is_refused;
}

static gboolean start(GstBaseTransform *base)
{
    GstDelcoreKernel *self = (GstDelcoreKernel *)base;

    follow_location(self);
    if (self->failure)
        gst_delcore_engine_post_error(&self->parent.engine, self->failure);
    else if (PARENT_CLASS->start(base))
        return TRUE;
    close_kernel(self);
    return FALSE;
}

static gboolean stop(GstBaseTransform *base)
{
    close_kernel((GstDelcoreKernel *)base);
    return PARENT_CLASS->stop(base);
}

static gboolean update(GstDelcoreTransform *base, G_GNUC_UNUSED GstBuffer *buffer, gboolean changed)
{
    if (changed && follow_location((GstDelcoreKernel *)base))
        gst_base_transform_reconfigure_sink(GST_BASE_TRANSFORM(base));
    return changed;
}

/* The formats that the kernel takes; NULL without a kernel. */
static GstCaps *describe_formats(GstDelcoreKernel *self)
{
    g_auto(GValue) formats = G_VALUE_INIT;

    g_value_init(&formats, GST_TYPE_LIST);
    GST_OBJECT_LOCK(self);
    for (DelcoreFormat format = 0; self->kernel && delcore_format_get_name(format); format++) {
        GValue name = G_VALUE_INIT;

        if (delcore_user_kernel_takes_format(self->kernel, format)) {
            g_value_set_static_string(g_value_init(&name, G_TYPE_STRING),
                                      delcore_format_get_name(format));
            gst_value_list_append_and_take_value(&formats, &name);
        }
    }
    GST_OBJECT_UNLOCK(self);
    if (gst_value_list_get_size(&formats) == 0)
        return NULL;

    GstCaps *caps = gst_caps_new_empty_simple("video/x-raw");

    gst_caps_set_value(caps, "format", &formats);
    gst_caps_set_features(caps, 0, gst_caps_features_new_any());
    return caps;
}

static GstCaps *transform_caps(GstDelcoreTransform *base, G_GNUC_UNUSED GstPadDirection direction,
                               const GstCaps *caps)
{
    g_autoptr(GstCaps) taken = describe_formats((GstDelcoreKernel *)base);
    g_autoptr(GstCaps) same = gst_caps_copy(caps);

    return taken ? gst_caps_intersect_full(same, taken, GST_CAPS_INTERSECT_FIRST)
                 : g_steal_pointer(&same);
}

static gboolean is_neutral(GstDelcoreTransform *base)
{
    return !((GstDelcoreKernel *)base)->opened_location;
}

static GByteArray *read_table(const GValue *table, GError **error)
{
    g_autoptr(GArray) numbers = gst_delcore_numbers_read(table, "table", error);
    g_autoptr(GByteArray) bytes = numbers ? g_byte_array_new() : NULL;

    for (guint i = 0; numbers && i < numbers->len; i++) {
        const gdouble number = g_array_index(numbers, gdouble, i);

        if (number < 0 || number > G_MAXUINT8 || number != (guint8)number) {
            g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                        "member %u of table is %g, which is not a whole number from 0 to 255",
                        i + 1, number);
            return NULL;
        }
        g_byte_array_append(bytes, &(guint8){(guint8)number}, 1);
    }
    return g_steal_pointer(&bytes);
}

static DelcoreOp *create_op(GstDelcoreTransform *base, GError **error)
{
    const GstDelcoreKernel *self = (GstDelcoreKernel *)base;
    DelcoreUserKernelSettings settings;

    if (self->failure) {
        g_propagate_error(error, g_error_copy(self->failure));
        return NULL;
    }
    delcore_user_kernel_settings_init(&settings);
    settings.amount = self->amount;

    g_autoptr(GArray) params = gst_delcore_numbers_read(&self->params, "params", error);
    g_autoptr(GByteArray) table = params ? read_table(&self->table, error) : NULL;

    if (!table)
        return NULL;
    settings.table = table->data;
    settings.table_size = table->len;
    settings.n_params = params->len;
    settings.params = (const gdouble *)params->data;
    return delcore_op_new_user_kernel(self->kernel, &base->input.video, &settings, error);
}

static void gst_delcore_kernel_class_init(GstDelcoreKernelClass *klass)
{
    gst_delcore_transform_class_describe(klass, "DELcore user kernel",
                                         "Filter/Effect/Video/Hardware",
                                         "Runs a kernel of your own on each tile", CAPS, CAPS);
#define INSTALL(member, pspec)                                                                     \
    gst_delcore_setting_install(G_OBJECT_CLASS(klass), G_STRUCT_OFFSET(GstDelcoreKernel, member),  \
                                pspec)
    INSTALL(location, g_param_spec_string("location", "Location",
                                          "A file made by `delcore kernel build`, which is trusted "
                                          "code; without one, frames pass untouched",
                                          NULL, GST_DELCORE_LIVE));
    INSTALL(params, gst_delcore_param_spec_numbers(
                        "params", "Parameters",
                        "The kernel's parameters in order; its defaults stand for the rest"));
    INSTALL(table, gst_delcore_param_spec_numbers(
                       "table", "Table",
                       "Up to 4096 bytes, each 0 to 255, that the kernel reads at tile->table"));
    INSTALL(amount,
            g_param_spec_double("amount", "Amount",
                                "One more parameter for the kernel, which a controller can move",
                                -G_MAXFLOAT, G_MAXFLOAT, 1, GST_DELCORE_CONTROLLABLE));
#undef INSTALL
    GST_BASE_TRANSFORM_CLASS(klass)->start = start;
    GST_BASE_TRANSFORM_CLASS(klass)->stop = stop;
    klass->transform_plain_caps = transform_caps;
    klass->update = update;
    klass->is_neutral = is_neutral;
    klass->create_op = create_op;
}

static void gst_delcore_kernel_init(G_GNUC_UNUSED GstDelcoreKernel *self)
{
}
