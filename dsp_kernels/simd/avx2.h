/* The vector vocabulary in AVX2. Include simd.h instead; neon.h says what each operation does. */
#pragma once

#include "dsp_kernels/simd/avx2-lanes.h"

#include <string.h>

#define RAW(vector) ((__m256i)(vector))
#define SAME_AS(Type, name, intrinsic)                                                             \
    ALWAYS_INLINE Type name(Type a, Type b)                                                        \
    {                                                                                              \
        return (Type)intrinsic(RAW(a), RAW(b));                                                    \
    }

/* Memory. */

#define DEFINE_ACCESS(Type, name, Sample)                                                          \
    ALWAYS_INLINE Type name##_load(const Sample *from)                                             \
    {                                                                                              \
        return (Type)load32(from);                                                                 \
    }                                                                                              \
    ALWAYS_INLINE void name##_store(Sample *to, Type value) /* NOLINT(bugprone-macro-*) */         \
    {                                                                                              \
        store32(to, RAW(value));                                                                   \
    }

DEFINE_ACCESS(Bytes, bytes, uint8_t)
DEFINE_ACCESS(Words, words, int16_t)
DEFINE_ACCESS(Ints, ints, int32_t)

ALWAYS_INLINE void bytes_store_output(uint8_t *to, Bytes bytes, bool streamed)
{
    store_output(to, RAW(bytes), streamed);
}

ALWAYS_INLINE Words words_load_bytes(const uint8_t *from)
{
    return (Words)_mm256_cvtepu8_epi16(load16(from));
}

ALWAYS_INLINE void words_store_bytes(uint8_t *to, Words words)
{
    store16(to, _mm_packus_epi16(_mm256_castsi256_si128(RAW(words)),
                                 _mm256_extracti128_si256(RAW(words), 1)));
}

ALWAYS_INLINE WideBytes words_load_next_scaled(const uint8_t **from, uint8_t factor)
{
    *from += BYTE_LANES;
    return (WideBytes){{words_load_bytes(*from - BYTE_LANES) * factor,
                        words_load_bytes(*from - WORD_LANES) * factor}};
}

ALWAYS_INLINE Bytes bytes_load_and_advance(const uint8_t **from, intptr_t distance)
{
    *from += distance;
    return bytes_load(*from - distance);
}

ALWAYS_INLINE void words_store_next(int16_t **to, WideBytes words)
{
    words_store(*to, words.of[0]);
    words_store(*to + WORD_LANES, words.of[1]);
    *to += 2 * WORD_LANES;
}

ALWAYS_INLINE WideBytes words_load_next(const int16_t **from)
{
    *from += 2 * WORD_LANES;
    return (WideBytes){{words_load(*from - 2 * WORD_LANES), words_load(*from - WORD_LANES)}};
}

ALWAYS_INLINE BytePlanes bytes_load2(const uint8_t *from)
{
    const __m256i a = _mm256_shuffle_epi8(load_lanes(from, from + 32), EVEN_THEN_ODD);
    const __m256i b = _mm256_shuffle_epi8(load_lanes(from + 16, from + 48), EVEN_THEN_ODD);

    return (BytePlanes){{(Bytes)_mm256_unpacklo_epi64(a, b), (Bytes)_mm256_unpackhi_epi64(a, b)}};
}

/* Byte j of the k-th 16 bytes belongs to component (j + k) % 3. So taking each position from the
 * right one of the three gathers a component's sixteen samples, which one shuffle then sorts. */
ALWAYS_INLINE __m256i pick_thirds(__m256i at_0, __m256i at_1, __m256i at_2)
{
    const __m256i is_1 = BOTH_LANES(0, -1, 0, 0, -1, 0, 0, -1, 0, 0, -1, 0, 0, -1, 0, 0);
    const __m256i is_2 = BOTH_LANES(0, 0, -1, 0, 0, -1, 0, 0, -1, 0, 0, -1, 0, 0, -1, 0);

    return _mm256_blendv_epi8(_mm256_blendv_epi8(at_0, at_1, is_1), at_2, is_2);
}

