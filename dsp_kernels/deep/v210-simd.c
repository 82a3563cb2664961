/* v210 has six pixels in 16 bytes. One shuffle gathers the two bytes around each luma, and another
 * those around each chroma; a multiplication then shifts each word by its own amount. */
#include "dsp_kernels/deep/rows.h"
#include "dsp_kernels/simd/simd.h"

#define GROUPS (BYTE_LANES / 16)
#define TOP_BITS (-64)

/* In each 16 bytes, luma is Y0 to Y5 and two spare words, and chroma is U0 to U2, a spare word, V0
 * to V2 and another. The spare words are stored too, and the next group overwrites them. */
static const uint8_t gather_luma[16] = {1, 2, 4, 5, 6, 7, 9, 10, 12, 13, 14, 15, 0, 0, 0, 0};
static const uint8_t gather_chroma[16] = {0, 1, 5, 6, 10, 11, 0, 0, 2, 3, 8, 9, 13, 14, 0, 0};
static const uint16_t raise_luma[8] = {16, 64, 4, 16, 64, 4, 0, 0};
static const uint16_t raise_chroma[8] = {64, 16, 4, 0, 4, 64, 16, 0};

/* The way back. The spare words are multiplied by zero, and fill the bytes that the others own. */
static const uint16_t place_luma[8] = {4, 1, 16, 4, 1, 16, 0, 0};
static const uint16_t place_chroma[8] = {1, 4, 16, 0, 16, 1, 4, 0};
static const uint8_t scatter_luma[16] = {15, 0, 1, 15, 2, 3, 4, 5, 15, 6, 7, 15, 8, 9, 10, 11};
static const uint8_t scatter_chroma[16] = {0, 1, 8, 9, 15, 2, 3, 15, 10, 11, 4, 5, 15, 12, 13, 15};

#ifdef __AVX2__
ALWAYS_INLINE void store_groups(int16_t *y, int16_t *u, int16_t *v, Words luma, Words chroma)
{
    /* U0 to U5 in the low lane, and V0 to V5 in the high one. */
    const Bytes close_gap = (Bytes)BOTH_LANES(0, 1, 2, 3, 4, 5, 8, 9, 10, 11, 12, 13, 0, 0, 0, 0);

    store_lanes(y, y + 6, RAW(luma));
    store_lanes(u, v, RAW(bytes_shuffle((Bytes)swap_middle_quarters(RAW(chroma)), close_gap)));
}

ALWAYS_INLINE WideBytes load_groups(const int16_t *y, const int16_t *u, const int16_t *v)
{
    const Bytes open_gap = (Bytes)BOTH_LANES(0, 1, 2, 3, 4, 5, 0, 0, 6, 7, 8, 9, 10, 11, 0, 0);

    return (WideBytes){
        {(Words)load_lanes(y, y + 6),
         (Words)swap_middle_quarters(RAW(bytes_shuffle((Bytes)load_lanes(u, v), open_gap)))}};
}
#else
ALWAYS_INLINE void store_groups(int16_t *y, int16_t *u, int16_t *v, Words luma, Words chroma)
{
    vst1q_s16(y, luma);
    vst1_s16(u, vget_low_s16(chroma));
    vst1_s16(v, vget_high_s16(chroma));
}

ALWAYS_INLINE WideBytes load_groups(const int16_t *y, const int16_t *u, const int16_t *v)
{
    return (WideBytes){{vld1q_s16(y), vcombine_s16(vld1_s16(u), vld1_s16(v))}};
}
#endif

ALWAYS_INLINE Words load_factors(const uint16_t *factors)
{
    return (Words)bytes_load_table((const uint8_t *)factors);
}

void deep_read_v210_simd(int16_t *const *outs, const uint8_t *in, const Sample *sample, int32_t n)
{
    const Bytes lumas = bytes_load_table(gather_luma), chromas = bytes_load_table(gather_chroma);
    const Words luma_factors = load_factors(raise_luma),
                chroma_factors = load_factors(raise_chroma);
    int16_t *y = outs[0], *u = outs[1], *v = outs[2];

    for (; n > GROUPS; n -= GROUPS, y += 6 * GROUPS, u += 3 * GROUPS, v += 3 * GROUPS) {
        const Bytes groups = bytes_load_and_advance(&in, BYTE_LANES);
        const Words luma = (Words)bytes_shuffle(groups, lumas) * luma_factors;
        const Words chroma = (Words)bytes_shuffle(groups, chromas) * chroma_factors;

        read_ahead(in, BYTE_LANES);
        store_groups(y, u, v, (luma & TOP_BITS) ^ INT16_MIN, (chroma & TOP_BITS) ^ INT16_MIN);
    }
    deep_read_v210_c((int16_t *const[]){y, u, v}, in, sample, n);
}

ALWAYS_INLINE Words to_fields(Words wide)
{
    return (Words)((UnsignedWords)(words_add_saturated(wide, words_splat(32)) ^ INT16_MIN) >> 6);
}

void deep_write_v210_simd(uint8_t *out, const int16_t *const *ins, const Sample *sample, int32_t n,
                          bool bypass_cache)
{
    const Bytes lumas = bytes_load_table(scatter_luma), chromas = bytes_load_table(scatter_chroma);
    const Words luma_factors = load_factors(place_luma),
                chroma_factors = load_factors(place_chroma);
    const int16_t *y = ins[0], *u = ins[1], *v = ins[2];

    for (; n > GROUPS; n -= GROUPS, y += 6 * GROUPS, u += 3 * GROUPS, v += 3 * GROUPS) {
        const WideBytes wide = load_groups(y, u, v);

        bytes_store(out,
                    bytes_shuffle((Bytes)(to_fields(wide.of[0]) * luma_factors), lumas) |
                        bytes_shuffle((Bytes)(to_fields(wide.of[1]) * chroma_factors), chromas));
        out += BYTE_LANES;
    }
    deep_write_v210_c(out, (const int16_t *const[]){y, u, v}, sample, n, bypass_cache);
}
