#include "dsp_kernels/audio/audio.h"

static void copy(void *out, const void *in, int32_t n)
{
    for (int32_t i = 0; i < n; i++)
        ((float *)out)[i] = ((const float *)in)[i];
}

void audio_clean_f32_c(void *out, const void *in, int32_t n)
{
    const float quietest = AUDIO_QUIETEST;
    const float loudest = AUDIO_LOUDEST;

    for (int32_t i = 0; i < n; i++) {
        const float sample = ((const float *)in)[i];
        const float size = sample < 0 ? -sample : sample;

        ((float *)out)[i] = size >= quietest && size <= loudest ? sample : 0;
    }
}

void audio_from_s16_c(void *out, const void *in, int32_t n)
{
    for (int32_t i = 0; i < n; i++)
        ((float *)out)[i] = ((const int16_t *)in)[i];
}

void audio_to_s16_c(void *out, const void *in, int32_t n)
{
    const float lowest = -audio_power_of_two(15), highest = -lowest - audio_power_of_two(0);
    /* Adding this leaves a float no bits for a fraction, and so rounds it to even. */
    const float rounder = audio_power_of_two(23) + audio_power_of_two(22);

    for (int32_t i = 0; i < n; i++) {
        float sample = ((const float *)in)[i];

        sample = sample > lowest ? sample : lowest;
        sample = sample < highest ? sample : highest;
        sample += rounder;
        ((int16_t *)out)[i] = (int16_t)(sample - rounder);
    }
}

void audio_fir_c(float *out, const float *in, const float *taps, int32_t n_taps, int32_t channels,
                 int32_t n)
{
    int32_t i = 0;

    /* Four sums at once, since each addition waits for the one before. */
    for (; i + 4 <= n; i += 4) {
        float a = 0, b = 0, c = 0, d = 0;

        for (int32_t phase = 0; phase < AUDIO_TAP_STEP; phase++)
            for (int32_t k = phase; k < n_taps; k += AUDIO_TAP_STEP) {
                const float *samples = &in[i - k * channels];

                a += taps[k] * samples[0];
                b += taps[k] * samples[1];
                c += taps[k] * samples[2];
                d += taps[k] * samples[3];
            }
        out[i] = a;
        out[i + 1] = b;
        out[i + 2] = c;
        out[i + 3] = d;
    }
    for (; i < n; i++) {
        float sum = 0;

        for (int32_t phase = 0; phase < AUDIO_TAP_STEP; phase++)
            for (int32_t k = phase; k < n_taps; k += AUDIO_TAP_STEP)
                sum += taps[k] * in[i - k * channels];
        out[i] = sum;
    }
}

void audio_cascade_c(float *out, const float *in, const float *sections, int32_t n_sections,
                     float *state, int32_t channels, int32_t n)
{
    const float bias = AUDIO_BIAS;

    for (int32_t s = 0; s < n_sections; s++, in = out, state += 2 * channels) {
        const float *c = &sections[s * SECTION_SIZE];

        for (int32_t channel = 0; channel < channels; channel++) {
            float band = state[channel], low = state[channels + channel];

            for (int32_t i = channel; i < n * channels; i += channels) {
                const float rest = in[i] - low;

                out[i] = c[SECTION_REST_GAIN] * rest +
                         (c[SECTION_BAND_GAIN] * band + c[SECTION_LOW_GAIN] * low);
                low += c[SECTION_COUPLING] * band + c[SECTION_LEAK] * rest;
                band = (band + bias) + c[SECTION_DAMPING] * band + c[SECTION_COUPLING] * rest;
            }
            state[channel] = band;
            state[channels + channel] = low;
        }
    }
}

void audio_rows_init(AudioRows *rows)
{
    rows->copy = copy;
    rows->clean_f32 = audio_clean_f32_c;
    rows->from_s16 = audio_from_s16_c;
    rows->to_s16 = audio_to_s16_c;
    rows->fir = audio_fir_c;
    rows->cascade = audio_cascade_c;
}
