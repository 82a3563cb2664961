#include "gst/base/numbers.h"

#include "gst/base/settings.h"

#include <delcore/error.h>
#include <math.h>

GParamSpec *gst_delcore_param_spec_numbers(const char *name, const char *nick, const char *blurb)
{
    return gst_param_spec_array(name, nick, blurb, NULL, GST_DELCORE_LIVE);
}

GArray *gst_delcore_numbers_read(const GValue *array, const char *name, GError **error)
{
    g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(gdouble));

    for (guint i = 0; i < gst_value_array_get_size(array); i++) {
        const GValue *member = gst_value_array_get_value(array, i);
        g_auto(GValue) converted = G_VALUE_INIT;

        g_value_init(&converted, G_TYPE_DOUBLE);

        const gdouble number =
            g_value_transform(member, &converted) ? g_value_get_double(&converted) : NAN;

        if (!isfinite(number)) {
            g_autofree char *text = gst_value_serialize(member);

            g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                        "member %u of %s is %s, which is not a finite number", i + 1, name,
                        GST_STR_NULL(text));
            return NULL;
        }
        g_array_append_val(numbers, number);
    }
    return g_steal_pointer(&numbers);
}
