#include "gst/base/audio-filter.h"
#include "gst/base/numbers.h"
#include "gst/elements/elements.h"

#include <delcore/error.h>

#define SECTION_NUMBERS (sizeof(DelcoreBiquad) / sizeof(gdouble))

/* The other types are those of DelcoreBiquadType. */
#define TYPE_COEFFICIENTS (-1)

typedef GstDelcoreAudioFilterClass GstDelcoreBiquadClass;
typedef struct {
    GstDelcoreAudioFilter parent;
    gint type;
    gdouble frequency, q, gain;
    guint sections;
    GValue coefficients;
} GstDelcoreBiquad;

G_DEFINE_TYPE(GstDelcoreBiquad, gst_delcore_biquad, GST_TYPE_DELCORE_AUDIO_FILTER)

GST_DELCORE_DEFINE_ENUM(GstDelcoreBiquadType, biquad_type,
                        {TYPE_COEFFICIENTS, "The sections in coefficients", "coefficients"},
                        {DELCORE_BIQUAD_LOW_PASS, "Low-pass", "low-pass"},
                        {DELCORE_BIQUAD_HIGH_PASS, "High-pass", "high-pass"},
                        {DELCORE_BIQUAD_BAND_PASS, "Band-pass, 0 dB at its centre", "band-pass"},
                        {DELCORE_BIQUAD_NOTCH, "Notch", "notch"},
                        {DELCORE_BIQUAD_PEAK, "Peak or dip", "peak"},
                        {DELCORE_BIQUAD_LOW_SHELF, "Gain below the frequency", "low-shelf"},
                        {DELCORE_BIQUAD_HIGH_SHELF, "Gain above the frequency", "high-shelf"})

static gboolean is_neutral(GstDelcoreTransform *base)
{
    const GstDelcoreBiquad *self = (GstDelcoreBiquad *)base;

    if (self->type == TYPE_COEFFICIENTS)
        return gst_value_array_get_size(&self->coefficients) == 0;
    return self->type >= DELCORE_BIQUAD_PEAK && self->gain == 0;
}

static DelcoreOp *apply(GstDelcoreBiquad *self, const DelcoreBiquad *sections, guint n_sections,
                        GError **error)
{
    DelcoreOp *op = self->parent.parent.op;

    if (!op)
        return delcore_op_new_biquad(&self->parent.audio, sections, n_sections, error);
    return delcore_biquad_set(op, sections, n_sections, error) ? op : NULL;
}

static DelcoreOp *apply_coefficients(GstDelcoreBiquad *self, GError **error)
{
    g_autoptr(GArray) numbers =
        gst_delcore_numbers_read(&self->coefficients, "coefficients", error);

    if (!numbers)
        return NULL;
    /* They have been emptied since passthrough was decided. */
    if (numbers->len == 0)
        return apply(self, &(DelcoreBiquad){.b0 = 1, .a0 = 1}, 1, error);
    if (numbers->len % SECTION_NUMBERS != 0) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "coefficients has %u numbers; each section takes six: b0, b1, b2, a0, a1, a2",
                    numbers->len);
        return NULL;
    }
    return apply(self, (gpointer)numbers->data, numbers->len / SECTION_NUMBERS, error);
}

static DelcoreOp *create_op(GstDelcoreTransform *base, GError **error)
{
    GstDelcoreBiquad *self = (GstDelcoreBiquad *)base;
    DelcoreBiquad sections[DELCORE_MAX_SECTIONS];

    if (self->type == TYPE_COEFFICIENTS)
        return apply_coefficients(self, error);
    if (!delcore_biquad_design(&sections[0], self->type, self->frequency, self->q, self->gain,
                               self->parent.info.rate, error))
        return NULL;
    for (guint i = 1; i < self->sections; i++)
        sections[i] = sections[0];
    return apply(self, sections, self->sections, error);
}

static void gst_delcore_biquad_class_init(GstDelcoreBiquadClass *klass)
{
    gst_delcore_audio_filter_class_describe(
        klass, "DELcore biquad filter",
        "Filters audio through second-order sections, given by type or by coefficients");
#define INSTALL(member, pspec)                                                                     \
    gst_delcore_setting_install(G_OBJECT_CLASS(klass), G_STRUCT_OFFSET(GstDelcoreBiquad, member),  \
                                pspec)
    INSTALL(type, g_param_spec_enum("type", "Type", "The response", biquad_type_get_type(),
                                    TYPE_COEFFICIENTS, GST_DELCORE_CONTROLLABLE));
    INSTALL(frequency,
            g_param_spec_double("frequency", "Frequency",
                                "The corner or centre in hertz, below half the sample rate", 0.1,
                                G_MAXINT / 2.0, 1000, GST_DELCORE_CONTROLLABLE));
    INSTALL(q, g_param_spec_double("q", "Q",
                                   "Quality: higher is narrower, or more resonant; the default is "
                                   "the steepest without a bump",
                                   0.01, 1000, G_SQRT2 / 2, GST_DELCORE_CONTROLLABLE));
    INSTALL(gain, g_param_spec_double("gain", "Gain", "Of a peak or a shelf, in decibels", -60, 60,
                                      0, GST_DELCORE_CONTROLLABLE));
    INSTALL(sections,
            g_param_spec_uint("sections", "Sections", "How many times a type's section is applied",
                              1, DELCORE_MAX_SECTIONS, 1, GST_DELCORE_CONTROLLABLE));
    INSTALL(coefficients, gst_delcore_param_spec_numbers(
                              "coefficients", "Coefficients",
                              "For type=coefficients: <b0,b1,b2,a0,a1,a2,...>, six numbers for "
                              "each of up to 16 sections, as the rows of SciPy's sos"));
#undef INSTALL
    klass->is_neutral = is_neutral;
    klass->create_op = create_op;
}

static void gst_delcore_biquad_init(G_GNUC_UNUSED GstDelcoreBiquad *self)
{
}
