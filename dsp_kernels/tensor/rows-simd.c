#include "dsp_kernels/simd/floats.h"
#include "dsp_kernels/tensor/rows.h"

/* Pixels in a round of look_up. */
#define UNROLLED 8

static bool can_compute(const TensorChannel *channels, int32_t n_channels, int32_t n)
{
    for (int32_t c = 0; c < n_channels; c++)
        if (!channels[c].is_linear)
            return false;
    return n >= BYTE_LANES;
}

/* No gather beats plain loads, so this is merely unrolled. @n is at least UNROLLED. */
ALWAYS_INLINE void look_up(uint8_t *out, const uint8_t *in, const TensorChannel *channels,
                           int n_channels, int32_t n, int size)
{
    const uint32_t *tables[3];

    for (int c = 0; c < n_channels; c++) {
        tables[c] = channels[c].table;
        ADVANCE(tables[c], 0); /* so that each has a register, and needs no addition */
    }
    FOR_EACH_RUN (run, n, UNROLLED, 0) {
        const uint8_t *from = in + run.start * n_channels;
        uint8_t *to = out + run.start * n_channels * size;

        FOR_EACH_BLOCK_OF (i, run, UNROLLED) {
#pragma GCC unroll 24
            for (int k = 0; k < UNROLLED * n_channels; k++) {
                const uint32_t value = tables[k % n_channels][from[k]];

                if (size == 1)
                    to[k] = (uint8_t)value;
                else
                    ((uint16_t *)to)[k] = (uint16_t)value;
            }
            ADVANCE(from, UNROLLED * n_channels);
            ADVANCE(to, UNROLLED * n_channels * size);
        }
    }
}

ALWAYS_INLINE void add_offsets(uint8_t *out, const uint8_t *in, const TensorChannel *channels,
                               int n_channels, int32_t n)
{
    uint8_t offsets[3 * BYTE_LANES];

    for (int k = 0; k < BYTE_LANES; k++)
        for (int c = 0; c < n_channels; c++)
            offsets[k * n_channels + c] = (uint8_t)channels[c].table[0];
    FOR_EACH_BLOCK (i, n, BYTE_LANES) {
#pragma GCC unroll 3
        for (int k = 0; k < n_channels * BYTE_LANES; k += BYTE_LANES)
            bytes_store(out + i * n_channels + k,
                        bytes_load(in + i * n_channels + k) + bytes_load(offsets + k));
    }
}

static void to_bytes(uint8_t *out, const uint8_t *in, const TensorChannel *channels,
                     int32_t n_channels, int32_t n, bool bypass_cache)
{
    const bool computes = can_compute(channels, n_channels, n);

    if (n < UNROLLED)
        tensor_to_bytes_c(out, in, channels, n_channels, n, bypass_cache);
    else if (computes && n_channels == 1)
        add_offsets(out, in, channels, 1, n);
    else if (computes)
        add_offsets(out, in, channels, 3, n);
    else if (n_channels == 1)
        look_up(out, in, channels, 1, n, 1);
    else
        look_up(out, in, channels, 3, n, 1);
}

/* A Cortex-A9 need not have instructions for halves. */
static void to_halves(uint8_t *out, const uint8_t *in, const TensorChannel *channels,
                      int32_t n_channels, int32_t n, bool bypass_cache)
{
    if (n < UNROLLED)
        tensor_to_halves_c(out, in, channels, n_channels, n, bypass_cache);
    else if (n_channels == 1)
        look_up(out, in, channels, 1, n, 2);
    else
        look_up(out, in, channels, 3, n, 2);
}

/* With three channels, the lanes' channels repeat after three vectors. */
ALWAYS_INLINE void normalise(uint8_t *out, const uint8_t *in, const TensorChannel *channels,
                             int n_channels, int32_t n, bool bypass_cache)
{
    const intptr_t size = n_channels * (intptr_t)sizeof(float);
    const Streaming streaming = plan_streaming(out, n, size, BYTE_LANES, 1, bypass_cache);
    Floats offsets[3] = {0}, scales[3] = {0};

#pragma GCC unroll 24
    for (int k = 0; k < n_channels * INT_LANES; k++) {
        offsets[k / INT_LANES][k % INT_LANES] = channels[k % n_channels].offset;
        scales[k / INT_LANES][k % INT_LANES] = channels[k % n_channels].scale;
    }
    FOR_EACH_RUN (run, n, BYTE_LANES, streaming.lead) {
        const uint8_t *from = in + run.start * n_channels;
        uint8_t *to = out + run.start * size;

        FOR_EACH_BLOCK_OF (i, run, BYTE_LANES) {
#pragma GCC unroll 3
            for (int part = 0; part < n_channels; part++) {
                const ByteFloats pixels = floats_load_bytes(from);

                ADVANCE(from, BYTE_LANES);
#pragma GCC unroll 4
                for (int k = 0; k < 4; k++) {
                    const int phase = (4 * part + k) % n_channels;
                    const Floats values =
                        floats_multiply(floats_add(pixels.of[k], offsets[phase]), scales[phase]);

                    bytes_store_output(to, (Bytes)values, is_streamed(streaming, i));
                    ADVANCE(to, BYTE_LANES);
                }
            }
        }
    }
}

static void to_floats(uint8_t *out, const uint8_t *in, const TensorChannel *channels,
                      int32_t n_channels, int32_t n, bool bypass_cache)
{
    if (!can_compute(channels, n_channels, n))
        tensor_to_floats_c(out, in, channels, n_channels, n, bypass_cache);
    else if (n_channels == 1)
        normalise(out, in, channels, 1, n, bypass_cache);
    else
        normalise(out, in, channels, 3, n, bypass_cache);
}

void tensor_value_rows_use_simd(TensorValueRows *rows)
{
    rows->to_bytes = to_bytes;
    rows->to_halves = to_halves;
    rows->to_floats = to_floats;
}
