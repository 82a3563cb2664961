/* The portable routines, which define the results. */
#include "dsp_kernels/deep/coding.h"

#define HALF (1 << (DEEP_LERP_BITS - 1))
#define V210_MASK 0xFFC0

FLATTENED static inline int32_t multiply_q15(int32_t a, int32_t b)
{
    return (a * b + HALF) >> DEEP_LERP_BITS;
}

/* Two products, since the difference of two samples takes 17 bits. */
FLATTENED static inline int32_t lerp(int32_t a, int32_t b, int32_t fraction)
{
    return a + multiply_q15(b, fraction) - multiply_q15(a, fraction);
}

FLATTENED static inline uint8_t to_byte(int32_t wide)
{
    return (uint8_t)min32((wide + DEEP_ZERO + 128) >> 8, 255);
}

/* Every @step bytes. */
static void read_component(int16_t *out, const uint8_t *in, int32_t step, const Sample *sample,
                           int32_t n)
{
    Coding coding;

    describe_coding(&coding, sample);
    for (int32_t i = 0; i < n; i++, in += step) {
        const int32_t word = in[coding.high_byte] << 8 | in[1 - coding.high_byte];

        out[i] = (int16_t)((word << coding.headroom & coding.mask) - DEEP_ZERO);
    }
}

void deep_read_words_c(int16_t *const *outs, const uint8_t *in, const Sample *sample, int32_t n)
{
    read_component(outs[0], in, 2, sample, n);
}

void deep_read_pairs_c(int16_t *const *outs, const uint8_t *in, const Sample *sample, int32_t n)
{
    read_component(outs[0], in, 4, sample, n);
    read_component(outs[1], in + 2, 4, sample, n);
}

void deep_read_422_c(int16_t *const *outs, const uint8_t *in, const Sample *sample, int32_t n)
{
    read_component(outs[0], in, 4, sample, 2 * n);
    read_component(outs[1], in + 2, 8, sample, n);
    read_component(outs[2], in + 6, 8, sample, n);
}

static inline void read_fields(const uint8_t *in, int16_t *low, int16_t *middle, int16_t *high)
{
    const uint32_t word = in[0] | in[1] << 8 | in[2] << 16 | (uint32_t)in[3] << 24;

    *low = (int16_t)((int32_t)(word << 6 & V210_MASK) - DEEP_ZERO);
    *middle = (int16_t)((int32_t)(word >> 4 & V210_MASK) - DEEP_ZERO);
    *high = (int16_t)((int32_t)(word >> 14 & V210_MASK) - DEEP_ZERO);
}

void deep_read_v210_c(int16_t *const *outs, const uint8_t *in, const Sample *sample, int32_t n)
{
    int16_t *y = outs[0], *u = outs[1], *v = outs[2];

    (void)sample;
    for (; n > 0; n--, in += 16, y += 6, u += 3, v += 3) {
        read_fields(in, u, y, v);
        read_fields(in + 4, y + 1, u + 1, y + 2);
        read_fields(in + 8, v + 1, y + 3, u + 2);
        read_fields(in + 12, y + 4, v + 2, y + 5);
    }
}

void deep_widen_c(int16_t *out, const uint8_t *in, int32_t n)
{
    for (int32_t i = 0; i < n; i++)
        out[i] = (int16_t)(in[i] * 256 - DEEP_ZERO);
}

void deep_narrow_c(uint8_t *out, const int16_t *const *ins, int32_t n, bool bypass_cache)
{
    const int16_t *in = ins[0];

    (void)bypass_cache;
    for (int32_t i = 0; i < n; i++)
        out[i] = to_byte(in[i]);
}

void deep_narrow_pairs_c(uint8_t *out, const int16_t *const *ins, int32_t n, bool bypass_cache)
{
    const int16_t *even = ins[0], *odd = ins[1];

    (void)bypass_cache;
    for (int32_t i = 0; i < n; i++) {
        out[2 * i] = to_byte(even[i]);
        out[2 * i + 1] = to_byte(odd[i]);
    }
}

void deep_shorten_c(uint8_t *out, const uint8_t *in, const Sample *sample, int32_t n,
                    bool bypass_cache)
{
    const int32_t headroom = deep_get_headroom(sample);

    (void)bypass_cache;
    for (int32_t i = 0; i < n; i++)
        out[i] = to_byte(((in[2 * i] | in[2 * i + 1] << 8) << headroom & 65535) - DEEP_ZERO);
}

void deep_to_rgb_c(uint8_t *out, const int16_t *const *ins, const ConvertRgb *matrix, int32_t n,
                   bool bypass_cache)
{
    const int32_t size = convert_rgb_layout_get_size(matrix->layout);
    const int32_t first = matrix->layout == CONVERT_RGB_ALPHA_FIRST;
    const int16_t *luma = ins[0], *a = ins[1], *b = ins[2];

    (void)bypass_cache;
    for (int32_t i = 0; i < n; i++, out += size) {
        const int32_t grey = matrix->offset + multiply_q15(luma[i], matrix->luma);
        const int32_t chroma =
            multiply_q15(a[i], matrix->green[0]) + multiply_q15(b[i], matrix->green[1]);

        if (size == 4)
            out[first ? 0 : 3] = matrix->alpha;
        out[first] = clamp_u8((grey + multiply_q15(a[i], matrix->outer[0])) >> CONVERT_SUM_BITS);
        out[first + 1] = clamp_u8((grey + chroma) >> CONVERT_SUM_BITS);
        out[first + 2] =
            clamp_u8((grey + multiply_q15(b[i], matrix->outer[1])) >> CONVERT_SUM_BITS);
    }
}

