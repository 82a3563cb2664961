#include "dsp_kernels/host/avx2.h"
#include "dsp_kernels/planes/rows.h"

#define FIRST_CACHE_SIZE 32768

static void copy_past_cache(uint8_t *out, const uint8_t *in, int32_t n)
{
    const Streaming streaming = plan_streaming(out, n, 1, 32, 1, true);

    if (n < 32)
        return plane_copy_c(out, in, n);
    FOR_EACH_BLOCK_AFTER (i, n, 32, streaming.lead)
        store_output(out + i, load32(in + i), is_streamed(streaming, i));
}

static void mirror(uint8_t *out, const uint8_t *in, int32_t n)
{
    const __m256i reverse = BOTH_LANES(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);

    if (n < 32)
        return plane_mirror_c(out, in, n);
    FOR_EACH_BLOCK (i, n, 32)
        store32(out + n - 32 - i, _mm256_shuffle_epi8(load_lanes(in + i + 16, in + i), reverse));
}

/* Four perfect shuffles of sixteen rows transpose them, in each lane. */
ALWAYS_INLINE void transpose_lanes(__m256i rows[16])
{
#pragma GCC unroll 4
    for (int round = 0; round < 4; round++) {
        __m256i shuffled[16];

#pragma GCC unroll 8
        for (int i = 0; i < 8; i++) {
            shuffled[2 * i] = _mm256_unpacklo_epi8(rows[i], rows[i + 8]);
            shuffled[2 * i + 1] = _mm256_unpackhi_epi8(rows[i], rows[i + 8]);
        }
#pragma GCC unroll 16
        for (int i = 0; i < 16; i++)
            rows[i] = shuffled[i];
    }
}

/* A processor reads ahead along a few rows, but not along so many. Four blocks share the lines of
 * the next 32 input rows, and two those that follow in their output rows. */
ALWAYS_INLINE void prefetch_for_transposing(Plane out, Plane in, intptr_t x, intptr_t y)
{
#pragma GCC unroll 8
    for (intptr_t i = 0; i < 8; i++) {
        prefetch(in.data, (y + 32 + (x & 48) / 2 + i) * in.stride + (x | 63));
        prefetch(out.data, (x + (y & 32) / 4 + i) * out.stride + y + 96);
    }
}

/* The upper lanes take the rows from @upper on. */
ALWAYS_INLINE void transpose_blocks(Plane out, Plane in, int32_t width, int32_t height,
                                    int32_t upper, bool prefetches)
{
    FOR_EACH_BLOCK (y, height, 16 + upper) {
        FOR_EACH_BLOCK (x, width, 16) {
            const uint8_t *from = plane_row(in, y) + x;
            uint8_t *to = plane_row(out, x) + y;
            __m256i rows[16];

            if (prefetches)
                prefetch_for_transposing(out, in, x, y);
#pragma GCC unroll 16
            for (int i = 0; i < 16; i++, from += in.stride)
                rows[i] = load_lanes(from, from + (intptr_t)upper * in.stride);
            transpose_lanes(rows);
#pragma GCC unroll 16
            for (int i = 0; i < 16; i++, to += out.stride) {
                if (upper == 16)
                    store32(to, rows[i]);
                else
                    store_lanes(to, to + upper, rows[i]);
            }
        }
    }
}

static void transpose(Plane out, Plane in, int32_t width, int32_t height)
{
    if (width < 16 || height < 16)
        plane_transpose_c(out, in, width, height);
    else if (height < 32)
        transpose_blocks(out, in, width, height, height - 16, false);
    else
        transpose_blocks(out, in, width, height, 16, width * height > FIRST_CACHE_SIZE);
}

static void split2(uint8_t *const *outs, const uint8_t *in, int32_t n)
{
    const __m256i sort = EVEN_THEN_ODD;
    uint8_t *first = outs[0], *second = outs[1];

    if (n < 32)
        return plane_split2_c(outs, in, n);
    FOR_EACH_BLOCK (i, n, 32) {
        const uint8_t *from = in + 2 * i;
        const __m256i a = _mm256_shuffle_epi8(load_lanes(from, from + 32), sort);
        const __m256i b = _mm256_shuffle_epi8(load_lanes(from + 16, from + 48), sort);

        store32(first + i, _mm256_unpacklo_epi64(a, b));
        store32(second + i, _mm256_unpackhi_epi64(a, b));
    }
}

