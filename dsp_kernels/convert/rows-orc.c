#include "convert.orc.h"
#include "dsp_kernels/convert/rows.h"
#include "dsp_kernels/host/orc-rows.h"
#include "planes.orc.h"

#include <string.h>

/* Routines with more terms than Orc has registers go through the stack, this many samples at once.
 */
#define CHUNK 1024

static void lerp(uint8_t *out, const uint8_t *a, const uint8_t *b, int32_t fraction, intptr_t ahead,
                 int32_t n)
{
    (void)ahead;
    convert_orc_lerp(out, a, b, 256 - fraction, fraction, n);
}

static void filter_rows(uint8_t *out, const uint8_t *const *rows, const int16_t *taps,
                        int32_t n_taps, int32_t n)
{
    int32_t sums[CHUNK];

    for (int32_t i = 0; i < n; i += CHUNK) {
        const int32_t count = min32(n - i, CHUNK);

        memset(sums, 0, count * sizeof sums[0]);
        for (int32_t k = 0; k < n_taps; k += 2)
            convert_orc_add_taps(sums, rows[k] + i, rows[k + 1] + i, taps[k], taps[k + 1], count);
        convert_orc_round_sums(out + i, sums, count);
    }
}

static void widen(int16_t *out, const ConvertBlend *blend, int32_t n)
{
    const bool has_second = blend->count > 1;

    convert_orc_widen2(out, blend->rows[0], blend->rows[has_second], blend->weights[0],
                       has_second ? blend->weights[1] : 0, convert_blend_offset(blend), n);
    if (blend->count > 2)
        convert_orc_add_widened(out, blend->rows[2], blend->weights[2], n);
}

static void expand(int16_t *out, const int16_t *even, int32_t even_quarters, const int16_t *odd,
                   int32_t odd_quarters, int32_t n)
{
    if (orc_can_address(out, 4))
        convert_orc_expand(out, even, even + 1, odd, odd + 1, 4 - even_quarters, even_quarters,
                           4 - odd_quarters, odd_quarters, n);
    else
        convert_expand_c(out, even, even_quarters, odd, odd_quarters, n);
}

static void narrow(int16_t *out, const int16_t *in, bool cosited, int32_t n)
{
    if (orc_can_address(in, 4))
        convert_orc_narrow(out, in, in + (cosited ? 2 : 0), n);
    else
        convert_narrow_c(out, in, cosited, n);
}

static void mix8(uint8_t *out, const uint8_t *const *ins, const ConvertMix *mix, int32_t n)
{
    convert_orc_mix8(out, ins[0], ins[1], ins[2], mix->factors[0], mix->factors[1], mix->factors[2],
                     mix->offset, n);
}

static void mix16(uint8_t *out, const int16_t *const *ins, const ConvertMix *mix, int32_t n)
{
    convert_orc_mix16(out, ins[0], ins[1], ins[2], mix->factors[0], mix->factors[1],
                      mix->factors[2], mix->offset, n);
}

/* Wide samples for @n pixels, the first of which lies at @quarters. */
static void upsample(int16_t *out, const ConvertYuvRow *row, int32_t c, int32_t quarters, int32_t n)
{
    const int32_t mask = row->interpolates ? ~0 : ~3, unit = row->step == 4 ? 64 : 16;
    const int32_t first = quarters >> 2,
                  last = (((quarters + (n - 1) * row->step) & mask) + 3) >> 2;
    const int32_t even = (quarters & mask) - 4 * first, odd = ((quarters + 2) & mask) - 4 * first;
    const ConvertBlend blend = {
        {row->upper[c] + first, row->lower[c] + first},
        {(int16_t)((4 - row->lower_quarters) * unit), (int16_t)(row->lower_quarters * unit)},
        2};
    int16_t samples[CHUNK / 2 + 4];

    widen(row->step == 4 ? out : samples, &blend, last - first + 1);
    if (row->step == 2) {
        samples[last - first + 1] = samples[last - first + 2] = 0;
        expand(out, samples + (even >> 2), even & 3, samples + (odd >> 2), odd & 3, (n + 1) / 2);
    }
}

static void to_rgb(uint8_t *out, const ConvertYuvRow *row, const ConvertRgb *matrix, int32_t n)
{
    int16_t grey[CHUNK], chroma[2][CHUNK];
    uint8_t first[CHUNK], green[CHUNK], third[CHUNK], alpha[CHUNK];

    if (matrix->layout == CONVERT_RGB_THREE_BYTES || !orc_can_address(out, 4))
        return convert_to_rgb_c(out, row, matrix, n);
    memset(alpha, matrix->alpha, min32(n, CHUNK));
    for (int32_t i = 0; i < n; i += CHUNK) {
        const int32_t count = min32(n - i, CHUNK);

        for (int32_t c = 0; c < 2; c++)
            upsample(chroma[c], row, c, row->quarters + i * row->step, count);
        convert_orc_grey(grey, row->luma + i, matrix->luma, matrix->offset, count);
        convert_orc_colours(first, green, third, grey, chroma[0], chroma[1], matrix->outer[0],
                            matrix->outer[1], matrix->green[0], matrix->green[1], count);
        if (matrix->layout == CONVERT_RGB_ALPHA_FIRST)
            plane_orc_merge4(out + 4 * i, alpha, first, green, third, count);
        else
            plane_orc_merge4(out + 4 * i, first, green, third, alpha, count);
    }
}

void convert_rows_use_orc(ConvertRows *rows)
{
    plane_rows_use_orc(&rows->planes);
    rows->lerp = lerp;
    rows->filter_rows = filter_rows;
    rows->widen = widen;
    rows->expand = expand;
    rows->narrow = narrow;
    rows->mix8 = mix8;
    rows->mix16 = mix16;
    rows->to_rgb = to_rgb;
}
