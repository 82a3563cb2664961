/* How a SIMD loop steps through a row, and which of its stores bypass the cache. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))

#define CACHE_LINE 64

/* Samples that make up whole blocks. */
typedef struct {
    intptr_t start, end;
} Run;

ALWAYS_INLINE Run first_run(intptr_t n, intptr_t block, intptr_t lead)
{
    return (Run){0, lead ? block : n - (intptr_t)((uintptr_t)n % block)};
}

ALWAYS_INLINE Run next_run(Run run, intptr_t n, intptr_t block, intptr_t lead)
{
    if (run.end == n)
        return (Run){n, n};
    if (lead && run.start == 0 && lead + block <= n)
        return (Run){lead, n - (intptr_t)((uintptr_t)(n - lead) % block)};
    return (Run){n - block, n};
}

/* Covers @n samples, at least @block, with runs of blocks. The last block overlaps the one before,
 * so nothing beyond @n is touched and no scalar tail is needed. If @lead is not 0, the second block
 * begins there. A loop that carries values from block to block starts afresh with each run. */
#define FOR_EACH_RUN(run, n, block, lead)                                                          \
    for (Run run = first_run(n, block, lead); (run).start < (run).end;                             \
         (run) = next_run(run, n, block, lead))

#define FOR_EACH_BLOCK_OF(i, run, block)                                                           \
    for (intptr_t i = (run).start; (i) != (run).end; (i) += (block))

#define FOR_EACH_BLOCK_AFTER(i, n, block, lead)                                                    \
    FOR_EACH_RUN (run_of_##i, n, block, lead)                                                      \
        FOR_EACH_BLOCK_OF (i, run_of_##i, block)

#define FOR_EACH_BLOCK(i, n, block) FOR_EACH_BLOCK_AFTER (i, n, block, 0)

/* A hint that never faults, so the address may lie beyond the picture. */
ALWAYS_INLINE void prefetch(const uint8_t *from, intptr_t distance)
{
    __builtin_prefetch((const void *)((uintptr_t)from + distance));
}

#ifdef __x86_64__
#define CAN_BYPASS_CACHE true
#define READS_AHEAD_BY_ITSELF true
#else
#define CAN_BYPASS_CACHE false
#define READS_AHEAD_BY_ITSELF false
#endif

/* Steps a pointer. On ARM that is free after a load or store, but GCC would turn several pointers
 * into one index, and then spend an addition on each. */
#if defined(__arm__) || defined(__aarch64__)
#define ADVANCE(pointer, size) __asm__("" : "=r"(pointer) : "0"((pointer) + (size)))
#else
#define ADVANCE(pointer, size) ((pointer) += (size))
#endif

/* For a loop that takes @size bytes of a frame's row at a time. A Cortex-A9's lines are 32 bytes.
 */
ALWAYS_INLINE void read_ahead(const uint8_t *from, intptr_t size)
{
#pragma GCC unroll 4
    for (intptr_t line = 0; !READS_AHEAD_BY_ITSELF && line < size;
         line += sizeof(void *) == 4 ? 32 : 64)
        prefetch(from, 192 + line);
}

/* Writing whole lines past the cache saves reading them first, but a line that is also written in
 * the usual way stalls. These are the blocks of a row that fill lines of their own, in samples. */
typedef struct {
    intptr_t lead; /* for FOR_EACH_RUN and FOR_EACH_BLOCK_AFTER */
    uintptr_t start, count;
} Streaming;

/* For @n samples of @size bytes, in blocks that may begin at any multiple of @unit. */
ALWAYS_INLINE Streaming plan_streaming(const uint8_t *out, intptr_t n, intptr_t size,
                                       intptr_t block, intptr_t unit, bool bypass_cache)
{
    const intptr_t to_line = (intptr_t)(-(uintptr_t)out % CACHE_LINE);
    const intptr_t period = block * size < CACHE_LINE ? CACHE_LINE / size : block;
    const intptr_t first = to_line / size, lead = first % block;
    const intptr_t start = lead > 0 && first < block ? first + period : first;
    const intptr_t end = (n - lead) % block != 0 ? n - block : n;

    if (!CAN_BYPASS_CACHE || !bypass_cache || to_line % (size * unit) != 0 || end < start)
        return (Streaming){0, 0, 0};
    return (Streaming){lead, start, (end - start) / period * period};
}

ALWAYS_INLINE bool is_streamed(Streaming streaming, intptr_t i)
{
    return i - streaming.start < streaming.count;
}

ALWAYS_INLINE bool are_aligned_alike(const uint8_t *a, const uint8_t *b)
{
    return (uintptr_t)a % CACHE_LINE == (uintptr_t)b % CACHE_LINE;
}
