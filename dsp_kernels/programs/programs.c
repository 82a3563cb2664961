#include "dsp_kernels/programs/programs.h"

#define FIBONACCI_STEPS 16383
#define FIBONACCI_SCRATCH_WORDS 4096

int32_t delcore_sum_main(const DelcoreKernelEnv *env, uint32_t thread, void *const *args)
{
    const uint32_t *pair = (const uint32_t *)args[0] + 2 * thread;
    uint32_t *result = args[1];

    result[thread] = env->read_ddr(env, pair) + env->read_ddr(env, pair + 1);
    return 0;
}

int32_t delcore_fibonacci_main(const DelcoreKernelEnv *env, uint32_t thread, void *const *args)
{
    uint32_t *counter = args[0], *value = args[1], *scratch = args[2];

    (void)thread;
    for (;;) {
        uint32_t previous = 1, current = 1;

        for (uint32_t step = 0; step < FIBONACCI_STEPS; step++) {
            uint32_t next = (previous + current) & 0x7FFFFFFFu;

            previous = current;
            current = scratch[step % FIBONACCI_SCRATCH_WORDS] = next;
        }
        /* The host reads both meanwhile. */
        __atomic_store_n(value, current, __ATOMIC_RELAXED);
        __atomic_store_n(counter, env->read_ddr(env, counter) + 1, __ATOMIC_RELEASE);
    }
}

static void mark(const DelcoreKernelEnv *env, int profiled, uint32_t tag)
{
    if (profiled)
        env->profile_tag(env, tag);
}

/* Keeps SPINLOCK to the end, so that no transfer of the other core overlaps this one. */
static void transfer(const DelcoreKernelEnv *env, uint32_t channel, int profiled)
{
    while (env->read_register(env, DELCORE_REG_SPINLOCK))
        continue;
    while (env->read_register(env, DELCORE_REG_DBGSTATUS) & 1)
        continue;
    env->write_register(env, DELCORE_REG_DBGINST0, DELCORE_SDMA_EVENT(channel));
    env->write_register(env, DELCORE_REG_DBGINST1, 0);
    env->write_register(env, DELCORE_REG_DBGCMD, 0);

    mark(env, profiled, INVERSION_TAG_WAIT);
    while (!(env->read_register(env, DELCORE_REG_INTMIS) & 1u << channel))
        continue;
    mark(env, profiled, INVERSION_TAG_WAIT);

    mark(env, profiled, INVERSION_TAG_INTERRUPT);
    env->write_register(env, DELCORE_REG_INTCLR, 1u << channel);
    mark(env, profiled, INVERSION_TAG_INTERRUPT);
    env->write_register(env, DELCORE_REG_SPINLOCK, 0);
}

static int32_t invert(const DelcoreKernelEnv *env, void *const *args, int profiled)
{
    const uint32_t *channels = args[INVERSION_CHANNELS], *table = args[INVERSION_TABLE];
    uint32_t input = env->read_ddr(env, channels), output = env->read_ddr(env, channels + 1);
    uint32_t n_tiles = env->read_ddr(env, table), n_words = env->read_ddr(env, table + 1) / 4;

    if (input > 7 || output > 7)
        return 1;
    env->write_register(env, DELCORE_REG_INTCLR, 1u << input | 1u << output);
    for (uint32_t index = 0; index < n_tiles; index++) {
        uint32_t *tile = args[index % 2 ? INVERSION_TILE_1 : INVERSION_TILE_0];

        transfer(env, input, profiled);
        mark(env, profiled, INVERSION_TAG_COMPUTE);
        for (uint32_t i = 0; i < n_words; i++)
            tile[i] = ~tile[i];
        mark(env, profiled, INVERSION_TAG_COMPUTE);
        transfer(env, output, profiled);
    }
    return 0;
}

int32_t delcore_inversion_main(const DelcoreKernelEnv *env, uint32_t thread, void *const *args)
{
    (void)thread;
    return invert(env, args, 0);
}

int32_t delcore_inversion_profile_main(const DelcoreKernelEnv *env, uint32_t thread,
                                       void *const *args)
{
    (void)thread;
    return invert(env, args, 1);
}
