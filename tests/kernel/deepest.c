/* Takes all the stack that a kernel may, to show that the runtime fits in the rest. */
#include <delcore/kernel.h>

void delcore_kernel_process(const DelcoreKernelTile *tile)
{
    volatile uint8_t stack[DELCORE_KERNEL_MAX_STACK];

    stack[0] = tile->planes[0].in[0];
    tile->planes[0].out[0] = stack[0];
}
