/* The source of baseline/kernel.dck. Its output depends on all that a kernel is given. */
#include <delcore/kernel.h>

DELCORE_KERNEL(.models = DELCORE_KERNEL_YUV | DELCORE_KERNEL_RGB, .halo = 2, .scratch = 1,
               .n_params = 2, .defaults = {1.0f, 7.0f});

void delcore_kernel_process(const DelcoreKernelTile *tile)
{
    const int32_t bias = (int32_t)(tile->params[0] * tile->amount + tile->params[1]);
    uint8_t *row = tile->scratch;

    for (int32_t i = 0; i < tile->n_planes; i++) {
        const DelcoreKernelPlane *plane = &tile->planes[i];
        const int32_t base =
            bias + (int32_t)tile->model + i + plane->full_width - 2 * plane->full_height;

        for (int32_t y = 0; y < plane->height; y++) {
            for (int32_t x = 0; x < plane->width; x++)
                row[x] = (uint8_t)(delcore_kernel_get(plane, x - 2, y + 1) -
                                   delcore_kernel_get(plane, x + 1, y - 2));
            for (int32_t x = 0; x < plane->width; x++)
                delcore_kernel_put(plane, x, y,
                                   (row[x] + base + plane->x + x + 3 * (plane->y + y)) & 255);
        }
    }
}
