#include "libdelcore/driver/registers.h"

#include "libdelcore/driver/log.h"
#include "libdelcore/driver/pl330.h"
#include "libdelcore/driver/sdma.h"
#include "libdelcore/driver/slow.h"

#include <errno.h>
#include <sched.h>

/* A waiting core first spins, then yields the CPU, then sleeps, and in the end may give up. */
#define SPINS_BEFORE_YIELDING 64
#define SPINS_BEFORE_SLEEPING 2000
#define SPINS_BEFORE_GIVING_UP (SPINS_BEFORE_SLEEPING + 3000)
/* On a busy host each yield gives away a whole time slice. */
#define MAX_YIELDING_US 5000
#define SLEEP_US 100
/* Under strict: a kernel that looks only once or twice must not find its transfer done. */
#define POLLS_PER_TRANSFER 3

static atomic_bool spinlock;

static Core *enter(const DelcoreKernelEnv *env)
{
    Core *core = (Core *)env;

    core->in_kernel = FALSE;
    atomic_signal_fence(memory_order_seq_cst);
    if (atomic_load_explicit(&core->stop, memory_order_relaxed))
        siglongjmp(core->exit, CORE_STOPPED);
    return core;
}

static void leave(Core *core)
{
    atomic_signal_fence(memory_order_seq_cst);
    core->in_kernel = TRUE;
}

/* Ends the run if @result is a refusal. */
static void require(Core *core, int result)
{
    if (result < 0)
        siglongjmp(core->exit, CORE_FAILED);
}

static void yield(Core *core)
{
    const gint64 now = g_get_monotonic_time();

    if (core->spins == SPINS_BEFORE_YIELDING + 1)
        core->yielding_since = now;
    else if (now - core->yielding_since > MAX_YIELDING_US)
        core->spins = SPINS_BEFORE_SLEEPING;
    sched_yield();
}

static void spin(Core *core)
{
    core->spins += core->spins < SPINS_BEFORE_GIVING_UP;
    if (core->spins > SPINS_BEFORE_SLEEPING)
        g_usleep(SLEEP_US);
    else if (core->spins > SPINS_BEFORE_YIELDING)
        yield(core);
    delcore_slow_catch_up(core);
}

static guint32 get_own_transfers(const Core *core)
{
    return delcore_sdma_get_in_flight() & core->channels;
}

static void finish_own_transfers(Core *core)
{
    for (guint32 mask; (mask = get_own_transfers(core));)
        require(core, delcore_sdma_finish(g_bit_nth_lsf(mask, -1)));
}

/* A transfer ends only while somebody waits: the waiter's own first, and the oldest first. */
static void finish_a_late_transfer(Core *core)
{
    guint32 all = delcore_sdma_get_in_flight(), own = all & core->channels;

    if (!all || ++core->polls < POLLS_PER_TRANSFER)
        return;
    core->polls = core->spins = 0;
    require(core, delcore_sdma_finish(delcore_sdma_find_oldest(own ? own : all)));
}

static guint32 read_interrupts(Core *core)
{
    if (core->options.strict)
        finish_a_late_transfer(core);
    else if (core->holds_spinlock)
        finish_own_transfers(core);
    /* The other core might yet start the transfer. */
    if (core->spins > SPINS_BEFORE_SLEEPING && delcore_core_count_running() > 1)
        core->spins = SPINS_BEFORE_SLEEPING;
    spin(core);
    if (core->spins == SPINS_BEFORE_GIVING_UP)
        require(core, delcore_refuse(EDEADLK, "the kernel waits for an interrupt that no SDMA "
                                              "transfer is going to raise"));

    /* Only strict gives transfers a duration. Otherwise the gate, which asks under SPINLOCK, would
     * make the cores take turns at copying. */
    const guint32 being_copied =
        !core->options.strict && core->holds_spinlock ? delcore_sdma_get_in_flight() : 0;

    return being_copied | delcore_sdma_get_interrupts();
}

static guint32 try_spinlock(Core *core)
{
    if (!atomic_exchange_explicit(&spinlock, TRUE, memory_order_acquire)) {
        core->holds_spinlock = TRUE;
        return 0;
    }
    spin(core);
    if (core->holds_spinlock && core->spins > SPINS_BEFORE_SLEEPING)
        require(core, delcore_refuse(EDEADLK, "the kernel waits for SPINLOCK while holding it"));
    return 1;
}

static void free_spinlock(Core *core)
{
    core->holds_spinlock = FALSE;
    atomic_store_explicit(&spinlock, FALSE, memory_order_release);
}

static guint32 read_clock(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (guint32)now.tv_sec * 1000000000u + (guint32)now.tv_nsec;
}