ALWAYS_INLINE BytePlanes bytes_load3(const uint8_t *from)
{
    const Bytes sort = (Bytes)BOTH_LANES(0, 3, 6, 9, 12, 15, 2, 5, 8, 11, 14, 1, 4, 7, 10, 13);
    const __m256i a = load_lanes(from, from + 48), b = load_lanes(from + 16, from + 64);
    const __m256i c = load_lanes(from + 32, from + 80);

    return (BytePlanes){{(Bytes)_mm256_shuffle_epi8(pick_thirds(a, c, b), RAW(sort)),
                         (Bytes)_mm256_shuffle_epi8(pick_thirds(b, a, c), RAW(sort + 1)),
                         (Bytes)_mm256_shuffle_epi8(pick_thirds(c, b, a), RAW(sort + 2))}};
}

ALWAYS_INLINE BytePlanes bytes_take4(const uint8_t **from, bool is_second)
{
    __m256i planes[4];

    (void)is_second;
    load_planes4(planes, *from, FOUR_PLANES);
    *from += 4 * BYTE_LANES;
    return (BytePlanes){{(Bytes)planes[0], (Bytes)planes[1], (Bytes)planes[2], (Bytes)planes[3]}};
}

ALWAYS_INLINE void bytes_store2(uint8_t *to, Bytes a, Bytes b, bool streamed)
{
    const __m256i first = swap_middle_quarters(RAW(a)), second = swap_middle_quarters(RAW(b));

    store_output(to, _mm256_unpacklo_epi8(first, second), streamed);
    store_output(to + 32, _mm256_unpackhi_epi8(first, second), streamed);
}

ALWAYS_INLINE void bytes_store3(uint8_t *to, Bytes a, Bytes b, Bytes c)
{
    const __m256i first = _mm256_shuffle_epi8(
        RAW(a), BOTH_LANES(0, 11, 6, 1, 12, 7, 2, 13, 8, 3, 14, 9, 4, 15, 10, 5));
    const __m256i second = _mm256_shuffle_epi8(
        RAW(b), BOTH_LANES(5, 0, 11, 6, 1, 12, 7, 2, 13, 8, 3, 14, 9, 4, 15, 10));
    const __m256i third = _mm256_shuffle_epi8(
        RAW(c), BOTH_LANES(10, 5, 0, 11, 6, 1, 12, 7, 2, 13, 8, 3, 14, 9, 4, 15));

    store_lanes(to, to + 48, pick_thirds(first, second, third));
    store_lanes(to + 16, to + 64, pick_thirds(second, third, first));
    store_lanes(to + 32, to + 80, pick_thirds(third, first, second));
}

ALWAYS_INLINE void bytes_store4(uint8_t *to, Bytes a, Bytes b, Bytes c, Bytes d, bool streamed)
{
    store_interleaved4(to, RAW(a), RAW(b), RAW(c), RAW(d), streamed);
}

ALWAYS_INLINE Bytes bytes_load_pairs(const uint8_t *even, const uint8_t *odd)
{
    return (Bytes)(words_load_bytes(even) | words_load_bytes(odd) << 8);
}

ALWAYS_INLINE void bytes_store_pairs(uint8_t *even, uint8_t *odd, Bytes pairs)
{
    store_lanes(even, odd, swap_middle_quarters(_mm256_shuffle_epi8(RAW(pairs), EVEN_THEN_ODD)));
}

/* Bytes. */

ALWAYS_INLINE Bytes bytes_splat(uint8_t value)
{
    return (Bytes)_mm256_set1_epi8((char)value);
}

SAME_AS(Bytes, bytes_min, _mm256_min_epu8)
SAME_AS(Bytes, bytes_max, _mm256_max_epu8)
SAME_AS(Bytes, bytes_average, _mm256_avg_epu8)
SAME_AS(Bytes, bytes_add_saturated, _mm256_adds_epu8)
SAME_AS(Bytes, bytes_subtract_saturated, _mm256_subs_epu8)
SAME_AS(Bytes, bytes_shuffle, _mm256_shuffle_epi8)

ALWAYS_INLINE Bytes bytes_average_down(Bytes a, Bytes b)
{
    return ~bytes_average(~a, ~b);
}

ALWAYS_INLINE Bytes bytes_distance(Bytes a, Bytes b)
{
    return bytes_subtract_saturated(a, b) | bytes_subtract_saturated(b, a);
}