/* Byte j of the k-th 16 bytes belongs to component (j + k) % 3. So taking each position from the
 * right one of the three gathers a component's sixteen samples, which one shuffle then sorts. */
ALWAYS_INLINE __m256i pick_thirds(__m256i at_0, __m256i at_1, __m256i at_2)
{
    const __m256i is_1 = BOTH_LANES(0, -1, 0, 0, -1, 0, 0, -1, 0, 0, -1, 0, 0, -1, 0, 0);
    const __m256i is_2 = BOTH_LANES(0, 0, -1, 0, 0, -1, 0, 0, -1, 0, 0, -1, 0, 0, -1, 0);

    return _mm256_blendv_epi8(_mm256_blendv_epi8(at_0, at_1, is_1), at_2, is_2);
}

static void split3(uint8_t *const *outs, const uint8_t *in, int32_t n)
{
    const __m256i sort0 = BOTH_LANES(0, 3, 6, 9, 12, 15, 2, 5, 8, 11, 14, 1, 4, 7, 10, 13);
    const __m256i sort1 = _mm256_add_epi8(sort0, _mm256_set1_epi8(1));
    const __m256i sort2 = _mm256_add_epi8(sort0, _mm256_set1_epi8(2));
    uint8_t *first = outs[0], *second = outs[1], *third = outs[2];

    if (n < 32)
        return plane_split3_c(outs, in, n);
    FOR_EACH_BLOCK (i, n, 32) {
        const uint8_t *from = in + 3 * i;
        const __m256i a = load_lanes(from, from + 48), b = load_lanes(from + 16, from + 64);
        const __m256i c = load_lanes(from + 32, from + 80);

        store32(first + i, _mm256_shuffle_epi8(pick_thirds(a, c, b), sort0));
        store32(second + i, _mm256_shuffle_epi8(pick_thirds(b, a, c), sort1));
        store32(third + i, _mm256_shuffle_epi8(pick_thirds(c, b, a), sort2));
    }
}

static void split4(uint8_t *const *outs, const uint8_t *in, int32_t n)
{
    uint8_t *first = outs[0], *second = outs[1], *third = outs[2], *fourth = outs[3];

    if (n < 32)
        return plane_split4_c(outs, in, n);
    FOR_EACH_BLOCK (i, n, 32) {
        __m256i planes[4];

        load_planes4(planes, in + 4 * i, FOUR_PLANES);
        store32(first + i, planes[0]);
        store32(second + i, planes[1]);
        store32(third + i, planes[2]);
        store32(fourth + i, planes[3]);
    }
}

static void merge2(uint8_t *out, const uint8_t *const *ins, int32_t n)
{
    const uint8_t *first = ins[0], *second = ins[1];

    if (n < 32)
        return plane_merge2_c(out, ins, n);
    FOR_EACH_BLOCK (i, n, 32) {
        const __m256i a = swap_middle_quarters(load32(first + i));
        const __m256i b = swap_middle_quarters(load32(second + i));

        store32(out + 2 * i, _mm256_unpacklo_epi8(a, b));
        store32(out + 2 * i + 32, _mm256_unpackhi_epi8(a, b));
    }
}

