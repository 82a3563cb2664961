#include "tests/driver/kernels.h"

static void lock(const DelcoreKernelEnv *env)
{
    while (env->read_register(env, DELCORE_REG_SPINLOCK))
        continue;
}

static void send_event(const DelcoreKernelEnv *env, uint32_t channel)
{
    env->write_register(env, DELCORE_REG_DBGINST0, (8 + channel) << 27 | 0x340000);
    env->write_register(env, DELCORE_REG_DBGINST1, 0);
    env->write_register(env, DELCORE_REG_DBGCMD, 0);
}

static void await(const DelcoreKernelEnv *env, uint32_t channel)
{
    while (!(env->read_register(env, DELCORE_REG_INTMIS) >> channel & 1))
        continue;
    env->write_register(env, DELCORE_REG_INTCLR, 1u << channel);
}

static void delay(const DelcoreKernelEnv *env, uint32_t ticks)
{
    uint32_t start = env->read_register(env, DELCORE_REG_TOTAL_CLK_CNTR);

    while (env->read_register(env, DELCORE_REG_TOTAL_CLK_CNTR) - start < ticks)
        continue;
}

static void run_step(const DelcoreKernelEnv *env, Script *script, Step step, void *const *args)
{
    switch (step.kind) {
    case STEP_LOCK:
        lock(env);
        break;
    case STEP_UNLOCK:
        env->write_register(env, DELCORE_REG_SPINLOCK, 0);
        break;
    case STEP_EVENT:
        send_event(env, step.a);
        break;
    case STEP_AWAIT:
        await(env, step.a);
        break;
    case STEP_TRANSFER:
        for (uint32_t i = 0; i <= step.b; i++) {
            lock(env);
            send_event(env, step.a);
            env->write_register(env, DELCORE_REG_SPINLOCK, 0);
            await(env, step.a);
        }
        break;
    case STEP_READ:
        script->results[script->n_results++] = env->read_register(env, step.a);
        break;
    case STEP_WRITE:
        env->write_register(env, step.a, step.b);
        break;
    case STEP_PEEK:
        script->results[script->n_results++] = ((const uint32_t *)args[step.a])[step.b];
        break;
    case STEP_READ_DDR:
        script->results[script->n_results++] =
            env->read_ddr(env, (const void *)((const char *)args[step.a] + step.b));
        break;
    case STEP_TAG:
        for (uint32_t i = 0; i <= step.b; i++)
            env->profile_tag(env, step.a);
        break;
    case STEP_DELAY:
        delay(env, step.a);
        break;
    case STEP_HOLD:
        __atomic_store_n(&script->held, 1, __ATOMIC_RELEASE);
        while (!__atomic_load_n(&script->released, __ATOMIC_ACQUIRE))
            env->read_register(env, DELCORE_REG_DBGSTATUS);
        break;
    default:
        for (;;)
            __atomic_store_n(&script->held, 1, __ATOMIC_RELEASE);
    }
}

int32_t run_script(const DelcoreKernelEnv *env, uint32_t thread, void *const *args)
{
    Script *script = (Script *)args[0] + thread;
    const Step *step = script->steps;

    for (; step->kind != STEP_RETURN; step++)
        run_step(env, script, *step, args);
    return (int32_t)step->a;
}

int32_t number_arguments(const DelcoreKernelEnv *env, uint32_t thread, void *const *args)
{
    (void)env;
    (void)thread;
    for (uint32_t n = 0; n < 30; n++)
        *(uint32_t *)args[n] += n;
    return 0;
}