ALWAYS_INLINE Bytes bytes_select(Bytes mask, Bytes if_set, Bytes if_clear)
{
    return (Bytes)_mm256_blendv_epi8(RAW(if_clear), RAW(if_set), RAW(mask));
}

ALWAYS_INLINE Bytes bytes_reverse(Bytes bytes)
{
    const __m256i reverse = BOTH_LANES(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);

    return (Bytes)_mm256_permute4x64_epi64(_mm256_shuffle_epi8(RAW(bytes), reverse), 0x4E);
}

ALWAYS_INLINE Bytes bytes_load_table(const uint8_t *from)
{
    return (Bytes)_mm256_broadcastsi128_si256(load16(from));
}

/* One side of a multiplication of bytes is signed. The weights need the other. */
ALWAYS_INLINE __m256i centre_bytes(Bytes bytes)
{
    return RAW(bytes ^ 128);
}

/* From sums of centred samples with weights in 256ths, to rounded bytes. */
ALWAYS_INLINE Bytes pack_256ths(__m256i low, __m256i high)
{
    const __m256i one_256th = _mm256_set1_epi16(128);

    return (Bytes)_mm256_packs_epi16(_mm256_mulhrs_epi16(low, one_256th),
                                     _mm256_mulhrs_epi16(high, one_256th)) ^
           128;
}

typedef __m256i Lerp;

ALWAYS_INLINE Lerp lerp_prepare(int32_t weight_of_b)
{
    return _mm256_set1_epi16((int16_t)(weight_of_b << 8 | (256 - weight_of_b)));
}

ALWAYS_INLINE Lerp lerp_prepare_pair(int32_t a, int32_t b)
{
    return _mm256_set1_epi16((int16_t)(b << 8 | a));
}

ALWAYS_INLINE WideBytes lerp_sums(Bytes a, Bytes b, Lerp lerp)
{
    const __m256i first = centre_bytes(a), second = centre_bytes(b);

    return (WideBytes){{(Words)_mm256_maddubs_epi16(lerp, _mm256_unpacklo_epi8(first, second)),
                        (Words)_mm256_maddubs_epi16(lerp, _mm256_unpackhi_epi8(first, second))}};
}

ALWAYS_INLINE Bytes bytes_lerp4(Bytes a, Bytes b, Lerp first, Bytes c, Bytes d, Lerp second)
{
    const WideBytes x = lerp_sums(a, b, first), y = lerp_sums(c, d, second);

    return pack_256ths(RAW(x.of[0] + y.of[0]), RAW(x.of[1] + y.of[1]));
}

ALWAYS_INLINE Bytes bytes_lerp(Bytes a, Bytes b, Lerp lerp)
{
    const WideBytes sums = lerp_sums(a, b, lerp);

    return pack_256ths(RAW(sums.of[0]), RAW(sums.of[1]));
}

/* The weights of a pair add up to 255, so with centred samples the sum cannot saturate. */
ALWAYS_INLINE __m256i mix_pairs(__m256i weights, __m256i centred)
{
    const Words sum = (Words)_mm256_maddubs_epi16(weights, centred) + (int16_t)(128 * 255 + 128);

    return _mm256_mulhi_epu16(RAW(sum), _mm256_set1_epi16(257));
}

ALWAYS_INLINE Bytes bytes_mix(Bytes a, Bytes b, Bytes weights)
{
    const __m256i first = centre_bytes(a), second = centre_bytes(b), rest = RAW(~weights);

    return (Bytes)_mm256_packus_epi16(
        mix_pairs(_mm256_unpacklo_epi8(rest, RAW(weights)), _mm256_unpacklo_epi8(first, second)),
        mix_pairs(_mm256_unpackhi_epi8(rest, RAW(weights)), _mm256_unpackhi_epi8(first, second)));
}

/* From bytes to words and back. */

ALWAYS_INLINE WideBytes bytes_widen(Bytes bytes)
{
    return (WideBytes){{(Words)_mm256_unpacklo_epi8(RAW(bytes), _mm256_setzero_si256()),
                        (Words)_mm256_unpackhi_epi8(RAW(bytes), _mm256_setzero_si256())}};
}

