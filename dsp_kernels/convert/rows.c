#include "dsp_kernels/convert/convert.h"

/* A macro, since a compiler that does not optimise would call a function for each sample. */
#define LERP(a, b, fraction) ((uint8_t)((a) + ((((b) - (a)) * (fraction) + 128) >> 8)))

void convert_lerp_c(uint8_t *out, const uint8_t *a, const uint8_t *b, int32_t fraction,
                    intptr_t ahead, int32_t n)
{
    (void)ahead;
    for (int32_t i = 0; i < n; i++)
        out[i] = LERP(a[i], b[i], fraction);
}

void convert_filter_rows_c(uint8_t *out, const uint8_t *const *rows, const int16_t *taps,
                           int32_t n_taps, int32_t n)
{
    for (int32_t i = 0; i < n; i++) {
        int32_t sum = CONVERT_TAP_ROUNDING;

        for (int32_t k = 0; k < n_taps; k++)
            sum += rows[k][i] * taps[k];
        out[i] = clamp_u8(sum >> CONVERT_TAP_BITS);
    }
}

static void lerp_columns(Plane out, Plane in, const int32_t *positions, int32_t width,
                         int32_t height)
{
    for (int32_t x = 0; x < width; x++) {
        const int32_t fraction = positions[x] & 255;
        const uint8_t *from = in.data + (positions[x] >> 8);
        uint8_t *to = out.data + x;

        for (int32_t y = 0; y < height; y++, from += in.stride, to += out.stride)
            *to = LERP(from[0], from[1], fraction);
    }
}

void convert_filter_columns_c(Plane out, Plane in, const ConvertColumnFilter *filter, int32_t width,
                              int32_t height)
{
    if (filter->is_linear) {
        lerp_columns(out, in, filter->positions, width, height);
        return;
    }
    for (int32_t y = 0; y < height; y++) {
        for (int32_t x = 0; x < width; x++) {
            const uint8_t *samples = plane_row(in, y) + (filter->positions[x] >> 8);
            const int16_t *taps = convert_taps_at(filter, filter->positions[x]);
            int32_t sum = CONVERT_TAP_ROUNDING;

            for (int32_t k = 0; k < filter->n_taps; k++)
                sum += samples[k] * taps[k];
            plane_row(out, y)[x] = clamp_u8(sum >> CONVERT_TAP_BITS);
        }
    }
}

void convert_widen_c(int16_t *out, const ConvertBlend *blend, int32_t n)
{
    for (int32_t i = 0; i < n; i++) {
        int32_t sum = 0;

        for (int32_t k = 0; k < blend->count; k++)
            sum += (blend->rows[k][i] - 128) * blend->weights[k];
        out[i] = (int16_t)sum;
    }
}

void convert_expand_c(int16_t *out, const int16_t *even, int32_t even_quarters, const int16_t *odd,
                      int32_t odd_quarters, int32_t n)
{
    for (int32_t i = 0; i < n; i++) {
        out[2 * i] = (int16_t)(even[i] * (4 - even_quarters) + even[i + 1] * even_quarters);
        out[2 * i + 1] = (int16_t)(odd[i] * (4 - odd_quarters) + odd[i + 1] * odd_quarters);
    }
}

void convert_narrow_c(int16_t *out, const int16_t *in, bool cosited, int32_t n)
{
    for (int32_t i = 0; i < n; i++)
        out[i] = (int16_t)(in[2 * i] + 2 * in[2 * i + 1] + in[2 * i + (cosited ? 2 : 0)]);
}

static int32_t wide(uint8_t value)
{
    return (value - 128) * 256;
}

static uint8_t mix_one(int32_t a, int32_t b, int32_t c, const ConvertMix *mix)
{
    const int16_t sum = (int16_t)(mulhi16(a, mix->factors[0]) + mulhi16(b, mix->factors[1]) +
                                  mulhi16(c, mix->factors[2]));

    return clamp_u8((sum + mix->offset) >> CONVERT_SUM_BITS);
}

void convert_mix8_c(uint8_t *out, const uint8_t *const *ins, const ConvertMix *mix, int32_t n)
{
    for (int32_t i = 0; i < n; i++)
        out[i] = mix_one(wide(ins[0][i]), wide(ins[1][i]), wide(ins[2][i]), mix);
}

void convert_mix16_c(uint8_t *out, const int16_t *const *ins, const ConvertMix *mix, int32_t n)
{
    for (int32_t i = 0; i < n; i++)
        out[i] = mix_one(ins[0][i], ins[1][i], ins[2][i], mix);
}

/* Both components of chroma go through the arithmetic at once, as the halves of 32 bits. */
#define CENTRE_BOTH 0x80008000u
#define TO_BYTE(sum) ((uint8_t)((sum) < 0 ? 0 : (sum) > 255 ? 255 : (sum)))
#define RGB_CHUNK 64
/* Each of these loops needs every register. */
#define NOT_INLINE static __attribute__((noinline))

