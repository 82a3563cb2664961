#include "blend.orc.h"
#include "dsp_kernels/blend/rows.h"
#include "dsp_kernels/host/orc-rows.h"

static void halve(uint8_t *out, const uint8_t *upper, const uint8_t *lower, int32_t n)
{
    if (orc_can_address(upper, 2) && orc_can_address(lower, 2))
        blend_orc_halve(out, upper, lower, n);
    else
        blend_halve_c(out, upper, lower, n);
}

void blend_rows_use_orc(BlendRows *rows)
{
    plane_rows_use_orc(&rows->planes);
    rows->mix = blend_orc_mix;
    rows->halve = halve;
    rows->add_saturated = blend_orc_add_saturated;
    rows->accumulate = blend_orc_accumulate;
}