ALWAYS_INLINE WideBytes weigh_bytes(Bytes a, Bytes b, int16_t weights)
{
    const __m256i all = _mm256_set1_epi16(weights);

    return (WideBytes){{(Words)_mm256_maddubs_epi16(_mm256_unpacklo_epi8(RAW(a), RAW(b)), all),
                        (Words)_mm256_maddubs_epi16(_mm256_unpackhi_epi8(RAW(a), RAW(b)), all)}};
}

ALWAYS_INLINE WideBytes bytes_add_wide(Bytes a, Bytes b)
{
    return weigh_bytes(a, b, 0x0101);
}

ALWAYS_INLINE WideBytes bytes_add_scaled_wide(Bytes a, Bytes b, uint8_t weight)
{
    return weigh_bytes(a, b, (int16_t)(weight << 8 | 1));
}

ALWAYS_INLINE WideBytes bytes_subtract_wide(Bytes a, Bytes b)
{
    return weigh_bytes(a, b, (int16_t)0xFF01);
}

ALWAYS_INLINE Bytes bytes_narrow(Words first, Words second)
{
    return (Bytes)_mm256_packus_epi16(RAW(first), RAW(second));
}

ALWAYS_INLINE Bytes bytes_narrow_shifted(Words first, Words second, int bits)
{
    return bytes_narrow(first >> bits, second >> bits);
}

ALWAYS_INLINE Bytes bytes_narrow_rounded(Words first, Words second, int bits)
{
    const __m256i factor = _mm256_set1_epi16((int16_t)(32768 >> bits));

    return bytes_narrow((Words)_mm256_mulhrs_epi16(RAW(first), factor),
                        (Words)_mm256_mulhrs_epi16(RAW(second), factor));
}

ALWAYS_INLINE Bytes bytes_put_in_order(Bytes narrowed)
{
    return (Bytes)swap_middle_quarters(RAW(narrowed));
}

ALWAYS_INLINE Bytes bytes_interleave(Bytes narrowed)
{
    return bytes_shuffle(narrowed,
                         (Bytes)BOTH_LANES(0, 8, 1, 9, 2, 10, 3, 11, 4, 12, 5, 13, 6, 14, 7, 15));
}

ALWAYS_INLINE Words bytes_add_pairs(Bytes bytes)
{
    return (Words)_mm256_maddubs_epi16(RAW(bytes), _mm256_set1_epi8(1));
}

/* Words. */

ALWAYS_INLINE Words words_splat(int16_t value)
{
    return (Words)_mm256_set1_epi16(value);
}

SAME_AS(Words, words_add_saturated, _mm256_adds_epi16)
SAME_AS(Words, words_multiply_q15, _mm256_mulhrs_epi16)

ALWAYS_INLINE __m256i middle_lanes(Words a, Words b)
{
    return _mm256_permute2x128_si256(RAW(a), RAW(b), 0x21);
}

#define words_slide(a, b, first)                                                                   \
    ((Words)((first) < 8 ? _mm256_alignr_epi8(middle_lanes(a, b), RAW(a), 2 * ((first) % 8))       \
                         : _mm256_alignr_epi8(RAW(b), middle_lanes(a, b), 2 * ((first) % 8))))

ALWAYS_INLINE WideBytes words_deinterleave(Words first, Words second)
{
    const __m256i sort = BOTH_LANES(0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15);
    const __m256i a = _mm256_shuffle_epi8(low_lanes(RAW(first), RAW(second)), sort);
    const __m256i b = _mm256_shuffle_epi8(high_lanes(RAW(first), RAW(second)), sort);

    return (WideBytes){{(Words)_mm256_unpacklo_epi64(a, b), (Words)_mm256_unpackhi_epi64(a, b)}};
}

ALWAYS_INLINE WideBytes words_interleave(Words even, Words odd)
{
    const __m256i low = _mm256_unpacklo_epi16(RAW(even), RAW(odd));
    const __m256i high = _mm256_unpackhi_epi16(RAW(even), RAW(odd));

    return (WideBytes){{(Words)low_lanes(low, high), (Words)high_lanes(low, high)}};
}

