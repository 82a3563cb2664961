#include "dsp_kernels/denoise/denoise.h"

/* One packing's share of a tile. */
typedef struct {
    const DelcoreTile *tile;
    const Packing *packing;
    DelcoreRect samples;
    DelcoreRect known; /* the samples with as much of their halo as the picture has */
} Work;

static uint8_t *address(const Work *work, DenoisePort port, int32_t x, int32_t y)
{
    return packing_address(work->packing, work->tile->views[port], x, y);
}

/* The distances of the latest rows, then their sums. */
static Plane take_lines(Scratch *scratch, const Packing *packing, int32_t width)
{
    return scratch_take_plane(scratch, (width + 2 * DENOISE_REACH) * packing->step,
                              DENOISE_SIDE + 1);
}

static void find_distances(const Work *work, uint8_t *out, int32_t y)
{
    const DenoiseRows *rows = work->tile->rows;
    const DelcoreRect known = work->known;

    y = clamp32(y, known.y, known.y + known.height - 1);
    rows->distance(out, address(work, DENOISE_PORT_INPUT, known.x, y),
                   address(work, DENOISE_PORT_PAST, known.x, y), known.width * work->packing->step);
}

/* Fills @sums, which starts DENOISE_REACH samples before the tile. */
static void sum_distances(const Work *work, uint8_t *sums, const uint8_t *const *distances)
{
    const DenoiseRows *rows = work->tile->rows;
    const int32_t step = work->packing->step;
    const int32_t start = (work->known.x - work->samples.x + DENOISE_REACH) * step;
    const int32_t end = start + work->known.width * step;

    rows->add_rows(sums + start, distances, end - start);
    for (int32_t i = start - 1; i >= 0; i--)
        sums[i] = sums[i + step];
    for (int32_t i = end; i < (work->samples.width + 2 * DENOISE_REACH) * step; i++)
        sums[i] = sums[i - step];
}

static void filter_packing(const Work *work)
{
    const DenoiseParams *params = work->tile->params;
    const DenoiseRows *rows = work->tile->rows;
    const DelcoreRect samples = work->samples;
    const int32_t step = work->packing->step, n = samples.width * step;
    Scratch scratch = {work->tile->scratch, 0};
    const Plane lines = take_lines(&scratch, work->packing, samples.width);
    uint8_t *sums = plane_row(lines, DENOISE_SIDE);
    const uint8_t *distances[DENOISE_SIDE];
    int32_t oldest = DENOISE_SIDE - 1;

    for (int32_t k = 0; k < DENOISE_SIDE; k++) {
        distances[k] = plane_row(lines, k);
        if (params->has_past && k != oldest)
            find_distances(work, plane_row(lines, k), samples.y - DENOISE_REACH + k);
    }
    for (int32_t y = samples.y; y < samples.y + samples.height; y++) {
        const uint8_t *now = address(work, DENOISE_PORT_INPUT, samples.x, y);
        uint8_t *next_past = address(work, DENOISE_PORT_NEXT_PAST, samples.x, y);

        if (params->has_past) {
            find_distances(work, plane_row(lines, oldest), y + DENOISE_REACH);
            oldest = oldest + 1 < DENOISE_SIDE ? oldest + 1 : 0;
            sum_distances(work, sums, distances);
            rows->blend(next_past, now, address(work, DENOISE_PORT_PAST, samples.x, y),
                        sums + DENOISE_REACH * step, step, &params->curve, n);
        } else {
            rows->planes.copy(next_past, now, n);
        }
        rows->planes.copy(address(work, DENOISE_PORT_OUTPUT, samples.x, y), next_past, n);
    }
}

void denoise_process_tile(const DelcoreTile *tile)
{
    const DenoiseParams *params = tile->params;

    for (int32_t i = 0; i < params->n_packings; i++) {
        const Packing *packing = &params->packings[i];
        const Work work = {tile, packing, packing_samples(packing, tile->rect, 0, params->picture),
                           packing_samples(packing, tile->rect, DENOISE_REACH, params->picture)};

        filter_packing(&work);
    }
}

int32_t denoise_measure_scratch(const DenoiseParams *params, DelcoreRect rect)
{
    int32_t most = 0;

    for (int32_t i = 0; i < params->n_packings; i++) {
        const Packing *packing = &params->packings[i];
        /* Planes need an address, but nothing is stored there. */
        Scratch scratch = {(uint8_t *)params, 0};

        take_lines(&scratch, packing, packing_samples(packing, rect, 0, params->picture).width);
        most = max32(most, scratch.used);
    }
    return most;
}

TILE_KERNEL_DEFINE(denoise, DenoiseRows)
