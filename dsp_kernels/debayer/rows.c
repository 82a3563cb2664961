#include "dsp_kernels/convert/convert.h"
#include "dsp_kernels/debayer/debayer.h"

void debayer_level_c(uint8_t *out, const uint8_t *in, uint8_t black, const uint16_t *gains,
                     int32_t n)
{
    for (int32_t i = 0; i < n; i++)
        out[i] = clamp_u8((max32(in[i] - black, 0) * gains[i & 1] + (1 << DEBAYER_GAIN_BITS) / 2) >>
                          DEBAYER_GAIN_BITS);
}

static int32_t mean_up(int32_t a, int32_t b)
{
    return (a + b + 1) >> 1;
}

/* A mean of four is rounded up and then down, which stays in bytes and has no bias. */
static inline void bilinear(uint8_t *const *outs, int32_t step, const uint8_t *const *lines,
                            bool green_first, int32_t n)
{
    uint8_t *own = outs[0], *green = outs[1], *other = outs[2];

    for (int32_t i = 0; i < n; i++) {
        const uint8_t *up = lines[-1] + i, *here = lines[0] + i, *down = lines[1] + i;
        const int32_t across = mean_up(here[-1], here[1]), along = mean_up(*up, *down);
        const int32_t corners = (mean_up(up[-1], down[-1]) + mean_up(up[1], down[1])) >> 1;
        const bool is_green = (i & 1) != green_first;

        own[i * step] = (uint8_t)(is_green ? across : *here);
        green[i * step] = (uint8_t)(is_green ? *here : (across + along) >> 1);
        other[i * step] = (uint8_t)(is_green ? along : corners);
    }
}

void debayer_bilinear_c(uint8_t *const *outs, const uint8_t *const *lines, bool green_first,
                        int32_t n)
{
    bilinear(outs, 1, lines, green_first, n);
}

void debayer_to_rgb32_c(uint8_t *out, const uint8_t *const *lines, bool green_first,
                        DebayerPixels pixels, int32_t n)
{
    uint8_t *green = out + (pixels.alpha_first ? 2 : 1);
    uint8_t *const outs[3] = {pixels.own_last ? green + 1 : green - 1, green,
                              pixels.own_last ? green - 1 : green + 1};

    bilinear(outs, 4, lines, green_first, n);
    for (int32_t i = 0; i < n; i++)
        out[4 * i + (pixels.alpha_first ? 0 : 3)] = 255;
}

static uint8_t from_sixteenths(int32_t sum)
{
    return clamp_u8((sum + 8) >> 4);
}

void debayer_malvar_c(uint8_t *const *outs, const uint8_t *const *lines, bool green_first,
                      int32_t n)
{
    for (int32_t i = 0; i < n; i++) {
        const uint8_t *up = lines[-1] + i, *here = lines[0] + i, *down = lines[1] + i;
        const int32_t across = here[-1] + here[1], along = *up + *down;
        const int32_t far_across = here[-2] + here[2], far_along = lines[-2][i] + lines[2][i];
        const int32_t corners = up[-1] + up[1] + down[-1] + down[1];

        if ((i & 1) != green_first) {
            const int32_t shared = 10 * *here - 2 * corners;

            outs[0][i] = from_sixteenths(shared + 8 * across - 2 * far_across + far_along);
            outs[1][i] = *here;
            outs[2][i] = from_sixteenths(shared + 8 * along - 2 * far_along + far_across);
        } else {
            const int32_t far = far_across + far_along;

            outs[0][i] = *here;
            outs[1][i] = from_sixteenths(8 * *here + 4 * (across + along) - 2 * far);
            outs[2][i] = from_sixteenths(12 * *here + 4 * corners - 3 * far);
        }
    }
}

void debayer_rows_init(DebayerRows *rows)
{
    convert_rows_init(&rows->convert);
    rows->level = debayer_level_c;
    rows->bilinear = debayer_bilinear_c;
    rows->malvar = debayer_malvar_c;
    rows->to_rgb32 = debayer_to_rgb32_c;
}
