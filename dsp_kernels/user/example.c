/* Sharpens a picture. Build it with `delcore kernel build`; <delcore/kernel.h> has the rest. */
#include <delcore/kernel.h>

/* It reads one sample beyond each side of its tile, and has one parameter: the strength. */
DELCORE_KERNEL(.halo = 1, .n_params = 1, .defaults = {1.0f});

void delcore_kernel_process(const DelcoreKernelTile *tile)
{
    const int32_t sixteenths = (int32_t)(16 * tile->params[0] * tile->amount);

    for (int32_t i = 0; i < tile->n_planes; i++) {
        /* With a copy of its own, the compiler can use SIMD for the loop. */
        const DelcoreKernelPlane plane = tile->planes[i];

        if (tile->model == DELCORE_KERNEL_YUV && i > 0) {
            delcore_kernel_copy(&plane);
            continue;
        }
        for (int32_t y = 0; y < plane.height; y++) {
            for (int32_t x = 0; x < plane.width; x++) {
                const int32_t centre = delcore_kernel_get(&plane, x, y);
                const int32_t around =
                    delcore_kernel_get(&plane, x - 1, y) + delcore_kernel_get(&plane, x + 1, y) +
                    delcore_kernel_get(&plane, x, y - 1) + delcore_kernel_get(&plane, x, y + 1);

                delcore_kernel_put(&plane, x, y, centre + (4 * centre - around) * sixteenths / 16);
            }
        }
    }
}
