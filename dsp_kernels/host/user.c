#include "dsp_kernels/host/user.h"

#include "dsp_kernels/host/family.h"

static int32_t run_job(const DelcoreKernelEnv *env, G_GNUC_UNUSED uint32_t thread,
                       void *const *args)
{
    return tile_runtime_run(env, args, env->rows, user_process_tile);
}

static void process_on_cpu(const DelcoreTile *tile)
{
    const UserRows rows = {tile->rows, ((const UserHostParams *)tile->params)->cpu_function};
    DelcoreTile with_function = *tile;

    with_function.rows = &rows;
    user_process_tile(&with_function);
}

DEFINE_ROWS(plane, PlaneRows, IF_ORC(plane_rows_use_orc), IF_SIMD(plane_rows_use_simd))

const DelcoreKernel delcore_user_host_kernel = {"user", run_job, process_on_cpu, plane_get_rows};
