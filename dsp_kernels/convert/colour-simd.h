/* The colour matrix in the vector vocabulary. */
#pragma once

#include "dsp_kernels/convert/rows.h"
#include "dsp_kernels/simd/simd.h"

/* The definition centres samples on 128. Where levels are not centred, a product is too large by
 * half its factor, which is why a matrix's factors are even. */
ALWAYS_INLINE int16_t correction_for(int32_t factor)
{
    return (int16_t)(LEVEL_ZERO == 0 ? -((factor + 1) >> 1) : 0);
}

/* The three factors and the offset. */
ALWAYS_INLINE Factors mix_prepare(const ConvertMix *mix)
{
    const int16_t *factors = mix->factors;

    return factors_prepare(
        factors[0], factors[1], factors[2],
        (int16_t)(mix->offset + correction_for(factors[0] + factors[1] + factors[2])));
}

/* In Q5, so only for results within 1024 of zero: any change of colour space, but not a balance. */
ALWAYS_INLINE Words mix_levels(Words a, Words b, Words c, Factors mix)
{
    const Words sum = levels_scale(a, mix, 0) + levels_scale(b, mix, 1) + levels_scale(c, mix, 2);

    /* As a product, the offset needs no register of its own. */
    return words_add_product(sum, words_splat(1), mix, 3);
}

ALWAYS_INLINE Bytes mix_bytes(Bytes a, Bytes b, Bytes c, Factors mix)
{
    const WideBytes x = levels_from_bytes(a), y = levels_from_bytes(b), z = levels_from_bytes(c);

    return levels_restore_order(bytes_narrow_shifted(mix_levels(x.of[0], y.of[0], z.of[0], mix),
                                                     mix_levels(x.of[1], y.of[1], z.of[1], mix),
                                                     CONVERT_SUM_BITS));
}

/* From the sums of the even samples and of the odd, in Q5. */
ALWAYS_INLINE Bytes interleave_sums(Words even, Words odd)
{
    return bytes_interleave(bytes_narrow_shifted(even, odd, CONVERT_SUM_BITS));
}