/* @n samples from the @first on, times 64. */
NOT_INLINE void blend_chroma(uint32_t *out, const ConvertYuvRow *row, int32_t first, int32_t n)
{
    const uint8_t *upper_u = row->upper[0] + first, *upper_v = row->upper[1] + first;
    const uint8_t *lower_u = row->lower[0] + first, *lower_v = row->lower[1] + first;
    const uint32_t lower_weight = 16 * (uint32_t)row->lower_quarters;
    const uint32_t upper_weight = 64 - lower_weight;

    for (int32_t i = 0; i < n; i++)
        out[i] = (upper_u[i] | (uint32_t)upper_v[i] << 16) * upper_weight +
                 (lower_u[i] | (uint32_t)lower_v[i] << 16) * lower_weight;
}

/* From each of @n samples and the next, the wide samples of the one or two pixels between them. */
NOT_INLINE void expand_chroma(uint32_t *out, const uint32_t *in, const ConvertYuvRow *row,
                              int32_t n)
{
    const uint32_t first = row->interpolates ? row->quarters & 1 : 0;
    const uint32_t second = row->interpolates ? first + 2 : 0;
    const int32_t n_pixels = row->step == 4 ? 1 : 2;

    for (; n > 0; n--, in++, out += n_pixels) {
        const uint32_t own = 4 * in[0], slope = in[1] - in[0];

        out[0] = (own + slope * first) ^ CENTRE_BOTH;
        out[1] = (own + slope * second) ^ CENTRE_BOTH;
    }
}

NOT_INLINE void mix_rgb(uint8_t *out, const uint8_t *luma, const uint32_t *chroma,
                        const ConvertRgb *matrix, int32_t n)
{
    const int32_t size = convert_rgb_layout_get_size(matrix->layout);
    const int32_t grey_factor = matrix->luma, offset = matrix->offset - grey_factor / 2;
    const int32_t left_factor = matrix->outer[0], right_factor = matrix->outer[1];
    const int32_t green_u = matrix->green[0], green_v = matrix->green[1];

    for (int32_t i = 0; i < n; i++, out += size) {
        const int32_t grey = offset + ((luma[i] * grey_factor) >> 8);
        const int32_t u = (int16_t)chroma[i], v = (int32_t)chroma[i] >> 16;
        const int32_t left = (grey + ((u * left_factor) >> 16)) >> CONVERT_SUM_BITS;
        const int32_t green =
            (grey + ((u * green_u) >> 16) + ((v * green_v) >> 16)) >> CONVERT_SUM_BITS;
        const int32_t right = (grey + ((v * right_factor) >> 16)) >> CONVERT_SUM_BITS;

        out[0] = TO_BYTE(left);
        out[1] = TO_BYTE(green);
        out[2] = TO_BYTE(right);
    }
}

NOT_INLINE void fill_alpha(uint8_t *out, uint8_t alpha, int32_t n)
{
    for (; n > 0; n--, out += 4)
        *out = alpha;
}

void convert_to_rgb_c(uint8_t *out, const ConvertYuvRow *row, const ConvertRgb *matrix, int32_t n)
{
    const int32_t size = convert_rgb_layout_get_size(matrix->layout);
    const bool alpha_first = matrix->layout == CONVERT_RGB_ALPHA_FIRST;
    const int32_t chunk = RGB_CHUNK * (row->step == 4 ? 1 : 2);
    uint32_t samples[RGB_CHUNK + 3], pixels[2 * RGB_CHUNK + 4];

    for (int32_t x = 0; x < n; x += chunk) {
        const int32_t count = min32(n - x, chunk);
        const int32_t start = row->quarters + x * row->step, end = start + (count - 1) * row->step;
        const int32_t n_samples = ((end + (row->interpolates ? 3 : 0)) >> 2) - (start >> 2) + 1;

        blend_chroma(samples, row, start >> 2, n_samples);
        samples[n_samples] = 0; /* it has no weight in a pixel that is used */
        expand_chroma(pixels, samples, row, n_samples);
        mix_rgb(out + size * x + alpha_first, row->luma + x, pixels + (start >> 1 & 1), matrix,
                count);
    }
    if (size == 4)
        fill_alpha(alpha_first ? out : out + 3, matrix->alpha, n);
}

void convert_rows_init(ConvertRows *rows)
{
    plane_rows_init(&rows->planes);
    rows->lerp = convert_lerp_c;
    rows->filter_rows = convert_filter_rows_c;
    rows->filter_columns = rows->filter_byte_columns = convert_filter_columns_c;
    rows->widen = convert_widen_c;
    rows->expand = convert_expand_c;
    rows->narrow = convert_narrow_c;
    rows->mix8 = convert_mix8_c;
    rows->mix16 = convert_mix16_c;
    rows->to_rgb = convert_to_rgb_c;
    for (int32_t kind = 0; kind < CONVERT_LOOPS; kind++)
        rows->loops[kind] = NULL;
}
