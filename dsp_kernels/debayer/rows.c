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
void debayer_bilinear_c(uint8_t *const *outs, const uint8_t *const *lines, bool green_first,
                        int32_t n)
{
    for (int32_t i = 0; i < n; i++) {
        const uint8_t *up = lines[-1] + i, *here = lines[0] + i, *down = lines[1] + i;
        const int32_t across = mean_up(here[-1], here[1]), along = mean_up(*up, *down);
        const int32_t corners = (mean_up(up[-1], down[-1]) + mean_up(up[1], down[1])) >> 1;
        const bool is_green = (i & 1) != green_first;

        outs[0][i] = (uint8_t)(is_green ? across : *here);
        outs[1][i] = (uint8_t)(is_green ? *here : (across + along) >> 1);
        outs[2][i] = (uint8_t)(is_green ? along : corners);
    }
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
}
