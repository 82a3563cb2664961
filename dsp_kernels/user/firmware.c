/* The entry of a DSP image, into which the user's function is linked. */
#include "dsp_kernels/user/user.h"

int32_t delcore_user_main(const DelcoreKernelEnv *env, uint32_t thread, void *const *args);

int32_t delcore_user_main(const DelcoreKernelEnv *env, uint32_t thread, void *const *args)
{
    PlaneRows planes;
    UserRows rows;

    (void)thread;
    plane_rows_init(&planes);
    rows.planes = &planes;
    rows.function = delcore_kernel_process;
    return tile_runtime_run(env, args, &rows, user_process_tile);
}
