/* What the rows written in intrinsics share. */
#pragma once

#include <stdint.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* Steps @i through @n samples, @n being at least @block. The last block overlaps the one before,
 * so nothing beyond @n is touched and no scalar tail is needed. */
#define FOR_EACH_BLOCK(i, n, block)                                                                \
    for (intptr_t i = 0, last_##i = (n) - (block); (i) >= 0; (i) = next_block(i, last_##i, block))

/* The same, but the second block begins at @lead, if that is not 0. It is less than @block. */
#define FOR_EACH_BLOCK_AFTER(i, n, block, lead)                                                    \
    for (intptr_t i = 0, last_##i = (n) - (block), step_##i = (lead) ? (lead) : (block); (i) >= 0; \
         (i) = next_block(i, last_##i, step_##i), step_##i = (block))

ALWAYS_INLINE intptr_t next_block(intptr_t i, intptr_t last, intptr_t block)
{
    if (__builtin_expect(i + block <= last, 1))
        return i + block;
    return i == last ? -1 : last;
}
