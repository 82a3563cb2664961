#include "dsp_kernels/motion/motion.h"

void motion_add_rows_c(uint16_t *out, const uint8_t *const *rows, int32_t n)
{
    for (int32_t i = 0; i < n; i++) {
        int32_t sum = 0;

        for (int32_t k = 0; k < MOTION_CELL; k++)
            sum += rows[k][i];
        out[i] = (uint16_t)sum;
    }
}

void motion_add_columns_c(uint16_t *out, const uint16_t *in, const uint8_t *weights, int32_t step,
                          int32_t n)
{
    for (int32_t i = 0; i < n; i++, in += MOTION_CELL * step) {
        int32_t sum = 0;

        for (int32_t k = 0; k < step; k++)
            for (int32_t x = 0; x < MOTION_CELL; x++)
                sum += in[x * step + k] * weights[k];
        out[i] = (uint16_t)sum;
    }
}

void motion_rows_init(MotionRows *rows)
{
    plane_rows_init(&rows->planes);
    rows->add_rows = motion_add_rows_c;
    rows->add_columns = motion_add_columns_c;
}
