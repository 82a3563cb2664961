/* The portable routines that write deep formats. The image for tensors has no room for them.
 */
#include "dsp_kernels/deep/coding.h"
#include "dsp_kernels/deep/deep.h"

#define V210_ROUNDING 32

static void write_component(uint8_t *out, const int16_t *in, int32_t step, const Sample *sample,
                            int32_t n)
{
    Coding coding;

    describe_coding(&coding, sample);
    for (int32_t i = 0; i < n; i++, out += step) {
        const int32_t word =
            (min32(in[i] + coding.rounding, 65535) & coding.mask) >> coding.headroom;

        out[coding.high_byte] = (uint8_t)(word >> 8);
        out[1 - coding.high_byte] = (uint8_t)word;
    }
}

void deep_write_words_c(uint8_t *out, const int16_t *const *ins, const Sample *sample, int32_t n,
                        bool bypass_cache)
{
    (void)bypass_cache;
    write_component(out, ins[0], 2, sample, n);
}

void deep_write_pairs_c(uint8_t *out, const int16_t *const *ins, const Sample *sample, int32_t n,
                        bool bypass_cache)
{
    (void)bypass_cache;
    write_component(out, ins[0], 4, sample, n);
    write_component(out + 2, ins[1], 4, sample, n);
}

void deep_write_422_c(uint8_t *out, const int16_t *const *ins, const Sample *sample, int32_t n,
                      bool bypass_cache)
{
    (void)bypass_cache;
    write_component(out, ins[0], 4, sample, 2 * n);
    write_component(out + 2, ins[1], 8, sample, n);
    write_component(out + 6, ins[2], 8, sample, n);
}

FLATTENED static inline uint32_t to_field(int32_t wide)
{
    return (uint32_t)min32(wide + DEEP_ZERO + V210_ROUNDING, 65535) >> 6;
}

static inline void write_fields(uint8_t *out, int32_t low, int32_t middle, int32_t high)
{
    const uint32_t word = to_field(low) | to_field(middle) << 10 | to_field(high) << 20;

    out[0] = (uint8_t)word;
    out[1] = (uint8_t)(word >> 8);
    out[2] = (uint8_t)(word >> 16);
    out[3] = (uint8_t)(word >> 24);
}

void deep_write_v210_c(uint8_t *out, const int16_t *const *ins, const Sample *sample, int32_t n,
                       bool bypass_cache)
{
    const int16_t *y = ins[0], *u = ins[1], *v = ins[2];

    (void)sample, (void)bypass_cache;
    for (; n > 0; n--, out += 16, y += 6, u += 3, v += 3) {
        write_fields(out, u[0], y[0], v[0]);
        write_fields(out + 4, y[1], u[1], y[2]);
        write_fields(out + 8, v[1], y[3], u[2]);
        write_fields(out + 12, y[4], v[2], y[5]);
    }
}

void deep_rows_init(DeepRows *rows)
{
    plane_rows_init_for_packing(&rows->planes);
    deep_rows_init_for_bytes(rows);
    rows->write_words = deep_write_words_c;
    rows->write_pairs = deep_write_pairs_c;
    rows->write_422 = deep_write_422_c;
    rows->write_v210 = deep_write_v210_c;
}

TILE_KERNEL_DEFINE(deep, DeepRows)
