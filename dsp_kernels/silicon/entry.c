/* Enters the kernel DELCORE_KERNEL_MAIN on a DSP core. Compiled in CI, but UNTRIED on silicon. */
#include <delcore/kernel-env.h>

/* In start.s. The DSP addresses words of 32 bits. */
uint32_t silicon_read(uint32_t word_address);
void silicon_write(uint32_t word_address, uint32_t value);

int32_t DELCORE_KERNEL_MAIN(const DelcoreKernelEnv *env, uint32_t thread, void *const *args);
int start(uint32_t thread, void *first, void *second, void *third);

static uint32_t read_register(const DelcoreKernelEnv *env, uint32_t address)
{
    (void)env;
    return silicon_read(address >> 2);
}

static void write_register(const DelcoreKernelEnv *env, uint32_t address, uint32_t value)
{
    (void)env;
    silicon_write(address >> 2, value);
}

static uint32_t read_ddr(const DelcoreKernelEnv *env, const uint32_t *word)
{
    return read_register(env, (uint32_t)(uintptr_t)word);
}

/* The driver can profile only assembly, which has A5 to itself. */
static void profile_tag(const DelcoreKernelEnv *env, uint32_t tag)
{
    (void)env;
    (void)tag;
}

/* Tile kernels use three arguments; the buffers after those are only SDMA's. */
int start(uint32_t thread, void *first, void *second, void *third)
{
    DelcoreKernelEnv env;
    void *args[3];

    /* One by one, since an initialiser may be copied from data that PRAM cannot give. */
    env.read_register = read_register;
    env.write_register = write_register;
    env.read_ddr = read_ddr;
    env.rows = 0;
    env.profile_tag = profile_tag;
    args[0] = first;
    args[1] = second;
    args[2] = third;

    /* The driver ignores the result, so a failure shows as a job that times out. */
    if (DELCORE_KERNEL_MAIN(&env, thread, args) != 0)
        for (;;)
            read_register(&env, DELCORE_REG_TOTAL_CLK_CNTR);
    return 0;
}