ALWAYS_INLINE Words words_add_byte_pairs(Words sums, Bytes bytes)
{
    return sums + bytes_add_pairs(bytes);
}

ALWAYS_INLINE Words words_add_pairs(Words first, Words second)
{
    return (Words)swap_middle_quarters(_mm256_hadd_epi16(RAW(first), RAW(second)));
}

/* Unsigned words. */

DEFINE_ACCESS(UnsignedWords, unsigned, uint16_t)

ALWAYS_INLINE UnsignedWords unsigned_splat(uint16_t value)
{
    return (UnsignedWords)words_splat((int16_t)value);
}

SAME_AS(UnsignedWords, unsigned_min, _mm256_min_epu16)
SAME_AS(UnsignedWords, unsigned_max, _mm256_max_epu16)
SAME_AS(UnsignedWords, unsigned_average, _mm256_avg_epu16)
SAME_AS(UnsignedWords, unsigned_multiply_high, _mm256_mulhi_epu16)
SAME_AS(UnsignedWords, unsigned_add_saturated, _mm256_adds_epu16)
SAME_AS(UnsignedWords, unsigned_subtract_saturated, _mm256_subs_epu16)

ALWAYS_INLINE UnsignedWords unsigned_average_down(UnsignedWords a, UnsignedWords b)
{
    return ~unsigned_average(~a, ~b);
}

ALWAYS_INLINE UnsignedWords unsigned_distance(UnsignedWords a, UnsignedWords b)
{
    return unsigned_max(a, b) - unsigned_min(a, b);
}

ALWAYS_INLINE Words unsigned_half_difference(UnsignedWords a, UnsignedWords b)
{
    return (Words)_mm256_avg_epu16(RAW(a), RAW(~b)) ^ INT16_MIN;
}

ALWAYS_INLINE WideWords join_halves(__m256i low, __m256i high)
{
    return (WideWords){
        {(Ints)_mm256_unpacklo_epi16(low, high), (Ints)_mm256_unpackhi_epi16(low, high)}};
}

ALWAYS_INLINE WideWords unsigned_widen(UnsignedWords words)
{
    return join_halves(RAW(words), _mm256_setzero_si256());
}

ALWAYS_INLINE WideWords unsigned_multiply_wide(UnsignedWords a, UnsignedWords b)
{
    return join_halves(RAW(a * b), _mm256_mulhi_epu16(RAW(a), RAW(b)));
}

ALWAYS_INLINE UnsignedWords unsigned_narrow(WideWords wide, int bits)
{
    return (UnsignedWords)_mm256_packus_epi32(RAW(wide.of[0] >> bits), RAW(wide.of[1] >> bits));
}

ALWAYS_INLINE Bytes bytes_multiply_q16(Bytes bytes, WideBytes factors)
{
    const WideBytes wide = bytes_widen(bytes);

    return bytes_narrow((Words)_mm256_mulhi_epu16(RAW(wide.of[0]), RAW(factors.of[0])),
                        (Words)_mm256_mulhi_epu16(RAW(wide.of[1]), RAW(factors.of[1])));
}

/* Ints. */

ALWAYS_INLINE Ints ints_splat(int32_t value)
{
    return (Ints)_mm256_set1_epi32(value);
}

SAME_AS(Ints, ints_min, _mm256_min_epi32)
SAME_AS(Ints, ints_max, _mm256_max_epi32)

ALWAYS_INLINE WideBytes bytes_add_even_and_odd(Bytes a, Bytes b)
{
    const Words odd = (Words)(((UnsignedWords)a >> 8) + ((UnsignedWords)b >> 8));

    return (WideBytes){{bytes_add_pairs(a) + bytes_add_pairs(b) - odd, odd}};
}

/* Sums of products, in 32 bits. */

typedef __m256i TapPair;

ALWAYS_INLINE TapPair taps_load_pair(const int16_t *taps)
{
    int32_t both;

    memcpy(&both, taps, sizeof both);
    return _mm256_set1_epi32(both);
}

ALWAYS_INLINE WideWords sums_splat(int32_t value)
{
    return (WideWords){{(Ints)_mm256_set1_epi32(value), (Ints)_mm256_set1_epi32(value)}};
}

