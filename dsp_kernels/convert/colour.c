/* The colour matrix. Chroma changes its grid in 16 bits here, so that it is rounded only once. */
#include "dsp_kernels/convert/strip.h"

typedef struct {
    ConvertWork *work;
    DelcoreRect region;
    Components pixels;
    DelcoreRect pixel_region; /* with the neighbours that averaging needs */
    Components chroma;
    DelcoreRect chroma_region;
} Mixing;

static int16_t *take_wide_row(ConvertWork *work, int32_t n)
{
    return scratch_take(&work->scratch, 2 * n + CONVERT_OVERREAD);
}

static DelcoreRect find_chroma_region(const ConvertParams *params, DelcoreRect region)
{
    const ConvertUpsampling *x = &params->upsampling_x, *y = &params->upsampling_y;

    return rect_from_edges(convert_quarters_at(x, region.x) >> 2,
                           convert_quarters_at(y, region.y) >> 2,
                           (convert_quarters_at(x, region.x + region.width - 1) + 7) >> 2,
                           (convert_quarters_at(y, region.y + region.height - 1) + 7) >> 2);
}

static DelcoreRect find_pixel_region(const ConvertParams *params, DelcoreRect region)
{
    if (!params->narrows)
        return region;

    const int32_t x_shift = params->chroma_x_shift, y_shift = params->chroma_y_shift;
    const DelcoreRect chroma = rect_subsample(region, x_shift, y_shift);

    return rect_from_edges(
        (chroma.x << x_shift) - params->cosited_x, (chroma.y << y_shift) - params->cosited_y,
        (chroma.x + chroma.width) << x_shift, (chroma.y + chroma.height) << y_shift);
}

static const uint8_t *pixel_row(const Mixing *mixing, int32_t component, int32_t y)
{
    return plane_row(mixing->pixels.planes[component], y - mixing->pixel_region.y) +
           (mixing->region.x - mixing->pixel_region.x);
}

static void widen_one(const ConvertRows *rows, int16_t *out, const uint8_t *in, int32_t n)
{
    rows->widen(out, &(ConvertBlend){{in, in, in}, {256, 0, 0}, 1}, n);
}

/* Brings a chroma component to the pixels of the row that lies at @quarters on the upsampling grid.
 */
static void upsample(const Mixing *mixing, int32_t component, int32_t quarters, int16_t *out,
                     int16_t *buffer)
{
    const ConvertRows *rows = mixing->work->rows;
    const ConvertUpsampling *x = &mixing->work->params->upsampling_x;
    const Plane plane = mixing->chroma.planes[component];
    const uint8_t *upper = plane_row(plane, (quarters >> 2) - mixing->chroma_region.y);
    const bool expands = x->shift == 1;
    const int16_t unit = expands ? 16 : 64, fraction = (int16_t)(quarters & 3);
    const ConvertBlend blend = {{upper, fraction ? upper + plane.stride : upper, upper},
                                {(int16_t)((4 - fraction) * unit), (int16_t)(fraction * unit), 0},
                                (int16_t)(fraction ? 2 : 1)};

    rows->widen(expands ? buffer : out, &blend, mixing->chroma_region.width);
    if (!expands)
        return;

    const int32_t even = convert_quarters_at(x, mixing->region.x) - 4 * mixing->chroma_region.x;
    const int32_t odd = convert_quarters_at(x, mixing->region.x + 1) - 4 * mixing->chroma_region.x;

    rows->expand(out, buffer + (even >> 2), even & 3, buffer + (odd >> 2), odd & 3,
                 (mixing->region.width + 1) >> 1);
}

/* Writes the output itself. */
static void mix_to_rgb(const Mixing *mixing)
{
    const ConvertWork *work = mixing->work;
    const ConvertParams *params = work->params;
    const ConvertUpsampling *across = &params->upsampling_x;
    const DelcoreRect region = mixing->region;
    ConvertYuvRow row;

    row.step = 1 << across->shift;
    row.quarters = region.x * row.step + across->offset - 4 * mixing->chroma_region.x;
    row.interpolates = across->fraction_mask != 0;
    row.bypass_cache = work->bypass_cache;
    row.out_stride = row.bypass_cache ? work->output->stride : 0;
    for (int32_t y = region.y; work->rows && y < region.y + region.height; y++) {
        const int32_t quarters = convert_quarters_at(&params->upsampling_y, y);

        row.luma = pixel_row(mixing, 0, y);
        row.lower_quarters = quarters & 3;
        for (int32_t k = 0; k < 2; k++) {
            const Plane plane = mixing->chroma.planes[1 + (k ^ params->v_first)];

            row.upper[k] = plane_row(plane, (quarters >> 2) - mixing->chroma_region.y);
            row.lower[k] = row.upper[k] + (row.lower_quarters ? plane.stride : 0);
        }
        work->rows->to_rgb(packing_address(params->targets, work->output, region.x, y), &row,
                           &params->rgb, region.width);
    }
}

