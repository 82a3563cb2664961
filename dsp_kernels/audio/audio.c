#include "dsp_kernels/audio/audio.h"

static void clear(float *samples, int32_t n)
{
    for (int32_t i = 0; i < n; i++)
        samples[i] = 0;
}

static float *scratch_frame(const DelcoreTile *tile, int32_t frame)
{
    return (float *)tile->scratch + frame * ((const AudioParams *)tile->params)->channels;
}

static void load_state(const DelcoreTile *tile)
{
    const AudioParams *params = tile->params;
    const AudioRows *rows = tile->rows;
    const DelcoreView *view = &tile->views[AUDIO_PORT_OLD_STATE][0];
    float *state = (float *)(tile->scratch + view->window.x);
    const int32_t n = view->window.width / (int32_t)sizeof(float);

    if (params->is_fresh)
        clear(state, n);
    else
        rows->copy(state, view->data, n);
}

static void save_state(const DelcoreTile *tile)
{
    const AudioParams *params = tile->params;
    const AudioRows *rows = tile->rows;
    const DelcoreView *view = &tile->views[AUDIO_PORT_NEW_STATE][0];
    const int32_t first = params->n_taps > 0 ? (params->n_frames - 1) % AUDIO_BLOCK + 1 : 0;

    /* A section that is added later starts from rest. */
    if (params->n_taps == 0)
        clear(scratch_frame(tile, 2 * params->n_sections),
              (params->state_frames - 2 * params->n_sections) * params->channels);
    rows->copy(view->data, (const uint8_t *)scratch_frame(tile, first) + view->window.x,
               view->window.width / (int32_t)sizeof(float));
}

/* The frames lie in one block. They join the end of an FIR filter's history, which moves back
 * before each new block. */
static void filter_frames(const DelcoreTile *tile, int32_t first, int32_t n_frames)
{
    const AudioParams *params = tile->params;
    const AudioRows *rows = tile->rows;
    const bool is_s16 = params->sample_size == sizeof(int16_t);
    const int32_t n = n_frames * params->channels;
    const int32_t x = first * params->channels * params->sample_size;
    float *state = scratch_frame(tile, 0);
    float *input = scratch_frame(tile, params->state_frames + first % AUDIO_BLOCK);
    float *output = scratch_frame(tile, params->state_frames + AUDIO_BLOCK);

    if (params->n_taps > 0 && first > 0 && first % AUDIO_BLOCK == 0)
        rows->copy(state, scratch_frame(tile, AUDIO_BLOCK),
                   params->state_frames * params->channels);
    if (params->is_silent)
        clear(input, n);
    else
        (is_s16 ? rows->from_s16 : rows->clean_f32)(
            input, delcore_view_at(&tile->views[AUDIO_PORT_INPUT][0], x, 0), n);
    if (params->n_taps > 0)
        rows->fir(output, input, params->coefficients, params->n_taps, params->channels, n);
    else
        rows->cascade(output, input, params->coefficients, params->n_sections, state,
                      params->channels, n_frames);
    (is_s16 ? rows->to_s16 : rows->clean_f32)(
        delcore_view_at(&tile->views[AUDIO_PORT_OUTPUT][0], x, 0), output, n);
}

void audio_process_tile(const DelcoreTile *tile)
{
    const AudioParams *params = tile->params;
    const int32_t start = tile->rect.x - params->state_frames;
    const int32_t end = min32(start + tile->rect.width, params->n_frames);

    if (!rect_is_empty(tile->views[AUDIO_PORT_OLD_STATE][0].window))
        load_state(tile);
    for (int32_t first = max32(start, 0), next; first < end; first = next) {
        next = min32(round_up(first + 1, AUDIO_BLOCK), end);
        filter_frames(tile, first, next - first);
    }
    if (!rect_is_empty(tile->views[AUDIO_PORT_NEW_STATE][0].window))
        save_state(tile);
}

TILE_KERNEL_DEFINE(audio, AudioRows)
