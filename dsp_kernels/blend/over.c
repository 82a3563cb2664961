/* A layer with alpha over the canvas. Subsampled chroma is blended at each of its pixels and then
 * averaged, so that a transparent pixel's colour never shows. */
#include "dsp_kernels/blend/work.h"

typedef struct {
    BlendWork *work;
    DelcoreRect span;         /* the inside, widened to whole chroma samples */
    BlendComponents layer[2]; /* the rows of pixels that share a row of chroma */
    BlendComponents canvas;
    uint8_t *spare[2];
    uint8_t *opacity, *solid; /* constant rows */
} Over;

/* Beyond the layer alpha is 0, but the canvas's last column and row stand for those after them. */
static void fetch_layer_row(const Over *over, const BlendComponents *row, int32_t y)
{
    const BlendWork *work = over->work;
    const BlendParams *params = work->params;
    const DelcoreRect inside = work->inside;
    const int32_t n = over->span.width, skip = inside.x - over->span.x;
    uint8_t *alpha = row->of[COMPONENT_ALPHA];
    BlendComponents shifted;

    y = min32(y, params->height - 1);
    work->rows->planes.fill(alpha, 0, n);
    if (y < inside.y || y >= inside.y + inside.height)
        return;
    for (int32_t c = 0; c < N_COMPONENTS; c++)
        shifted.of[c] = row->of[c] + skip;
    if (params->opacity < 255)
        shifted.of[COMPONENT_ALPHA] = over->spare[0];
    packing_unpack(&work->rows->planes, &params->layer_packing, shifted.of,
                   packing_address(&params->layer_packing, work->layer,
                                   inside.x - params->layer_origin.x, y - params->layer_origin.y),
                   inside.width);
    if (params->blending == BLEND_OPERATOR_SOURCE && !params->is_translucent)
        work->rows->planes.fill(alpha + skip, 255, inside.width);
    else if (params->opacity < 255)
        work->rows->mix(alpha + skip, over->spare[0], over->opacity, inside.width);
    for (int32_t c = 0; c < N_COMPONENTS && over->span.x + n > params->width; c++)
        row->of[c][n - 1] = row->of[c][n - 2];
}

static void mix_subsampled(const Over *over, int32_t component)
{
    const BlendRows *rows = over->work->rows;
    const int32_t last = over->work->params->y_shift, n = over->span.width;
    uint8_t *samples = over->canvas.of[component];
    const uint8_t *const twice[] = {samples, samples};

    for (int32_t i = 0; i <= last; i++) {
        rows->planes.merge2(over->spare[i], twice, n >> 1);
        rows->mix(over->spare[i], over->layer[i].of[component], over->layer[i].of[COMPONENT_ALPHA],
                  n);
    }
    rows->halve(samples, over->spare[0], over->spare[last], n >> 1);
}

/* Lays the layer's @alpha over the canvas's, and returns the weights of the layer's colours: its
 * share of the alpha that the two have together. */
static const uint8_t *mix_alpha(const Over *over, const uint8_t *alpha, int32_t n)
{
    const BlendRows *rows = over->work->rows;
    const BlendOperator blending = over->work->params->blending;
    uint8_t *under = over->canvas.of[COMPONENT_ALPHA];

    if (blending == BLEND_OPERATOR_SOURCE) {
        rows->planes.copy(under, alpha, n);
        return over->solid;
    }
    if (blending == BLEND_OPERATOR_ADD)
        rows->add_saturated(over->spare[1], under, alpha, n);
    rows->mix(under, over->solid, alpha, n);
    rows->divide(over->spare[0], alpha, under, 0, n);
    if (blending == BLEND_OPERATOR_ADD)
        rows->planes.copy(under, over->spare[1], n);
    return over->spare[0];
}

static void mix_samples(const Over *over, const Packing *packing, int32_t y,
                        const BlendComponents *layer)
{
    const BlendWork *work = over->work;
    const BlendParams *params = work->params;
    const DelcoreRect samples =
        rect_subsample(rect_intersect(over->span, work->rect), packing->x_shift, 0);
    const int32_t n_pixels = samples.width << packing->x_shift;
    const uint32_t components = blend_list_components(packing);
    const uint8_t *weights = layer->of[COMPONENT_ALPHA];
    uint8_t *bytes = packing_address(packing, work->output, samples.x, y);

    if (components == 1) {
        work->rows->mix(bytes, layer->of[0], weights, n_pixels);
        return;
    }
    packing_unpack(&work->rows->planes, packing, over->canvas.of, bytes, samples.width);
    if (params->is_translucent)
        weights = mix_alpha(over, weights, n_pixels);
    for (int32_t c = 0; c < 3; c++) {
        if (!(components >> c & 1))
            continue;
        if (c > 0 && params->x_shift > 0)
            mix_subsampled(over, c);
        else
            work->rows->mix(over->canvas.of[c], layer->of[c], weights, n_pixels);
    }
    packing_pack(&work->rows->planes, packing, bytes, over->canvas.to_read, samples.width);
}

void blend_over(BlendWork *work)
{
    const BlendParams *params = work->params;
    const int32_t x_shift = params->x_shift, y_shift = params->y_shift;
    const DelcoreRect chroma = rect_subsample(work->inside, x_shift, y_shift);
    Over over;

    over.work = work;
    over.span = (DelcoreRect){chroma.x << x_shift, chroma.y << y_shift, chroma.width << x_shift,
                              chroma.height << y_shift};
    blend_take_components(work, &over.canvas);
    for (int32_t i = 0; i < 2; i++) {
        blend_take_components(work, &over.layer[i]);
        over.spare[i] = blend_take_row(work);
    }
    over.opacity = blend_take_row(work);
    over.solid = blend_take_row(work);
    work->rows->planes.fill(over.opacity, params->opacity, over.span.width);
    work->rows->planes.fill(over.solid, 255, over.span.width);

    for (int32_t y = over.span.y; y < over.span.y + over.span.height; y += 1 << y_shift) {
        const int32_t n_rows = min32(1 << y_shift, work->rect.y + work->rect.height - y);

        for (int32_t i = 0; i <= y_shift; i++)
            fetch_layer_row(&over, &over.layer[i], y + i);
        for (int32_t k = 0; k < params->n_packings; k++) {
            const Packing *packing = &params->packings[k];

            for (int32_t i = 0; i < (packing->y_shift ? 1 : n_rows); i++)
                mix_samples(&over, packing, (y + i) >> packing->y_shift, &over.layer[i]);
        }
    }
}
