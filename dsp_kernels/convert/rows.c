#include "dsp_kernels/convert/convert.h"

#define TAP_ROUNDING (1 << (CONVERT_TAP_BITS - 1))

void convert_lerp_c(uint8_t *out, const uint8_t *a, const uint8_t *b, int32_t fraction, int32_t n)
{
    for (int32_t i = 0; i < n; i++)
        out[i] = (uint8_t)((a[i] * (256 - fraction) + b[i] * fraction + 128) >> 8);
}

void convert_filter_rows_c(uint8_t *out, const uint8_t *const *rows, const int16_t *taps,
                           int32_t n_taps, int32_t n)
{
    for (int32_t i = 0; i < n; i++) {
        int32_t sum = TAP_ROUNDING;

        for (int32_t k = 0; k < n_taps; k++)
            sum += rows[k][i] * taps[k];
        out[i] = clamp_u8(sum >> CONVERT_TAP_BITS);
    }
}

void convert_filter_columns_c(Plane out, Plane in, const ConvertColumnFilter *filter, int32_t width,
                              int32_t height)
{
    for (int32_t y = 0; y < height; y++) {
        for (int32_t x = 0; x < width; x++) {
            const uint8_t *samples = plane_row(in, y) + (filter->positions[x] >> 8);
            const int16_t *taps = convert_taps_at(filter, filter->positions[x]);
            int32_t sum = TAP_ROUNDING;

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

void convert_to_rgb32_c(uint8_t *out, const uint8_t *luma, const int16_t *const *chroma,
                        const uint8_t *alpha, const ConvertRgb32 *matrix, int32_t n)
{
    for (int32_t i = 0; i < n; i++, out += 4) {
        const int32_t grey = mulhi16(wide(luma[i]), matrix->luma) + matrix->offset;
        const int32_t tint =
            mulhi16(chroma[0][i], matrix->green[0]) + mulhi16(chroma[1][i], matrix->green[1]);
        uint8_t *colour = out + (matrix->alpha_first ? 1 : 0);

        colour[0] = clamp_u8((grey + mulhi16(chroma[0][i], matrix->outer[0])) >> CONVERT_SUM_BITS);
        colour[1] = clamp_u8((grey + tint) >> CONVERT_SUM_BITS);
        colour[2] = clamp_u8((grey + mulhi16(chroma[1][i], matrix->outer[1])) >> CONVERT_SUM_BITS);
        out[matrix->alpha_first ? 0 : 3] = alpha[i];
    }
}

void convert_rows_init(ConvertRows *rows)
{
    plane_rows_init(&rows->planes);
    rows->lerp = convert_lerp_c;
    rows->filter_rows = convert_filter_rows_c;
    rows->filter_columns = convert_filter_columns_c;
    rows->widen = convert_widen_c;
    rows->expand = convert_expand_c;
    rows->narrow = convert_narrow_c;
    rows->mix8 = convert_mix8_c;
    rows->mix16 = convert_mix16_c;
    rows->to_rgb32 = convert_to_rgb32_c;
    rows->convert_directly = NULL;
}