ALWAYS_INLINE WideWords sums_add_products(WideWords sums, Words a, Words b, TapPair taps)
{
    return (WideWords){
        {sums.of[0] + (Ints)_mm256_madd_epi16(_mm256_unpacklo_epi16(RAW(a), RAW(b)), taps),
         sums.of[1] + (Ints)_mm256_madd_epi16(_mm256_unpackhi_epi16(RAW(a), RAW(b)), taps)}};
}

ALWAYS_INLINE void add_pair_products(WideWords *sums, __m256i pairs, TapPair taps)
{
    const WideBytes wide = bytes_widen((Bytes)pairs);

    sums->of[0] += (Ints)_mm256_madd_epi16(RAW(wide.of[0]), taps);
    sums->of[1] += (Ints)_mm256_madd_epi16(RAW(wide.of[1]), taps);
}

ALWAYS_INLINE void sums_add_byte_products(WideWords *first, WideWords *second, Bytes a, Bytes b,
                                          TapPair taps)
{
    add_pair_products(first, _mm256_unpacklo_epi8(RAW(a), RAW(b)), taps);
    add_pair_products(second, _mm256_unpackhi_epi8(RAW(a), RAW(b)), taps);
}

ALWAYS_INLINE Words sums_narrow(WideWords sums, int bits)
{
    return (Words)_mm256_packs_epi32(RAW(sums.of[0] >> bits), RAW(sums.of[1] >> bits));
}

ALWAYS_INLINE Words sums_narrow_by(WideWords sums, int32_t bits)
{
    const __m256i all = _mm256_set1_epi32(bits);

    return (Words)_mm256_packs_epi32(_mm256_srav_epi32(RAW(sums.of[0]), all),
                                     _mm256_srav_epi32(RAW(sums.of[1]), all));
}

/* Colour. */

#define LEVEL_ONE 256
#define LEVEL_ZERO (-32768)

typedef struct {
    Words of[4];
} Factors;

ALWAYS_INLINE Factors factors_prepare(int16_t a, int16_t b, int16_t c, int16_t d)
{
    return (Factors){{words_splat(a), words_splat(b), words_splat(c), words_splat(d)}};
}

#define levels_scale(levels, factors, which)                                                       \
    ((Words)_mm256_mulhi_epi16(RAW(levels), RAW((factors).of[which])))
#define words_add_product(sums, words, factors, which) ((sums) + (words) * (factors).of[which])
#define factors_splat(factors, which) ((factors).of[which])

ALWAYS_INLINE WideBytes levels_from_bytes(Bytes bytes)
{
    const Words centred = (Words)centre_bytes(bytes);

    return (WideBytes){{centred << 8, centred & -256}};
}

ALWAYS_INLINE Bytes levels_restore_order(Bytes narrowed)
{
    return bytes_interleave(narrowed);
}

ALWAYS_INLINE Words levels_load(const uint8_t *from)
{
    return (words_load_bytes(from) << 8) ^ LEVEL_ZERO;
}

ALWAYS_INLINE WideBytes levels_load_even_and_odd(const uint8_t *from)
{
    return levels_from_bytes(bytes_load(from));
}

typedef struct {
    Words a, b;
} Weights;

ALWAYS_INLINE Weights weights_prepare(int32_t a, int32_t b)
{
    return (Weights){words_splat((int16_t)a), words_splat((int16_t)b)};
}

ALWAYS_INLINE Weights weights_prepare_for_pairs(int32_t a, int32_t b, bool is_odd)
{
    return weights_prepare(a << 8 * is_odd, b << 8 * is_odd);
}

ALWAYS_INLINE Words words_load_weighted_pairs(const uint8_t *a, const uint8_t *b, Weights weights)
{
    return (Words)_mm256_maddubs_epi16(load32(a), RAW(weights.a)) +
           (Words)_mm256_maddubs_epi16(load32(b), RAW(weights.b));
}

ALWAYS_INLINE Words words_load_weighted(const uint8_t *a, const uint8_t *b, Weights weights)
{
    return words_load_bytes(a) * weights.a + words_load_bytes(b) * weights.b;
}

#undef DEFINE_ACCESS
#undef SAME_AS
