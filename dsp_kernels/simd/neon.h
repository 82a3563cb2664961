/* The vector vocabulary in NEON, for 32 and 64 bits. Include simd.h instead.
 * Operations are macros where the instruction takes a constant. */
#pragma once

#define SAME_AS(Type, name, intrinsic)                                                             \
    ALWAYS_INLINE Type name(Type a, Type b)                                                        \
    {                                                                                              \
        return intrinsic(a, b);                                                                    \
    }

/* For 32 bits, GCC builds a vector from its halves with a copy, so this writes each in its place.
 */
#ifdef __aarch64__
#define NARROW(instruction, lanes, Type, first, second, bits)                                      \
    vcombine_u8(instruction##_n_##lanes(first, bits), instruction##_n_##lanes(second, bits))
#else
#define NARROW(instruction, lanes, Type, first, second, bits)                                      \
    __extension__({                                                                                \
        Bytes low_, both_;                                                                         \
                                                                                                   \
        __asm__(#instruction "." #lanes " %e0, %q1, %2"                                            \
                : "=w"(low_)                                                                       \
                : "w"((Type)(first)), "i"(bits));                                                  \
        __asm__(#instruction "." #lanes " %f0, %q1, %2"                                            \
                : "=w"(both_)                                                                      \
                : "w"((Type)(second)), "i"(bits), "0"(low_));                                      \
        both_;                                                                                     \
    })
#endif

/* Memory. A store that is @streamed bypasses the cache if the processor can: see Streaming. */

#define bytes_load vld1q_u8
#define bytes_store vst1q_u8
#define words_load vld1q_s16
#define words_store vst1q_s16
#define ints_load vld1q_s32
#define ints_store vst1q_s32

ALWAYS_INLINE void bytes_store_output(uint8_t *to, Bytes bytes, bool streamed)
{
    (void)streamed;
    vst1q_u8(to, bytes);
}

/* WORD_LANES bytes, in order. */
ALWAYS_INLINE Words words_load_bytes(const uint8_t *from)
{
    return (Words)vmovl_u8(vld1_u8(from));
}

/* Saturates. */
ALWAYS_INLINE void words_store_bytes(uint8_t *to, Words words)
{
    vst1_u8(to, vqmovun_s16(words));
}

/* These move their pointer on. That is part of the instruction, and saves an addition for each
 * address, but GCC seldom sees it. */
#if defined(__clang__)
#elif defined(__arm__)
#define LOAD_AND_ADVANCE "vld1.8 {%q0}, [%1], %2"
#define LOAD_TWO "vld1.16 %h0, [%1]!"
#define STORE_TWO "vst1.16 %h1, [%0]!"
#else
#define LOAD_AND_ADVANCE "ld1 {%0.16b}, [%1], %2"
#define LOAD_TWO "ld1 {%S0.8h - %T0.8h}, [%1], #32"
#define STORE_TWO "st1 {%S1.8h - %T1.8h}, [%0], #32"
#endif

ALWAYS_INLINE Bytes bytes_load_and_advance(const uint8_t **from, intptr_t distance)
{
#ifdef LOAD_AND_ADVANCE
    Bytes bytes;

    __asm__(LOAD_AND_ADVANCE : "=w"(bytes), "+r"(*from) : "r"(distance) : "memory");
    return bytes;
#else
    *from += distance;
    return vld1q_u8(*from - distance);
#endif
}

/* BYTE_LANES bytes times @factor, which is at most 128, in order. */
ALWAYS_INLINE WideBytes words_load_next_scaled(const uint8_t **from, uint8_t factor)
{
    const Bytes bytes = bytes_load_and_advance(from, BYTE_LANES);

    return (WideBytes){{(Words)vmull_u8(vget_low_u8(bytes), vdup_n_u8(factor)),
                        (Words)vmull_u8(vget_high_u8(bytes), vdup_n_u8(factor))}};
}

/* Two vectors of consecutive words. */
ALWAYS_INLINE WideBytes words_load_next(const int16_t **from)
{
#ifdef LOAD_TWO
    int16x8x2_t both;

    __asm__(LOAD_TWO : "=w"(both), "+r"(*from) : : "memory");
    return (WideBytes){{both.val[0], both.val[1]}};
#else
    *from += 2 * WORD_LANES;
    return (WideBytes){{vld1q_s16(*from - 2 * WORD_LANES), vld1q_s16(*from - WORD_LANES)}};
#endif
}

ALWAYS_INLINE void words_store_next(int16_t **to, WideBytes words)
{
#ifdef STORE_TWO
    const int16x8x2_t both = {{words.of[0], words.of[1]}};

    __asm__ volatile(STORE_TWO : "+r"(*to) : "w"(both) : "memory");
#else
    vst1q_s16(*to, words.of[0]);
    vst1q_s16(*to + WORD_LANES, words.of[1]);
    *to += 2 * WORD_LANES;
#endif
}

/* BYTE_LANES pixels of two, three or four bytes. */
ALWAYS_INLINE BytePlanes bytes_load2(const uint8_t *from)
{
    const uint8x16x2_t pixels = vld2q_u8(from);

    return (BytePlanes){{pixels.val[0], pixels.val[1]}};
}

ALWAYS_INLINE BytePlanes bytes_load3(const uint8_t *from)
{
    const uint8x16x3_t pixels = vld3q_u8(from);

    return (BytePlanes){{pixels.val[0], pixels.val[1], pixels.val[2]}};
}

/* With the intrinsic, GCC for 32 bits keeps all four for as long as any is needed, and on the
 * stack. So this names the registers. */
#define TAKE4(from, q0, q1, q2, q3, low_halves, high_halves)                                       \
    __extension__({                                                                                \
        register Bytes a __asm__(q0), b __asm__(q1), c __asm__(q2), d __asm__(q3);                 \
                                                                                                   \
        __asm__ volatile("vld4.8 " low_halves ", [%4]!\n\tvld4.8 " high_halves ", [%4]!"           \
                         : "=w"(a), "=w"(b), "=w"(c), "=w"(d), "+r"(from)                          \
                         :                                                                         \
                         : "memory");                                                              \
        (BytePlanes){{a, b, c, d}};                                                                \
    })

/* Also steps *@from past them. Of two that are needed at once, one says @is_second. */
ALWAYS_INLINE BytePlanes bytes_take4(const uint8_t **from, bool is_second)
{
#ifdef __aarch64__
    const uint8x16x4_t pixels = vld4q_u8(*from);

    (void)is_second;
    ADVANCE(*from, 64);
    return (BytePlanes){{pixels.val[0], pixels.val[1], pixels.val[2], pixels.val[3]}};
#else
    if (is_second)
        return TAKE4(*from, "q8", "q9", "q10", "q11", "{d16,d18,d20,d22}", "{d17,d19,d21,d23}");
    return TAKE4(*from, "q12", "q13", "q14", "q15", "{d24,d26,d28,d30}", "{d25,d27,d29,d31}");
#endif
}

ALWAYS_INLINE void bytes_store2(uint8_t *to, Bytes a, Bytes b, bool streamed)
{
    (void)streamed;
    vst2q_u8(to, ((uint8x16x2_t){{a, b}}));
}

ALWAYS_INLINE void bytes_store3(uint8_t *to, Bytes a, Bytes b, Bytes c)
{
    vst3q_u8(to, ((uint8x16x3_t){{a, b, c}}));
}

ALWAYS_INLINE void bytes_store4(uint8_t *to, Bytes a, Bytes b, Bytes c, Bytes d, bool streamed)
{
    (void)streamed;
#ifdef __aarch64__
    vst4q_u8(to, ((uint8x16x4_t){{a, b, c, d}}));
#else
    register Bytes first __asm__("q12") = a, second __asm__("q13") = b;
    register Bytes third __asm__("q14") = c, fourth __asm__("q15") = d;

    __asm__("vst4.8 {d24, d26, d28, d30}, %0\n\tvst4.8 {d25, d27, d29, d31}, %1"
            : "=Q"(*(uint8_t(*)[32])to), "=Q"(*(uint8_t(*)[32])(to + 32))
            : "w"(first), "w"(second), "w"(third), "w"(fourth));
#endif
}

/* WORD_LANES bytes from each of two planes, in turn, as NV12 holds its chroma. */
ALWAYS_INLINE Bytes bytes_load_pairs(const uint8_t *even, const uint8_t *odd)
{
    const uint8x8x2_t pairs = vzip_u8(vld1_u8(even), vld1_u8(odd));

    return vcombine_u8(pairs.val[0], pairs.val[1]);
}

ALWAYS_INLINE void bytes_store_pairs(uint8_t *even, uint8_t *odd, Bytes pairs)
{
    vst1_u8(even, vmovn_u16((UnsignedWords)pairs));
    vst1_u8(odd, vshrn_n_u16((UnsignedWords)pairs, 8));
}

/* Bytes. */

#define bytes_splat vdupq_n_u8
SAME_AS(Bytes, bytes_min, vminq_u8)
SAME_AS(Bytes, bytes_max, vmaxq_u8)
SAME_AS(Bytes, bytes_average, vrhaddq_u8) /* (a + b + 1) / 2 */
SAME_AS(Bytes, bytes_average_down, vhaddq_u8)
SAME_AS(Bytes, bytes_distance, vabdq_u8)
SAME_AS(Bytes, bytes_add_saturated, vqaddq_u8)
SAME_AS(Bytes, bytes_subtract_saturated, vqsubq_u8)

/* Each lane of @mask is 0 or 255. */
ALWAYS_INLINE Bytes bytes_select(Bytes mask, Bytes if_set, Bytes if_clear)
{
    return vbslq_u8(mask, if_set, if_clear);
}

ALWAYS_INLINE Bytes bytes_reverse(Bytes bytes)
{
    const Bytes halves = vrev64q_u8(bytes);

    return vextq_u8(halves, halves, 8);
}

/* Looks @indices, which are under 16, up in the same 16 bytes of @table. */
ALWAYS_INLINE Bytes bytes_shuffle(Bytes table, Bytes indices)
{
#ifdef __aarch64__
    return vqtbl1q_u8(table, indices);
#else
    const uint8x8x2_t halves = {{vget_low_u8(table), vget_high_u8(table)}};

    return vcombine_u8(vtbl2_u8(halves, vget_low_u8(indices)),
                       vtbl2_u8(halves, vget_high_u8(indices)));
#endif
}

/* Repeats 16 bytes across the vector, for bytes_shuffle. */
#define bytes_load_table vld1q_u8

/* Two weights, each from 1 to 255, whose sum is 256. */
typedef struct {
    uint8x8_t a, b;
} Lerp;

ALWAYS_INLINE Lerp lerp_prepare(int32_t weight_of_b)
{
    return (Lerp){vdup_n_u8((uint8_t)(256 - weight_of_b)), vdup_n_u8((uint8_t)weight_of_b)};
}

/* Two of the four weights of bytes_lerp4, which may be 0. The four add up to 256. */
ALWAYS_INLINE Lerp lerp_prepare_pair(int32_t a, int32_t b)
{
    return (Lerp){vdup_n_u8((uint8_t)a), vdup_n_u8((uint8_t)b)};
}

ALWAYS_INLINE uint8x8_t lerp_half(uint8x8_t a, uint8x8_t b, Lerp first, uint8x8_t c, uint8x8_t d,
                                  Lerp second)
{
    const UnsignedWords sums = vmlal_u8(vmull_u8(a, first.a), b, first.b);

    return vrshrn_n_u16(vmlal_u8(vmlal_u8(sums, c, second.a), d, second.b), 8);
}

ALWAYS_INLINE Bytes bytes_lerp4(Bytes a, Bytes b, Lerp first, Bytes c, Bytes d, Lerp second)
{
    return vcombine_u8(
        lerp_half(vget_low_u8(a), vget_low_u8(b), first, vget_low_u8(c), vget_low_u8(d), second),
        lerp_half(vget_high_u8(a), vget_high_u8(b), first, vget_high_u8(c), vget_high_u8(d),
                  second));
}

/* Rounds to the nearest. */
ALWAYS_INLINE Bytes bytes_lerp(Bytes a, Bytes b, Lerp lerp)
{
    return NARROW(vrshrn, u16, UnsignedWords,
                  vmlal_u8(vmull_u8(vget_low_u8(a), lerp.a), vget_low_u8(b), lerp.b),
                  vmlal_u8(vmull_u8(vget_high_u8(a), lerp.a), vget_high_u8(b), lerp.b), 8);
}

ALWAYS_INLINE uint8x8_t mix_half(uint8x8_t a, uint8x8_t rest, uint8x8_t b, uint8x8_t weights)
{
    const UnsignedWords sum = vmlal_u8(vmull_u8(a, rest), b, weights);

    return vraddhn_u16(sum, vrshrq_n_u16(sum, 8));
}

/* Moves @a towards @b by @weights / 255, rounded to the nearest. */
ALWAYS_INLINE Bytes bytes_mix(Bytes a, Bytes b, Bytes weights)
{
    const Bytes rest = ~weights;

    return vcombine_u8(
        mix_half(vget_low_u8(a), vget_low_u8(rest), vget_low_u8(b), vget_low_u8(weights)),
        mix_half(vget_high_u8(a), vget_high_u8(rest), vget_high_u8(b), vget_high_u8(weights)));
}

/* From bytes to words and back. Narrowing saturates. */

ALWAYS_INLINE WideBytes bytes_widen(Bytes bytes)
{
    return (WideBytes){{(Words)vmovl_u8(vget_low_u8(bytes)), (Words)vmovl_u8(vget_high_u8(bytes))}};
}

ALWAYS_INLINE WideBytes bytes_add_wide(Bytes a, Bytes b)
{
    return (WideBytes){{(Words)vaddl_u8(vget_low_u8(a), vget_low_u8(b)),
                        (Words)vaddl_u8(vget_high_u8(a), vget_high_u8(b))}};
}

/* a + b * weight, for a @weight under 128. */
ALWAYS_INLINE WideBytes bytes_add_scaled_wide(Bytes a, Bytes b, uint8_t weight)
{
    const uint8x8_t all = vdup_n_u8(weight);

    return (WideBytes){{(Words)vaddw_u8(vmull_u8(vget_low_u8(b), all), vget_low_u8(a)),
                        (Words)vaddw_u8(vmull_u8(vget_high_u8(b), all), vget_high_u8(a))}};
}

ALWAYS_INLINE WideBytes bytes_subtract_wide(Bytes a, Bytes b)
{
    return (WideBytes){{(Words)vsubl_u8(vget_low_u8(a), vget_low_u8(b)),
                        (Words)vsubl_u8(vget_high_u8(a), vget_high_u8(b))}};
}

ALWAYS_INLINE Bytes bytes_narrow(Words first, Words second)
{
    return vcombine_u8(vqmovun_s16(first), vqmovun_s16(second));
}

/* These two first drop from 1 to 8 @bits. */
#define bytes_narrow_shifted(first, second, bits) NARROW(vqshrun, s16, Words, first, second, bits)
#define bytes_narrow_rounded(first, second, bits) NARROW(vqrshrun, s16, Words, first, second, bits)

/* Puts right what was narrowed from two vectors of consecutive words, not from a WideBytes. */
ALWAYS_INLINE Bytes bytes_put_in_order(Bytes narrowed)
{
    return narrowed;
}

/* Interleaves what was narrowed from a vector of the even samples and one of the odd. */
ALWAYS_INLINE Bytes bytes_interleave(Bytes narrowed)
{
#ifdef __aarch64__
    return vqtbl1q_u8(narrowed, (Bytes){0, 8, 1, 9, 2, 10, 3, 11, 4, 12, 5, 13, 6, 14, 7, 15});
#else
    __asm__("vzip.8 %e0, %f0" : "+w"(narrowed));
    return narrowed;
#endif
}

/* The sum of each pair of neighbours. */
ALWAYS_INLINE Words bytes_add_pairs(Bytes bytes)
{
    return (Words)vpaddlq_u8(bytes);
}

/* Words. */

#define words_splat vdupq_n_s16
SAME_AS(Words, words_add_saturated, vqaddq_s16)
SAME_AS(Words, words_multiply_q15, vqrdmulhq_s16) /* (a * b + 16384) >> 15; not both -32768 */

/* The lanes of @a from the @first on, then those of @b. */
#define words_slide(a, b, first) vextq_s16(a, b, first)

/* Two vectors of consecutive words, to one of the even samples and one of the odd; and back. */
ALWAYS_INLINE WideBytes words_deinterleave(Words first, Words second)
{
#ifdef __aarch64__
    return (WideBytes){{vuzp1q_s16(first, second), vuzp2q_s16(first, second)}};
#else
    /* GCC would do it twice, once for each result. */
    __asm__("vuzp.16 %q0, %q1" : "+w"(first), "+w"(second));
    return (WideBytes){{first, second}};
#endif
}

ALWAYS_INLINE WideBytes words_interleave(Words even, Words odd)
{
    const int16x8x2_t sorted = vzipq_s16(even, odd);

    return (WideBytes){{sorted.val[0], sorted.val[1]}};
}

/* Adds each pair of neighbouring @bytes to a lane of @sums. */
ALWAYS_INLINE Words words_add_byte_pairs(Words sums, Bytes bytes)
{
    return (Words)vpadalq_u8((UnsignedWords)sums, bytes);
}

/* The sum of each pair of neighbours in two vectors of consecutive words. */
ALWAYS_INLINE Words words_add_pairs(Words first, Words second)
{
#ifdef __aarch64__
    return vpaddq_s16(first, second);
#else
    return vcombine_s16(vpadd_s16(vget_low_s16(first), vget_high_s16(first)),
                        vpadd_s16(vget_low_s16(second), vget_high_s16(second)));
#endif
}

/* Unsigned words. */

#define unsigned_load vld1q_u16
#define unsigned_store vst1q_u16
#define unsigned_splat vdupq_n_u16
SAME_AS(UnsignedWords, unsigned_min, vminq_u16)
SAME_AS(UnsignedWords, unsigned_max, vmaxq_u16)
SAME_AS(UnsignedWords, unsigned_average, vrhaddq_u16) /* (a + b + 1) / 2 */
SAME_AS(UnsignedWords, unsigned_average_down, vhaddq_u16)
SAME_AS(UnsignedWords, unsigned_distance, vabdq_u16)
SAME_AS(UnsignedWords, unsigned_add_saturated, vqaddq_u16)
SAME_AS(UnsignedWords, unsigned_subtract_saturated, vqsubq_u16)

/* (a - b) >> 1, with its sign. */
ALWAYS_INLINE Words unsigned_half_difference(UnsignedWords a, UnsignedWords b)
{
    return (Words)vhsubq_u16(a, b);
}

ALWAYS_INLINE WideWords unsigned_widen(UnsignedWords words)
{
    return (WideWords){
        {(Ints)vmovl_u16(vget_low_u16(words)), (Ints)vmovl_u16(vget_high_u16(words))}};
}

ALWAYS_INLINE WideWords unsigned_multiply_wide(UnsignedWords a, UnsignedWords b)
{
    return (WideWords){{(Ints)vmull_u16(vget_low_u16(a), vget_low_u16(b)),
                        (Ints)vmull_u16(vget_high_u16(a), vget_high_u16(b))}};
}

/* Drops from 1 to 16 @bits, and saturates. */
#define unsigned_narrow(wide, bits)                                                                \
    vcombine_u16(vqshrun_n_s32((wide).of[0], bits), vqshrun_n_s32((wide).of[1], bits))

/* (a * b) >> 16 */
ALWAYS_INLINE UnsignedWords unsigned_multiply_high(UnsignedWords a, UnsignedWords b)
{
    const WideWords products = unsigned_multiply_wide(a, b);

    return vuzpq_u16((UnsignedWords)products.of[0], (UnsignedWords)products.of[1]).val[1];
}

/* (bytes * factors) >> 16. The factors are unsigned. */
ALWAYS_INLINE Bytes bytes_multiply_q16(Bytes bytes, WideBytes factors)
{
    const uint8x16x2_t halves = vuzpq_u8((Bytes)factors.of[0], (Bytes)factors.of[1]);
    const uint8x8_t first = vget_low_u8(bytes), second = vget_high_u8(bytes);

    return vcombine_u8(vshrn_n_u16(vsraq_n_u16(vmull_u8(first, vget_low_u8(halves.val[1])),
                                               vmull_u8(first, vget_low_u8(halves.val[0])), 8),
                                   8),
                       vshrn_n_u16(vsraq_n_u16(vmull_u8(second, vget_high_u8(halves.val[1])),
                                               vmull_u8(second, vget_high_u8(halves.val[0])), 8),
                                   8));
}

/* Ints. */

#define ints_splat vdupq_n_s32
SAME_AS(Ints, ints_min, vminq_s32)
SAME_AS(Ints, ints_max, vmaxq_s32)

/* The sums of the even bytes of @a and @b, and of the odd. */
ALWAYS_INLINE WideBytes bytes_add_even_and_odd(Bytes a, Bytes b)
{
    const WideBytes sums = bytes_add_wide(a, b);

    return words_deinterleave(sums.of[0], sums.of[1]);
}

/* Sums of products, in 32 bits. */

typedef int16x4_t TapPair;

ALWAYS_INLINE TapPair taps_load_pair(const int16_t *taps)
{
    return vld1_lane_s16(taps + 1, vld1_dup_s16(taps), 1);
}

ALWAYS_INLINE WideWords sums_splat(int32_t value)
{
    return (WideWords){{vdupq_n_s32(value), vdupq_n_s32(value)}};
}

/* Adds @a times the first tap and @b times the second. */
ALWAYS_INLINE WideWords sums_add_products(WideWords sums, Words a, Words b, TapPair taps)
{
    const Ints low = vmlal_lane_s16(sums.of[0], vget_low_s16(a), taps, 0);
    const Ints high = vmlal_lane_s16(sums.of[1], vget_high_s16(a), taps, 0);

    return (WideWords){{vmlal_lane_s16(low, vget_low_s16(b), taps, 1),
                        vmlal_lane_s16(high, vget_high_s16(b), taps, 1)}};
}

/* The same for the two halves of widened bytes. */
ALWAYS_INLINE void sums_add_byte_products(WideWords *first, WideWords *second, Bytes a, Bytes b,
                                          TapPair taps)
{
    const WideBytes x = bytes_widen(a), y = bytes_widen(b);

    *first = sums_add_products(*first, x.of[0], y.of[0], taps);
    *second = sums_add_products(*second, x.of[1], y.of[1], taps);
}

/* Drops from 1 to 16 @bits, and saturates. */
#define sums_narrow(sums, bits)                                                                    \
    vcombine_s16(vqshrn_n_s32((sums).of[0], bits), vqshrn_n_s32((sums).of[1], bits))

/* The same for from 0 to 31 @bits that are not a constant. */
ALWAYS_INLINE Words sums_narrow_by(WideWords sums, int32_t bits)
{
    return vcombine_s16(vqmovn_s32(sums.of[0] >> bits), vqmovn_s32(sums.of[1] >> bits));
}

/* Colour. A "level" is a sample in the 16-bit form that this processor makes and multiplies most
 * cheaply: sample * LEVEL_ONE + LEVEL_ZERO. */

#define LEVEL_ONE 128
#define LEVEL_ZERO 0

/* Four of them, for levels_scale and for adding. */
typedef int16x4_t Factors;

ALWAYS_INLINE Factors factors_prepare(int16_t a, int16_t b, int16_t c, int16_t d)
{
    return (int16x4_t){a, b, c, d};
}

/* (levels * factor) / (256 * LEVEL_ONE), rounded down. */
#define levels_scale(levels, factors, which) vqdmulhq_lane_s16(levels, factors, which)
#define words_add_product(sums, words, factors, which) vmlaq_lane_s16(sums, words, factors, which)
#define factors_splat(factors, which) vdupq_lane_s16(factors, which)

ALWAYS_INLINE WideBytes levels_from_bytes(Bytes bytes)
{
    return (WideBytes){
        {(Words)vshll_n_u8(vget_low_u8(bytes), 7), (Words)vshll_n_u8(vget_high_u8(bytes), 7)}};
}

/* Puts right what was narrowed from the two halves of levels_from_bytes. */
ALWAYS_INLINE Bytes levels_restore_order(Bytes narrowed)
{
    return narrowed;
}

/* WORD_LANES samples, in order. */
ALWAYS_INLINE Words levels_load(const uint8_t *from)
{
    return (Words)vshll_n_u8(vld1_u8(from), 7);
}

/* BYTE_LANES samples: the even ones, and the odd. */
ALWAYS_INLINE WideBytes levels_load_even_and_odd(const uint8_t *from)
{
    const uint8x8x2_t pairs = vld2_u8(from);

    return (WideBytes){{(Words)vshll_n_u8(pairs.val[0], 7), (Words)vshll_n_u8(pairs.val[1], 7)}};
}

/* Two weights of at most 64. */
typedef struct {
    uint8x8_t a, b;
    bool is_odd;
} Weights;

ALWAYS_INLINE Weights weights_prepare(int32_t a, int32_t b)
{
    return (Weights){vdup_n_u8((uint8_t)a), vdup_n_u8((uint8_t)b), false};
}

ALWAYS_INLINE Weights weights_prepare_for_pairs(int32_t a, int32_t b, bool is_odd)
{
    return (Weights){vdup_n_u8((uint8_t)a), vdup_n_u8((uint8_t)b), is_odd};
}

/* The weighted sums of the even bytes at @a and at @b, or of the odd. */
ALWAYS_INLINE Words words_load_weighted_pairs(const uint8_t *a, const uint8_t *b, Weights weights)
{
    const uint8x8x2_t x = vld2_u8(a), y = vld2_u8(b);
    const uint8x8_t odd = vdup_n_u8(weights.is_odd ? 255 : 0);

    return (Words)vmlal_u8(vmull_u8(vbsl_u8(odd, x.val[1], x.val[0]), weights.a),
                           vbsl_u8(odd, y.val[1], y.val[0]), weights.b);
}

/* The weighted sums of WORD_LANES bytes at @a and at @b, in order. */
ALWAYS_INLINE Words words_load_weighted(const uint8_t *a, const uint8_t *b, Weights weights)
{
    return (Words)vmlal_u8(vmull_u8(vld1_u8(a), weights.a), vld1_u8(b), weights.b);
}

#undef SAME_AS
