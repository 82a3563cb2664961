/* Orc cannot fetch from computed addresses, so the sampling has no form here. */
#include "dsp_kernels/host/orc-rows.h"
#include "dsp_kernels/warp/rows.h"
#include "warp.orc.h"

static void splice(uint8_t *out, const uint8_t *in, int32_t which, int32_t n)
{
    if (orc_can_address(out, 2) && orc_can_address(in, 2))
        warp_orc_splice((void *)out, (const void *)in, 0xFF << 8 * which, n);
    else
        warp_splice_c(out, in, which, n);
}

void warp_rows_use_orc(WarpRows *rows)
{
    plane_rows_use_orc(&rows->planes);
    rows->splice = splice;
}
