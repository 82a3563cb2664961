#include "dsp_kernels/motion/rows.h"
#include "motion.orc.h"

#include <string.h>

static void add_rows(uint16_t *out, const uint8_t *const *rows, int32_t n)
{
    memset(out, 0, n * sizeof *out);
    for (int32_t k = 0; k < MOTION_CELL; k += 4)
        motion_orc_add_four(out, rows[k], rows[k + 1], rows[k + 2], rows[k + 3], n);
}

void motion_rows_use_orc(MotionRows *rows)
{
    plane_rows_use_orc(&rows->planes);
    rows->add_rows = add_rows;
}
