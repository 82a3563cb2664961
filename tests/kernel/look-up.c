/* Adds up two bytes of the table, the second from its far end, and its size. */
#include <delcore/kernel.h>

DELCORE_KERNEL(.halo = 0);

void delcore_kernel_process(const DelcoreKernelTile *tile)
{
    for (const DelcoreKernelPlane *p = tile->planes; p < tile->planes + tile->n_planes; p++) {
        for (int32_t i = 0; i < p->width * p->height; i++) {
            const int32_t x = i % p->width, y = i / p->width, value = delcore_kernel_get(p, x, y);

            delcore_kernel_put(
                p, x, y, (tile->table[value] + tile->table[4095 - value] + tile->table_size) & 255);
        }
    }
}
