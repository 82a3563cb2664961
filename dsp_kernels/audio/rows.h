/* The audio routines. Every version of one keeps the definition's order of operations. */
#pragma once

#include <stdint.h>

#define AUDIO_MAX_CHANNELS 8
#define AUDIO_MAX_SECTIONS 16

/* F32 samples of a magnitude outside these, NaN too, count as 0. Denormals are slow,
 * and processors disagree about them and about the bits of a NaN. */
#define AUDIO_QUIETEST audio_power_of_two(-60)
#define AUDIO_LOUDEST audio_power_of_two(60)
/* Added to a section's state at each step, so that silence never lets it decay into
 * denormals. */
#define AUDIO_BIAS audio_power_of_two(-80)

/* Made at run time: a float constant would be data, which firmware cannot have. */
static inline float audio_power_of_two(volatile int32_t exponent)
{
    const union {
        int32_t bits;
        float value;
    } number = {(127 + exponent) << 23};

    return number.value;
}

/* A section is a state-variable filter: in single precision the direct forms lose low frequencies
 * in their own noise, and jump when their coefficients change. Its states are `band` and `low`,
 * and `rest` is the input less `low`. */
typedef enum {
    SECTION_DAMPING,  /* of band into band */
    SECTION_COUPLING, /* of rest into band, and of band into low */
    SECTION_LEAK,     /* of rest into low */
    SECTION_REST_GAIN,
    SECTION_BAND_GAIN,
    SECTION_LOW_GAIN,
    SECTION_SIZE,
} SectionCoefficient;

/* Here @n counts samples. S16 keeps its scale as floats. */
typedef void AudioConvert(void *out, const void *in, int32_t n);
/* out[i] is the sum of taps[k] * in[i - k * channels], in the order k = 0, 8, 16, ..., 1, 9, 17 and
 * so on. Vectors of outputs that are 8 frames apart can then hand their inputs on. */
#define AUDIO_TAP_STEP 8
typedef void AudioFir(float *out, const float *in, const float *taps, int32_t n_taps,
                      int32_t channels, int32_t n);
/* Here @n counts frames. @out does not overlap @in. */
typedef void AudioCascade(float *out, const float *in, const float *sections, int32_t n_sections,
                          float *state, int32_t channels, int32_t n);

typedef struct {
    AudioConvert *copy; /* of floats; @out may overlap @in from before it */
    AudioConvert *clean_f32;
    AudioConvert *from_s16;
    AudioConvert *to_s16;
    AudioFir *fir;
    AudioCascade *cascade;
} AudioRows;

AudioConvert audio_clean_f32_c, audio_from_s16_c, audio_to_s16_c;
AudioFir audio_fir_c;
AudioCascade audio_cascade_c;

void audio_rows_use_simd(AudioRows *rows);