static void merge3(uint8_t *out, const uint8_t *const *ins, int32_t n)
{
    const __m256i spread0 = BOTH_LANES(0, 11, 6, 1, 12, 7, 2, 13, 8, 3, 14, 9, 4, 15, 10, 5);
    const __m256i spread1 = BOTH_LANES(5, 0, 11, 6, 1, 12, 7, 2, 13, 8, 3, 14, 9, 4, 15, 10);
    const __m256i spread2 = BOTH_LANES(10, 5, 0, 11, 6, 1, 12, 7, 2, 13, 8, 3, 14, 9, 4, 15);
    const uint8_t *first = ins[0], *second = ins[1], *third = ins[2];

    if (n < 32)
        return plane_merge3_c(out, ins, n);
    FOR_EACH_BLOCK (i, n, 32) {
        const __m256i a = _mm256_shuffle_epi8(load32(first + i), spread0);
        const __m256i b = _mm256_shuffle_epi8(load32(second + i), spread1);
        const __m256i c = _mm256_shuffle_epi8(load32(third + i), spread2);
        uint8_t *to = out + 3 * i;

        store_lanes(to, to + 48, pick_thirds(a, b, c));
        store_lanes(to + 16, to + 64, pick_thirds(b, c, a));
        store_lanes(to + 32, to + 80, pick_thirds(c, a, b));
    }
}

static void merge4(uint8_t *out, const uint8_t *const *ins, int32_t n)
{
    const uint8_t *first = ins[0], *second = ins[1], *third = ins[2], *fourth = ins[3];

    if (n < 32)
        return plane_merge4_c(out, ins, n);
    FOR_EACH_BLOCK (i, n, 32)
        store_interleaved4(out + 4 * i, load32(first + i), load32(second + i), load32(third + i),
                           load32(fourth + i), false);
}

/* @shift brings a field to the top of the pixel; @scale then widens it to 8 bits. */
ALWAYS_INLINE __m256i widen_field(__m256i low, __m256i high, int shift, int16_t mask, int16_t scale)
{
    const __m256i masks = _mm256_set1_epi16(mask), scales = _mm256_set1_epi16(scale);

    low = _mm256_mulhi_epu16(_mm256_and_si256(_mm256_slli_epi16(low, shift), masks), scales);
    high = _mm256_mulhi_epu16(_mm256_and_si256(_mm256_slli_epi16(high, shift), masks), scales);
    return _mm256_packus_epi16(low, high);
}

static void split_rgb16(uint8_t *const *outs, const uint8_t *in, int32_t n)
{
    uint8_t *red = outs[0], *green = outs[1], *blue = outs[2];

    if (n < 32)
        return plane_split_rgb16_c(outs, in, n);
    FOR_EACH_BLOCK (i, n, 32) {
        const uint8_t *from = in + 2 * i;
        const __m256i low = load_lanes(from, from + 32), high = load_lanes(from + 16, from + 48);

        store32(red + i, widen_field(low, high, 0, -0x800, 33 * 8));
        store32(green + i, widen_field(low, high, 5, -0x400, 65 * 4));
        store32(blue + i, widen_field(low, high, 11, -0x800, 33 * 8));
    }
}

static void merge_rgb16(uint8_t *out, const uint8_t *const *ins, int32_t n)
{
    const uint8_t *red = ins[0], *green = ins[1], *blue = ins[2];

    if (n < 16)
        return plane_merge_rgb16_c(out, ins, n);
    FOR_EACH_BLOCK (i, n, 16) {
        const __m256i r = _mm256_srli_epi16(_mm256_cvtepu8_epi16(load16(red + i)), 3);
        const __m256i g = _mm256_srli_epi16(_mm256_cvtepu8_epi16(load16(green + i)), 2);
        const __m256i b = _mm256_srli_epi16(_mm256_cvtepu8_epi16(load16(blue + i)), 3);

        store32(out + 2 * i, _mm256_or_si256(_mm256_slli_epi16(r, 11),
                                             _mm256_or_si256(_mm256_slli_epi16(g, 5), b)));
    }
}

void plane_rows_use_avx2(PlaneRows *rows)
{
    rows->copy_past_cache = copy_past_cache;
    rows->mirror = mirror;
    rows->transpose = transpose;
    rows->split2 = split2;
    rows->split3 = split3;
    rows->split4 = split4;
    rows->merge2 = merge2;
    rows->merge3 = merge3;
    rows->merge4 = merge4;
    rows->split_rgb16 = split_rgb16;
    rows->merge_rgb16 = merge_rgb16;
}
