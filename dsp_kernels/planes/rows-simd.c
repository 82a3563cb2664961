#include "dsp_kernels/planes/rows.h"
#include "dsp_kernels/simd/simd.h"

static void copy_past_cache(uint8_t *out, const uint8_t *in, int32_t n)
{
    const Streaming streaming = plan_streaming(out, n, 1, BYTE_LANES, 1, true);

    if (n < BYTE_LANES)
        return plane_copy_c(out, in, n);
    FOR_EACH_BLOCK_AFTER (i, n, BYTE_LANES, streaming.lead)
        bytes_store_output(out + i, bytes_load(in + i), is_streamed(streaming, i));
}

#ifdef __arm__
/* A camera's buffers are uncached, where each load is a trip to memory. These are the widest. */
static void copy_wide(uint8_t *out, const uint8_t *in, int32_t n)
{
    if (n < 64)
        return copy_past_cache(out, in, n);
    FOR_EACH_RUN (run, n, 64, 0) {
        const uint8_t *from = in + run.start;
        uint8_t *to = out + run.start;

        FOR_EACH_BLOCK_OF (i, run, 64) {
            read_ahead(from, 64);
            __asm__ volatile("vld1.8 {d16-d19}, [%0]!\n\tvld1.8 {d20-d23}, [%0]!\n\t"
                             "vst1.8 {d16-d19}, [%1]!\n\tvst1.8 {d20-d23}, [%1]!"
                             : "+r"(from), "+r"(to)
                             :
                             : "q8", "q9", "q10", "q11", "memory");
        }
    }
}
#endif

static void mirror(uint8_t *out, const uint8_t *in, int32_t n)
{
    if (n < BYTE_LANES)
        return plane_mirror_c(out, in, n);
    FOR_EACH_BLOCK (i, n, BYTE_LANES)
        bytes_store(out + n - BYTE_LANES - i, bytes_reverse(bytes_load(in + i)));
}

/* Only aarch64 holds a table of 256 in its registers. Elsewhere the gather is merely unrolled. */
static void look_up(uint8_t *out, const uint8_t *in, const uint8_t *table, int32_t n)
{
#ifdef __aarch64__
    const uint8x16x4_t quarters[] = {vld1q_u8_x4(table), vld1q_u8_x4(table + 64),
                                     vld1q_u8_x4(table + 128), vld1q_u8_x4(table + 192)};
#endif

    for (; n >= BYTE_LANES; n -= BYTE_LANES, in += BYTE_LANES, out += BYTE_LANES) {
#ifdef __aarch64__
        const Bytes indexes = bytes_load(in);

        bytes_store(out, vqtbl4q_u8(quarters[0], indexes) | vqtbl4q_u8(quarters[1], indexes - 64) |
                             vqtbl4q_u8(quarters[2], indexes - 128) |
                             vqtbl4q_u8(quarters[3], indexes - 192));
#else
#pragma GCC unroll 32
        for (int k = 0; k < BYTE_LANES; k++)
            out[k] = table[in[k]];
#endif
    }
    for (int32_t i = 0; i < n; i++)
        out[i] = table[in[i]];
}

ALWAYS_INLINE void split(uint8_t *const *outs, const uint8_t *in, int32_t n, int step,
                         PlaneSplit *too_short)
{
    uint8_t *const planes[] = {outs[0], outs[1], outs[2 % step], outs[3 % step]};

    if (n < BYTE_LANES)
        return too_short(outs, in, n);
    FOR_EACH_BLOCK (i, n, BYTE_LANES) {
        const uint8_t *from = in + step * i;
        const BytePlanes pixels = step == 2   ? bytes_load2(from)
                                  : step == 3 ? bytes_load3(from)
                                              : bytes_load4(from);

        read_ahead(from, step * BYTE_LANES);
#pragma GCC unroll 4
        for (int k = 0; k < step; k++)
            bytes_store(planes[k] + i, pixels.of[k]);
    }
}

static void split2(uint8_t *const *outs, const uint8_t *in, int32_t n)
{
    split(outs, in, n, 2, plane_split2_c);
}

static void split3(uint8_t *const *outs, const uint8_t *in, int32_t n)
{
    split(outs, in, n, 3, plane_split3_c);
}

static void split4(uint8_t *const *outs, const uint8_t *in, int32_t n)
{
    split(outs, in, n, 4, plane_split4_c);
}

