#include "debayer.orc.h"
#include "dsp_kernels/debayer/rows.h"
#include "dsp_kernels/host/orc-rows.h"
#include "planes.orc.h"

#include <string.h>

/* Terms go through the stack, this many samples at once. Even. */
#define CHUNK 1024

/* 255 at even indexes, and at all. Written before the routines are handed out. */
static uint8_t evens[CHUNK + 1], opaque[CHUNK];

static void level(uint8_t *out, const uint8_t *in, DebayerSensor sensor, const uint16_t *gains,
                  int32_t n)
{
    for (int32_t i = 0; i < n; i += CHUNK)
        debayer_orc_level(out + i, in + i, evens, sensor.black, gains[1], gains[0] ^ gains[1],
                          min32(n - i, CHUNK));
}

static void bilinear(uint8_t *const *outs, const uint8_t *const *lines, bool green_first, int32_t n)
{
    const uint8_t *greens = evens + !green_first;
    uint8_t across[CHUNK], along[CHUNK + 2];

    for (int32_t i = 0; i < n; i += CHUNK) {
        const int32_t count = min32(n - i, CHUNK);
        const uint8_t *here = lines[0] + i;

        debayer_orc_mean(across, here - 1, here + 1, count);
        debayer_orc_mean(along, lines[-1] + i - 1, lines[1] + i - 1, count + 2);
        debayer_orc_choose(outs[0] + i, across, here, greens, count);
        debayer_orc_choose_mean(outs[1] + i, here, across, along + 1, greens, count);
        debayer_orc_choose_mean(outs[2] + i, along + 1, along, along + 2, greens, count);
    }
}

static void to_rgb32(uint8_t *out, const uint8_t *const *lines, bool green_first,
                     DebayerPixels pixels, int32_t n)
{
    uint8_t first[CHUNK], green[CHUNK], third[CHUNK];
    uint8_t *const outs[3] = {pixels.own_last ? third : first, green,
                              pixels.own_last ? first : third};

    if (!orc_can_address(out, 4))
        return debayer_to_rgb32_c(out, lines, green_first, pixels, n);
    for (int32_t i = 0; i < n; i += CHUNK) {
        const int32_t count = min32(n - i, CHUNK);
        const uint8_t *const part[3] = {lines[-1] + i, lines[0] + i, lines[1] + i};

        bilinear(outs, part + 1, green_first, count);
        if (pixels.alpha_first)
            plane_orc_merge4(out + 4 * i, opaque, first, green, third, count);
        else
            plane_orc_merge4(out + 4 * i, first, green, third, opaque, count);
    }
}

static void malvar(uint8_t *const *outs, const uint8_t *const *lines, bool green_first, int32_t n)
{
    const uint8_t *greens = evens + !green_first;
    int16_t across[CHUNK], along[CHUNK + 2], far_across[CHUNK], far_along[CHUNK], corners[CHUNK];
    uint8_t at_green[CHUNK], elsewhere[CHUNK];

    for (int32_t i = 0; i < n; i += CHUNK) {
        const int32_t count = min32(n - i, CHUNK);
        const uint8_t *here = lines[0] + i;

        debayer_orc_add_bytes(across, here - 1, here + 1, count);
        debayer_orc_add_bytes(along, lines[-1] + i - 1, lines[1] + i - 1, count + 2);
        debayer_orc_add_bytes(far_across, here - 2, here + 2, count);
        debayer_orc_add_bytes(far_along, lines[-2] + i, lines[2] + i, count);
        debayer_orc_add_words(corners, along, along + 2, count);

        debayer_orc_weigh(at_green, here, across, corners, far_across, far_along, 10, 8, -2, -2, 1,
                          count);
        debayer_orc_choose(outs[0] + i, at_green, here, greens, count);
        debayer_orc_weigh(elsewhere, here, across, along + 1, far_across, far_along, 8, 4, 4, -2,
                          -2, count);
        debayer_orc_choose(outs[1] + i, here, elsewhere, greens, count);
        debayer_orc_weigh(at_green, here, along + 1, corners, far_across, far_along, 10, 8, -2, 1,
                          -2, count);
        debayer_orc_weigh(elsewhere, here, across, corners, far_across, far_along, 12, 0, 4, -3, -3,
                          count);
        debayer_orc_choose(outs[2] + i, at_green, elsewhere, greens, count);
    }
}

void debayer_rows_use_orc(DebayerRows *rows)
{
    for (int32_t i = 0; i <= CHUNK; i += 2)
        evens[i] = 255;
    memset(opaque, 255, sizeof opaque);
    convert_rows_use_orc(&rows->convert);
    rows->bytes = (DebayerMosaicRows){level, bilinear, malvar};
    rows->mix = rows->convert.mix8;
    rows->to_rgb32 = to_rgb32;
}
