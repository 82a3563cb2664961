/* Stands for a user's kernel when limits.py measures what runs around one. */
#include <delcore/kernel.h>

void delcore_kernel_process(const DelcoreKernelTile *tile)
{
    for (int32_t i = 0; i < tile->n_planes; i++)
        delcore_kernel_copy(&tile->planes[i]);
}