ALWAYS_INLINE void merge(uint8_t *out, const uint8_t *const *ins, int32_t n, int step,
                         PlaneMerge *too_short)
{
    const uint8_t *const planes[] = {ins[0], ins[1], ins[2 % step], ins[3 % step]};

    if (n < BYTE_LANES)
        return too_short(out, ins, n);
    FOR_EACH_BLOCK (i, n, BYTE_LANES) {
        const Bytes a = bytes_load(planes[0] + i), b = bytes_load(planes[1] + i);

        if (step == 2)
            bytes_store2(out + 2 * i, a, b, false);
        else if (step == 3)
            bytes_store3(out + 3 * i, a, b, bytes_load(planes[2] + i));
        else
            bytes_store4(out + 4 * i, a, b, bytes_load(planes[2] + i), bytes_load(planes[3] + i),
                         false);
    }
}

static void merge2(uint8_t *out, const uint8_t *const *ins, int32_t n)
{
    merge(out, ins, n, 2, plane_merge2_c);
}

static void merge3(uint8_t *out, const uint8_t *const *ins, int32_t n)
{
    merge(out, ins, n, 3, plane_merge3_c);
}

static void merge4(uint8_t *out, const uint8_t *const *ins, int32_t n)
{
    merge(out, ins, n, 4, plane_merge4_c);
}

static void split_422(uint8_t *const *outs, const uint8_t *in, int32_t luma_byte, int32_t n)
{
    uint8_t *luma = outs[0], *first = outs[1], *second = outs[2];

    if (n < WORD_LANES)
        return plane_split_422_c(outs, in, luma_byte, n);
    FOR_EACH_BLOCK (i, n, WORD_LANES) {
        const BytePlanes pixels = bytes_load2(in + 4 * i);

        read_ahead(in + 4 * i, 2 * BYTE_LANES);
        bytes_store(luma + 2 * i, luma_byte ? pixels.of[1] : pixels.of[0]);
        bytes_store_pairs(first + i, second + i, luma_byte ? pixels.of[0] : pixels.of[1]);
    }
}

static void merge_422(uint8_t *out, const uint8_t *const *ins, int32_t luma_byte, int32_t n)
{
    const uint8_t *luma = ins[0], *first = ins[1], *second = ins[2];

    if (n < WORD_LANES)
        return plane_merge_422_c(out, ins, luma_byte, n);
    FOR_EACH_BLOCK (i, n, WORD_LANES) {
        const Bytes y = bytes_load(luma + 2 * i), chroma = bytes_load_pairs(first + i, second + i);

        bytes_store2(out + 4 * i, luma_byte ? chroma : y, luma_byte ? y : chroma, false);
    }
}

static void split_rgb16(uint8_t *const *outs, const uint8_t *in, int32_t n)
{
    uint8_t *red = outs[0], *green = outs[1], *blue = outs[2];

    if (n < BYTE_LANES)
        return plane_split_rgb16_c(outs, in, n);
    FOR_EACH_BLOCK (i, n, BYTE_LANES) {
        const BytePlanes pixels = bytes_load2(in + 2 * i);
        const Bytes low = pixels.of[0], high = pixels.of[1];
        const Bytes g = high << 5 | (low >> 5) << 2, b = low << 3;

        bytes_store(red + i, (high & 0xF8) | high >> 5);
        bytes_store(green + i, g | g >> 6);
        bytes_store(blue + i, b | b >> 5);
    }
}

static void merge_rgb16(uint8_t *out, const uint8_t *const *ins, int32_t n)
{
    const uint8_t *red = ins[0], *green = ins[1], *blue = ins[2];

    if (n < WORD_LANES)
        return plane_merge_rgb16_c(out, ins, n);
    FOR_EACH_BLOCK (i, n, WORD_LANES)
        bytes_store(out + 2 * i, (Bytes)((words_load_bytes(red + i) >> 3) << 11 |
                                         (words_load_bytes(green + i) >> 2) << 5 |
                                         words_load_bytes(blue + i) >> 3));
}

void plane_rows_use_simd(PlaneRows *rows)
{
#ifdef __arm__
    rows->copy = rows->copy_past_cache = copy_wide;
#endif
    if (CAN_BYPASS_CACHE)
        rows->copy_past_cache = copy_past_cache;
    rows->mirror = mirror;
    rows->look_up = look_up;
    rows->transpose = plane_transpose_simd;
    rows->split2 = split2;
    rows->split3 = split3;
    rows->split4 = split4;
    rows->merge2 = merge2;
    rows->merge3 = merge3;
    rows->merge4 = merge4;
    rows->split_422 = split_422;
    rows->merge_422 = merge_422;
    rows->split_rgb16 = split_rgb16;
    rows->merge_rgb16 = merge_rgb16;
}
