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

/* The known part of a row, or of the nearest that the picture has. */
static const uint8_t *known_row(const Work *work, DenoisePort port, int32_t y)
{
    const DelcoreRect known = work->known;

    return address(work, port, known.x, clamp32(y, known.y, known.y + known.height - 1));
}

/* Fills @sums, which starts DENOISE_REACH samples before the tile, for the square whose last row
 * is @y. That row's distances replace the first of @distances, which then moves to the end. */
static void sum_distances(const Work *work, uint8_t *sums, uint8_t **distances, int32_t y)
{
    const DenoiseRows *rows = work->tile->rows;
    const int32_t step = work->packing->step;
    const int32_t start = (work->known.x - work->samples.x + DENOISE_REACH) * step;
    const int32_t end = start + work->known.width * step;
    uint8_t *latest = distances[0];

    rows->add_rows(sums + start, latest, known_row(work, DENOISE_PORT_INPUT, y),
                   known_row(work, DENOISE_PORT_PAST, y), (const uint8_t *const *)distances + 1,
                   end - start);
    for (int32_t k = 0; k < DENOISE_SIDE; k++)
        distances[k] = k + 1 < DENOISE_SIDE ? distances[k + 1] : latest;
    for (int32_t i = start - 1; i >= 0; i--)
        sums[i] = sums[i + step];
    for (int32_t i = end; i < (work->samples.width + 2 * DENOISE_REACH) * step; i++)
        sums[i] = sums[i - step];
}

static void copy_packing(const Work *work)
{
    const DenoiseRows *rows = work->tile->rows;
    const DelcoreRect samples = work->samples;
    const int32_t n = samples.width * work->packing->step;

    for (int32_t y = samples.y; y < samples.y + samples.height; y++) {
        const uint8_t *now = address(work, DENOISE_PORT_INPUT, samples.x, y);

        rows->planes.copy(address(work, DENOISE_PORT_NEXT_PAST, samples.x, y), now, n);
        rows->planes.copy(address(work, DENOISE_PORT_OUTPUT, samples.x, y), now, n);
    }
}

static void filter_packing(const Work *work)
{
    const DenoiseParams *params = work->tile->params;
    const DenoiseRows *rows = work->tile->rows;
    const DelcoreRect samples = work->samples;
    const int32_t step = work->packing->step;
    Scratch scratch = {work->tile->scratch, 0};
    const Plane lines = take_lines(&scratch, work->packing, samples.width);
    uint8_t *sums = plane_row(lines, DENOISE_SIDE), *distances[DENOISE_SIDE];

    for (int32_t k = 0; k < DENOISE_SIDE; k++) {
        const int32_t y = samples.y - DENOISE_REACH - 1 + k;

        distances[k] = plane_row(lines, k);
        if (k > 0)
            rows->distance(distances[k], known_row(work, DENOISE_PORT_INPUT, y),
                           known_row(work, DENOISE_PORT_PAST, y), work->known.width * step);
    }
    for (int32_t y = samples.y; y < samples.y + samples.height; y++) {
        sum_distances(work, sums, distances, y + DENOISE_REACH);
        rows->blend(address(work, DENOISE_PORT_NEXT_PAST, samples.x, y),
                    address(work, DENOISE_PORT_OUTPUT, samples.x, y),
                    address(work, DENOISE_PORT_INPUT, samples.x, y),
                    address(work, DENOISE_PORT_PAST, samples.x, y), sums + DENOISE_REACH * step,
                    step, &params->curve, samples.width * step);
    }
}

void denoise_process_tile(const DelcoreTile *tile)
{
    const DenoiseParams *params = tile->params;

    for (int32_t i = 0; i < params->n_packings; i++) {
        const Packing *packing = &params->packings[i];
        const Work work = {tile, packing, packing_samples(packing, tile->rect, 0, params->picture),
                           packing_samples(packing, tile->rect, DENOISE_REACH, params->picture)};

        if (params->has_past)
            filter_packing(&work);
        else
            copy_packing(&work);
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