/* The components that have a sample for each pixel, from chroma on the upsampling grid. */
static void mix_upsampled(const Mixing *mixing, const Components *result)
{
    ConvertWork *work = mixing->work;
    const ConvertParams *params = work->params;
    const DelcoreRect region = mixing->region;
    int16_t *luma = take_wide_row(work, region.width);
    int16_t *const wide[] = {luma, take_wide_row(work, region.width),
                             take_wide_row(work, region.width)};
    int16_t *buffer = take_wide_row(work, mixing->chroma_region.width);
    int32_t upsampled = INT32_MIN;

    for (int32_t y = region.y; work->rows && y < region.y + region.height; y++) {
        const int32_t quarters = convert_quarters_at(&params->upsampling_y, y);

        for (int32_t c = 1; c < 3 && quarters != upsampled; c++)
            upsample(mixing, c, quarters, wide[c], buffer);
        upsampled = quarters;
        widen_one(work->rows, luma, pixel_row(mixing, 0, y), region.width);
        for (int32_t c = 0; c < params->n_full_size; c++)
            work->rows->mix16(plane_row(result->planes[c], y - region.y),
                              (const int16_t *const *)wide, &params->matrix[c], region.width);
    }
}

static void mix_planes(const ConvertWork *work, Plane out, const Plane *planes, int32_t component,
                       DelcoreRect region)
{
    for (int32_t y = 0; work->rows && y < region.height; y++) {
        const uint8_t *const ins[] = {plane_row(planes[0], y), plane_row(planes[1], y),
                                      plane_row(planes[2], y)};

        work->rows->mix8(plane_row(out, y), ins, &work->params->matrix[component], region.width);
    }
}

static ConvertBlend blend_for_narrowing(const ConvertParams *params, Plane plane, int32_t y)
{
    const uint8_t *top = plane_row(plane, y << params->chroma_y_shift);

    if (params->chroma_y_shift == 0)
        return (ConvertBlend){{top, top, top}, {64, 0, 0}, 1};
    if (!params->cosited_y)
        return (ConvertBlend){{top, top + plane.stride, top}, {32, 32, 0}, 2};
    return (ConvertBlend){{top, top + plane.stride, top + 2 * plane.stride}, {16, 32, 16}, 3};
}

static void mix_narrowed(const Mixing *mixing, DelcoreRect chroma, const Components *result)
{
    ConvertWork *work = mixing->work;
    int16_t *buffer = take_wide_row(work, mixing->pixel_region.width);
    int16_t *const wide[] = {take_wide_row(work, chroma.width), take_wide_row(work, chroma.width),
                             take_wide_row(work, chroma.width)};

    for (int32_t y = 0; work->rows && y < chroma.height; y++) {
        for (int32_t c = 0; c < 3; c++) {
            const ConvertBlend blend =
                blend_for_narrowing(work->params, mixing->pixels.planes[c], y);

            work->rows->widen(buffer, &blend, mixing->pixel_region.width);
            work->rows->narrow(wide[c], buffer, work->params->cosited_x, chroma.width);
        }
        for (int32_t c = 1; c < 3; c++)
            work->rows->mix16(plane_row(result->planes[c], y), (const int16_t *const *)wide,
                              &work->params->matrix[c], chroma.width);
    }
}

FLATTENED static void mix_chroma(const Mixing *mixing, const Components *targets,
                                 const Components *none, Components *result)
{
    ConvertWork *work = mixing->work;
    const DelcoreRect chroma =
        rect_subsample(mixing->region, work->params->chroma_x_shift, work->params->chroma_y_shift);
    Components fetched;

    for (int32_t c = 1; c < 3; c++)
        result->planes[c] =
            convert_plane_or_new(work, targets->planes[c], chroma.width, chroma.height);
    if (work->params->narrows) {
        mix_narrowed(mixing, chroma, result);
        return;
    }
    components_clear(&fetched);
    convert_fetch(work, CONVERT_GRID_CHROMA, chroma, none, &fetched);
    /* From one YUV to another, luma has no part in chroma. */
    fetched.planes[0] = fetched.planes[1];
    for (int32_t c = 1; c < 3; c++)
        mix_planes(work, result->planes[c], fetched.planes, c, chroma);
}

void convert_through_matrix(ConvertWork *work, DelcoreRect region, const Components *targets,
                            Components *result)
{
    const ConvertParams *params = work->params;
    Components none;
    Mixing mixing;
    Plane pixels[N_COMPONENTS];

    components_clear(&none);
    components_clear(&mixing.pixels);
    components_clear(&mixing.chroma);
    mixing.work = work;
    mixing.region = region;
    mixing.pixel_region = find_pixel_region(params, region);
    mixing.chroma_region = find_chroma_region(params, region);
    convert_fetch(work, CONVERT_GRID_PIXELS, mixing.pixel_region, &none, &mixing.pixels);
    convert_fetch(work, CONVERT_GRID_UPSAMPLING, mixing.chroma_region, &none, &mixing.chroma);
    if (params->has_rgb) {
        mix_to_rgb(&mixing);
        return;
    }
    convert_fill_in_absent(work, &mixing.pixels, mixing.pixel_region.width);
    for (int32_t c = 0; c < N_COMPONENTS; c++)
        pixels[c] = plane_at(mixing.pixels.planes[c], region.x - mixing.pixel_region.x,
                             region.y - mixing.pixel_region.y);

    result->planes[COMPONENT_ALPHA] = pixels[COMPONENT_ALPHA];
    for (int32_t c = 0; c < params->n_full_size; c++) {
        result->planes[c] =
            convert_plane_or_new(work, targets->planes[c], region.width, region.height);
        if (!mixing.chroma.planes[1].data)
            mix_planes(work, result->planes[c], pixels, c, region);
    }
    if (mixing.chroma.planes[1].data)
        mix_upsampled(&mixing, result);
    if (params->chroma_x_shift > 0)
        mix_chroma(&mixing, targets, &none, result);
}