static uint32_t read_register(const DelcoreKernelEnv *env, uint32_t address)
{
    Core *core = enter(env);
    guint32 value = 0;

    delcore_slow_catch_up(core);
    switch (address) {
    case DELCORE_REG_INTMIS:
        value = read_interrupts(core);
        break;
    case DELCORE_REG_SPINLOCK:
        value = try_spinlock(core);
        break;
    case DELCORE_REG_TOTAL_CLK_CNTR:
        /* A kernel that watches the clock is not waiting for ever. */
        core->spins = MIN(core->spins, SPINS_BEFORE_SLEEPING);
        value = read_clock();
        break;
    case DELCORE_REG_DBGSTATUS:
        break;
    default:
        require(core, delcore_refuse(EFAULT, "there is no register to read at 0x%08X", address));
    }
    leave(core);
    return value;
}

static void execute_debug_instruction(Core *core)
{
    guint channel = (core->debug_instruction >> 27) - PL330_FIRST_EVENT;

    if (channel >= MAX_SDMA_CHANNELS || core->debug_instruction != DELCORE_SDMA_EVENT(channel))
        require(core, delcore_refuse(EFAULT, "DBGINST0 holds 0x%08X, which is no channel's event",
                                     core->debug_instruction));
    core->channels |= 1u << channel;
    core->spins = core->polls = 0;
    require(core, delcore_sdma_send_event(channel, core->channels, &core->options));
}

static void clear_interrupts(Core *core, guint32 mask)
{
    if (core->options.strict && mask & ~core->channels & delcore_core_get_other(core)->channels)
        require(core, delcore_refuse(EFAULT, "the kernel clears the other core's interrupts"));
    core->spins = 0;
    delcore_sdma_clear_interrupts(mask);
}

static void write_register(const DelcoreKernelEnv *env, uint32_t address, uint32_t value)
{
    Core *core = enter(env);

    switch (address) {
    case DELCORE_REG_INTCLR:
        clear_interrupts(core, value);
        break;
    case DELCORE_REG_SPINLOCK:
    case DELCORE_REG_DBGINST0:
    case DELCORE_REG_DBGINST1:
    case DELCORE_REG_DBGCMD:
        if (core->options.strict && !core->holds_spinlock)
            require(core,
                    delcore_refuse(EFAULT, "the kernel writes 0x%08X without holding SPINLOCK",
                                   address));
        if (address == DELCORE_REG_DBGINST0)
            core->debug_instruction = value;
        else if (address == DELCORE_REG_DBGCMD)
            execute_debug_instruction(core);
        else if (address == DELCORE_REG_SPINLOCK && !value)
            free_spinlock(core);
        /* Not under SPINLOCK, which would make the cores take turns at copying. */
        if (!core->options.strict && !core->holds_spinlock)
            finish_own_transfers(core);
        break;
    default:
        require(core, delcore_refuse(EFAULT, "there is no register to write at 0x%08X", address));
    }
    leave(core);
}

static gboolean is_argument_word(const Job *job, const uint32_t *word)
{
    for (guint i = 0; i < job->n_arguments; i++) {
        guintptr offset = (guintptr)word - (guintptr)job->arguments[i];

        if (offset < job->memories[i]->size)
            return offset % sizeof *word == 0;
    }
    return FALSE;
}

static uint32_t read_ddr(const DelcoreKernelEnv *env, const uint32_t *word)
{
    Core *core = enter(env);

    if (core->options.strict && !is_argument_word(core->job, word))
        require(core, delcore_refuse(EFAULT, "the kernel reads DDR at an address that is "
                                             "unaligned or outside the job's buffers"));
    leave(core);
    return __atomic_load_n(word, __ATOMIC_RELAXED);
}

static void profile_tag(const DelcoreKernelEnv *env, uint32_t tag)
{
    Core *core = enter(env);
    Profile *profile = core->job->profiles[core->number];

    if (profile && profile->count < PROFILE_RECORDS) {
        profile->records[profile->count].tag = tag;
        profile->records[profile->count++].ticks = read_clock();
    } else if (profile && !profile->overflowed) {
        profile->overflowed = TRUE;
        delcore_report_hazard(core->options.strict,
                              "the 32 KiB profile buffer is full; a board would write past it");
    }
    leave(core);
}

const DelcoreKernelEnv delcore_registers_env = {
    .read_register = read_register,
    .write_register = write_register,
    .read_ddr = read_ddr,
    .profile_tag = profile_tag,
};

int delcore_registers_check_return(const Core *core)
{
    if (core->holds_spinlock)
        return delcore_refuse(EDEADLK, "the kernel returned holding SPINLOCK");
    if (get_own_transfers(core))
        return delcore_refuse(EFAULT, "the kernel returned before its SDMA transfers had ended");
    return 0;
}

void delcore_registers_end_run(Core *core)
{
    if (core->holds_spinlock) {
        delcore_report_hazard(core->options.strict,
                              "a core stopped holding SPINLOCK, which a board never frees");
        free_spinlock(core);
    }
    /* SDMA does not stop with the core. */
    for (guint32 mask; (mask = get_own_transfers(core));)
        delcore_sdma_finish(g_bit_nth_lsf(mask, -1));
    core->channels = 0;
    core->spins = core->polls = 0;
    core->debug_instruction = 0;
}
