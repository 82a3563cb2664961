/* Orc adds the lines of a cell, but cannot add its columns. */
#include "dsp_kernels/motion/rows.h"
#include "motion.orc.h"

#include <string.h>

/* Sums go through the stack, for this many cells at once. */
#define CHUNK 64

static void shrink(uint16_t *out, const uint8_t *const *lines, const uint8_t *weights, int32_t step,
                   int32_t n)
{
    const int32_t cell_size = MOTION_CELL * step;
    uint16_t sums[CHUNK * MOTION_CELL * 4];

    for (int32_t first = 0; first < n; first += CHUNK) {
        const int32_t count = min32(n - first, CHUNK), at = first * cell_size;

        memset(sums, 0, count * cell_size * sizeof *sums);
        for (int32_t y = 0; y < MOTION_CELL; y += 4)
            motion_orc_add_four(sums, lines[y] + at, lines[y + 1] + at, lines[y + 2] + at,
                                lines[y + 3] + at, count * cell_size);
        for (int32_t i = 0; i < count; i++) {
            int32_t brightness = 0;

            for (int32_t k = 0; k < step; k++)
                for (int32_t x = 0; x < MOTION_CELL; x++)
                    brightness += sums[i * cell_size + x * step + k] * weights[k];
            out[first + i] = (uint16_t)brightness;
        }
    }
}

void motion_rows_use_orc(MotionRows *rows)
{
    plane_rows_use_orc(&rows->planes);
    rows->shrink = shrink;
}
