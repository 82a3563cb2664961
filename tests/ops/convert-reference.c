#include "tests/ops/convert-reference.h"

#include <math.h>

typedef struct {
    gdouble black, luma_span, chroma_span, grey, largest;
    gdouble red, blue;
} Coding;

static Coding coding_of(const TestFrame *frame, DelcoreMatrix matrix)
{
    /* By number, since the numbers are part of the binary interface. */
    static const GstVideoColorMatrix matrices[REFERENCE_N_MATRICES] = {
        GST_VIDEO_COLOR_MATRIX_BT601, GST_VIDEO_COLOR_MATRIX_BT709, GST_VIDEO_COLOR_MATRIX_BT2020,
        GST_VIDEO_COLOR_MATRIX_FCC, GST_VIDEO_COLOR_MATRIX_SMPTE240M};
    const gboolean limited =
        frame->info.range == DELCORE_RANGE_LIMITED ||
        (frame->info.range == DELCORE_RANGE_DEFAULT && GST_VIDEO_FORMAT_INFO_IS_YUV(frame->format));
    /* As BT.2100 has it. */
    const gdouble unit = 1 << MAX((gint)frame->format->depth[0] - 8, 0), largest = 256 * unit - 1;
    Coding coding = {limited ? 16 * unit : 0,
                     limited ? 219 * unit : largest,
                     limited ? 224 * unit : largest,
                     128 * unit,
                     largest,
                     0,
                     0};

    g_assert_true(gst_video_color_matrix_get_Kr_Kb(matrices[matrix], &coding.red, &coding.blue));
    return coding;
}

static void decode(const TestFrame *frame, gdouble v[3])
{
    const Coding coding = coding_of(frame, frame->info.matrix);

    if (GST_VIDEO_FORMAT_INFO_IS_RGB(frame->format)) {
        for (gint c = 0; c < 3; c++)
            v[c] = (v[c] - coding.black) / coding.luma_span;
        return;
    }

    const gdouble luma = (v[0] - coding.black) / coding.luma_span;
    const gdouble blue = luma + 2 * (1 - coding.blue) * (v[1] - coding.grey) / coding.chroma_span;
    const gdouble red = luma + 2 * (1 - coding.red) * (v[2] - coding.grey) / coding.chroma_span;

    v[0] = red;
    v[1] = (luma - coding.red * red - coding.blue * blue) / (1 - coding.red - coding.blue);
    v[2] = blue;
}

static gdouble encode(const TestFrame *frame, DelcoreMatrix matrix, const gdouble rgb[3], gint c)
{
    const Coding coding = coding_of(frame, matrix);
    const gdouble luma =
        coding.red * rgb[0] + (1 - coding.red - coding.blue) * rgb[1] + coding.blue * rgb[2];

    if (GST_VIDEO_FORMAT_INFO_IS_RGB(frame->format))
        return coding.black + coding.luma_span * rgb[c];
    if (c == 0)
        return coding.black + coding.luma_span * luma;
    return coding.grey + coding.chroma_span * (c == 1 ? (rgb[2] - luma) / (2 * (1 - coding.blue))
                                                      : (rgb[0] - luma) / (2 * (1 - coding.red)));
}

/* Three neighbouring samples of the input, and how much of each goes into one of the output. */
typedef struct {
    gint first;
    gdouble weights[3];
} Taps;

static Taps find_taps(gint index, gboolean from_half, gboolean from_cosited, gboolean to_half,
                      gboolean to_cosited, DelcoreChromaResampler resampler)
{
    const gboolean nearest = resampler == DELCORE_CHROMA_NEAREST;

    if (!from_half && to_half)
        return to_cosited && !nearest ? (Taps){2 * index - 1, {0.25, 0.5, 0.25}}
                                      : (Taps){2 * index, {0.5, 0.5, 0}};
    if (!from_half || nearest)
        return (Taps){from_half && !to_half ? index / 2 : index, {1, 0, 0}};

    const gdouble pixel = to_half ? 2 * index + (to_cosited ? 0 : 0.5) : index;
    const gdouble position = (pixel - (from_cosited ? 0 : 0.5)) / 2;
    const gdouble fraction = position - floor(position);

    return (Taps){(gint)floor(position), {1 - fraction, fraction, 0}};
}

static gdouble read_sample(const TestFrame *frame, gint c, gint x, gint y)
{
    const gint depth = (gint)frame->format->depth[c], value = test_frame_get(frame, c, x, y);

    return depth >= 8 ? value : (value << (8 - depth) | value >> (2 * depth - 8));
}

gdouble reference_convert(const TestFrame *input, const TestFrame *output,
                          DelcoreChromaResampler resampler, gint component, gint x, gint y)
{
    const GstVideoFormatInfo *from = input->format, *to = output->format;
    /* The grey of a YUV picture is its own luma. */
    const gboolean keeps_luma =
        GST_VIDEO_FORMAT_INFO_IS_GRAY(to) && GST_VIDEO_FORMAT_INFO_IS_YUV(from);
    const gdouble grey = coding_of(input, input->info.matrix).grey;
    gdouble values[3] = {0, grey, grey};

    if (component == 3)
        return from->n_components == 4 ? test_frame_get(input, 3, x, y) : 255;
    for (gint c = 0; c < MIN((gint)from->n_components, 3); c++) {
        const Taps across =
            find_taps(x, (gboolean)from->w_sub[c], input->info.cosited_x,
                      (gboolean)to->w_sub[component], output->info.cosited_x, resampler);
        const Taps down =
            find_taps(y, (gboolean)from->h_sub[c], input->info.cosited_y,
                      (gboolean)to->h_sub[component], output->info.cosited_y, resampler);

        values[c] = 0;
        for (gint j = 0; j < 3 && down.weights[j] != 0; j++)
            for (gint i = 0; i < 3 && across.weights[i] != 0; i++)
                values[c] += down.weights[j] * across.weights[i] *
                             read_sample(input, c, across.first + i, down.first + j);
    }
    decode(input, values);

    const gdouble value =
        encode(output, keeps_luma ? input->info.matrix : output->info.matrix, values, component);

    return CLAMP(value, 0, coding_of(output, output->info.matrix).largest);
}