void deep_lerp_c(int16_t *out, const int16_t *a, const int16_t *b, int32_t fraction, int32_t n)
{
    for (int32_t i = 0; i < n; i++)
        out[i] = (int16_t)lerp(a[i], b[i], fraction);
}

void deep_weigh_c(int16_t *out, const int16_t *const *ins, const DeepWeights *weights, int32_t n)
{
    const int16_t *factors = weights->factors;
    const int32_t count = weights->count, offset = weights->offset, shift = weights->shift;

    for (int32_t i = 0; i < n; i++) {
        int32_t sum = offset;

        for (int32_t k = 0; k < count; k += 2)
            sum += ins[k][i] * factors[k] + ins[k + 1][i] * factors[k + 1];
        out[i] = (int16_t)clamp32(sum >> shift, INT16_MIN, INT16_MAX);
    }
}

void deep_double_columns_c(int16_t *out, const DeepPhase *phases, int32_t n)
{
    for (int32_t k = 0; k < 2; k++) {
        const int16_t *in = phases[k].first;
        const int32_t fraction = phases[k].fraction;

        for (int32_t i = 0; i < n; i++)
            out[2 * i + k] = (int16_t)lerp(in[i], in[i + 1], fraction);
    }
}

void deep_halve_columns_c(int16_t *out, const int16_t *in, bool cosited, int32_t n)
{
    for (int32_t i = 0; i < n; i++, in += 2)
        out[i] = (int16_t)lerp(cosited ? lerp(in[0], in[2], HALF) : in[0], in[1], HALF);
}

void deep_pick_columns_c(WidePlane out, WidePlane in, const int16_t *columns, int32_t width,
                         int32_t height)
{
    for (; height > 0; height--, out.data += out.stride, in.data += in.stride)
        for (int32_t i = 0; i < width; i++)
            out.data[i] = in.data[columns[i]];
}

void deep_mirror_c(int16_t *out, const int16_t *in, int32_t n)
{
    for (int32_t i = 0; i < n; i++)
        out[i] = in[n - 1 - i];
}

void deep_transpose_c(WidePlane out, WidePlane in, int32_t width, int32_t height)
{
    for (int32_t x = 0; x < width; x++) {
        int16_t *row = wide_row(out, x);

        for (int32_t y = 0; y < height; y++)
            row[y] = wide_row(in, y)[x];
    }
}

void deep_stretch_c(int16_t *out, const int16_t *in, const DeepLevels *levels, int32_t n)
{
    for (int32_t i = 0; i < n; i++) {
        const int32_t above = clamp32(in[i] + DEEP_ZERO - levels->black, 0, levels->span);
        const int32_t stretched = ((above << levels->shift) * levels->gain) >> DEEP_GAIN_BITS;

        out[i] = (int16_t)(min32(stretched, levels->new_span) + levels->new_black - DEEP_ZERO);
    }
}

void deep_apply_curve(int16_t *out, const int16_t *in, const int16_t *curve, int32_t n)
{
    for (int32_t i = 0; i < n; i++) {
        const int32_t value = in[i] + DEEP_ZERO;
        int32_t octave = value >= 4096 ? 5 : value >= 256;

        octave += 2 * (value >> octave >= 4 * DEEP_CURVE_OCTAVE);
        octave += value >> octave >= 2 * DEEP_CURVE_OCTAVE;

        const int16_t *entry = curve + octave * DEEP_CURVE_OCTAVE + (value >> octave);
        const int32_t rest = value & ((1 << octave) - 1);
        const int32_t rise = 2 * (entry[1] - entry[0]) * rest + (1 << octave >> 1);

        out[i] = (int16_t)clamp32(2 * entry[0] + (rise >> octave), INT16_MIN, INT16_MAX);
    }
}

void deep_fill(int16_t *out, int16_t value, int32_t n)
{
    for (int32_t i = 0; i < n; i++)
        out[i] = value;
}

void deep_rows_init_for_bytes(DeepRows *rows)
{
    rows->read_words = deep_read_words_c;
    rows->read_pairs = deep_read_pairs_c;
    rows->read_422 = deep_read_422_c;
    rows->read_v210 = deep_read_v210_c;
    rows->widen = deep_widen_c;
    rows->narrow = deep_narrow_c;
    rows->narrow_pairs = deep_narrow_pairs_c;
    rows->shorten = deep_shorten_c;
    rows->to_rgb = deep_to_rgb_c;
    rows->lerp = deep_lerp_c;
    rows->weigh = deep_weigh_c;
    rows->double_columns = deep_double_columns_c;
    rows->halve_columns = deep_halve_columns_c;
    rows->pick_columns = deep_pick_columns_c;
    rows->mirror = deep_mirror_c;
    rows->transpose = deep_transpose_c;
    rows->stretch = deep_stretch_c;
    rows->pick_pixels = NULL;
}
