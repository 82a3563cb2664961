#include "tests/ops/compose-reference.h"

#include <math.h>

static gboolean has_alpha(const TestFrame *frame)
{
    return GST_VIDEO_FORMAT_INFO_HAS_ALPHA(frame->format);
}

static gdouble black_of(const TestFrame *frame, gint c)
{
    if (!GST_VIDEO_FORMAT_INFO_IS_YUV(frame->format) || c == 3)
        return 0;
    return c > 0 ? 128 : frame->info.range == DELCORE_RANGE_FULL ? 0 : 16;
}

static gdouble full_scale(const TestFrame *frame, gint c)
{
    return (1 << frame->format->depth[c]) - 1;
}

static gdouble get_pixel(const TestFrame *frame, gint c, gint x, gint y)
{
    return test_frame_get(frame, c, x >> frame->format->w_sub[c], y >> frame->format->h_sub[c]) *
           255 / full_scale(frame, c);
}

/* Porter and Duff's "over", or the layer's other operator, at one pixel. */
static gdouble blend_pixel(const TestFrame *canvas, const TestFrame *picture,
                           const DelcoreLayer *layer, gint c, gint x, gint y)
{
    const gint64 u = (gint64)x - layer->place.x, v = (gint64)y - layer->place.y;
    const gdouble under = get_pixel(canvas, c, x, y), black = black_of(picture, c);
    /* A picture that shares the canvas's chroma grid covers whole samples of it. */
    const gint width = test_frame_get_width(picture, c % 3) << picture->format->w_sub[c % 3];
    const gint height = test_frame_get_height(picture, c % 3) << picture->format->h_sub[c % 3];

    if (u < 0 || v < 0 || u >= width || v >= height || layer->alpha * 255 < 1)
        return under;

    const gdouble own = has_alpha(picture) ? get_pixel(picture, 3, (gint)u, (gint)v) / 255 : 1;
    const gdouble above = own * layer->alpha;
    const gdouble below = (has_alpha(canvas) ? get_pixel(canvas, 3, x, y) / 255 : 1) * (1 - above);

    if (c == 3 && layer->blending == DELCORE_OPERATOR_SOURCE)
        return 255 * above;
    if (c == 3 && layer->blending == DELCORE_OPERATOR_ADD)
        return MIN(255 * above + under, 255);
    if (c == 3)
        return 255 * (above + below);

    const gdouble over = get_pixel(picture, c, (gint)u, (gint)v);
    const gdouble share =
        layer->premultiplied ? (over - black) * layer->alpha + black * above : over * above;

    if (layer->blending == DELCORE_OPERATOR_SOURCE)
        return over;
    return above + below > 0 ? (share + under * below) / (above + below) : under;
}

void reference_blend(TestFrame *canvas, const TestFrame *picture, const DelcoreLayer *layer)
{
    for (gint c = 0; c < test_frame_count_components(canvas); c++) {
        const gint across = 1 << canvas->format->w_sub[c], down = 1 << canvas->format->h_sub[c];

        for (gint y = 0; y < test_frame_get_height(canvas, c); y++) {
            for (gint x = 0; x < test_frame_get_width(canvas, c); x++) {
                gdouble sum = 0;

                for (gint i = 0; i < across * down; i++)
                    sum += blend_pixel(canvas, picture, layer, c,
                                       MIN(x * across + i % across, canvas->info.width - 1),
                                       MIN(y * down + i / across, canvas->info.height - 1));

                const gdouble mean = CLAMP(sum / (across * down), 0, 255);

                test_frame_set(canvas, c, x, y, (gint)lround(mean * full_scale(canvas, c) / 255));
            }
        }
    }
}

static gint background_at(const TestFrame *canvas, DelcoreBackground background, gint c, gint x,
                          gint y)
{
    const gint black = (gint)black_of(canvas, c);

    if (background == DELCORE_BACKGROUND_TRANSPARENT)
        return 0;
    if (c == 3)
        return 255;
    if (black == 128 || background == DELCORE_BACKGROUND_BLACK)
        return black;
    if (background == DELCORE_BACKGROUND_WHITE)
        return black ? 235 : 255;
    return (x / 8 + y / 8) % 2 ? 160 : 80;
}

void reference_paint_background(TestFrame *canvas, DelcoreBackground background)
{
    for (gint c = 0; c < test_frame_count_components(canvas); c++)
        for (gint y = 0; y < test_frame_get_height(canvas, c); y++)
            for (gint x = 0; x < test_frame_get_width(canvas, c); x++)
                test_frame_set(canvas, c, x, y,
                               background_at(canvas, background, c, x, y) >>
                                   (8 - canvas->format->depth[c]));
}

static gint mean_of_block(const TestFrame *frame, gint c, gint x, gint y, gint block_size)
{
    const gint across = block_size >> frame->format->w_sub[c];
    const gint down = block_size >> frame->format->h_sub[c];
    const gint right = MIN((x / across + 1) * across, test_frame_get_width(frame, c));
    const gint bottom = MIN((y / down + 1) * down, test_frame_get_height(frame, c));
    gdouble sum = 0, count = 0;

    for (gint v = y / down * down; v < bottom; v++)
        for (gint u = x / across * across; u < right; u++, count++)
            sum += test_frame_get(frame, c, u, v);
    return (gint)lround(sum / count);
}

/* Whether the chroma sample that holds @pixel has any of its visible pixels in the run. */
static gboolean is_covered(gint pixel, gint shift, gint start, gint size, gint limit)
{
    const gint first = pixel >> shift << shift;

    return MAX(first, start) < MIN(MIN(first + (1 << shift), limit), start + size);
}

void reference_mask(TestFrame *canvas, const DelcoreMask *mask, const gint *components)
{
    g_autoptr(TestFrame) before = test_frame_copy(canvas);
    const GstVideoFormatInfo *format = canvas->format;
    const DelcoreRect place = mask->place;

    for (gint c = 0; c < test_frame_count_components(canvas); c++)
        for (gint y = 0; y < test_frame_get_height(canvas, c); y++)
            for (gint x = 0; x < test_frame_get_width(canvas, c); x++)
                if (is_covered(x << format->w_sub[c], format->w_sub[1], place.x, place.width,
                               canvas->info.width) &&
                    is_covered(y << format->h_sub[c], format->h_sub[1], place.y, place.height,
                               canvas->info.height))
                    test_frame_set(canvas, c, x, y,
                                   mask->block_size
                                       ? mean_of_block(before, c, x, y, mask->block_size)
                                       : components[c] >> (8 - format->depth[c]));
}
