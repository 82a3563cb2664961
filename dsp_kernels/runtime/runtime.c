#include "dsp_kernels/runtime/runtime.h"

#include "dsp_kernels/runtime/arithmetic.h"

/* The values are each direction's shift in the gate word. */
typedef enum {
    INWARD = 0,
    OUTWARD = 8,
} Direction;

typedef struct {
    const DelcoreKernelEnv *env;
    TileJob *job;
    const TileJob *peer;
    const uint32_t *table;
} Runtime;

static uint32_t get(const Runtime *runtime, uint32_t address)
{
    return runtime->env->read_register(runtime->env, address);
}

static void set(const Runtime *runtime, uint32_t address, uint32_t value)
{
    runtime->env->write_register(runtime->env, address, value);
}

static void lock(const Runtime *runtime)
{
    while (get(runtime, DELCORE_REG_SPINLOCK) != 0) {
    }
}

static void unlock(const Runtime *runtime)
{
    set(runtime, DELCORE_REG_SPINLOCK, 0);
}

/* The DSP has no atomics, and needs none for a word that one core writes. */
#ifdef __SANITIZE_THREAD__
#define SHARED_WORD_ACCESS __attribute__((no_sanitize_thread))
#else
#define SHARED_WORD_ACCESS
#endif

SHARED_WORD_ACCESS static uint32_t read_gate(const TileJob *job)
{
    return *(const volatile uint32_t *)&job->gate;
}

SHARED_WORD_ACCESS static void write_gate(TileJob *job, uint32_t gate)
{
    *(volatile uint32_t *)&job->gate = gate;
}

/* A transfer that has raised its interrupt is over, whether or not its core has noticed. */
static bool gate_is_open(const Runtime *runtime, Direction direction)
{
    const uint32_t gates = read_gate(runtime->job) | read_gate(runtime->peer);
    const uint32_t opposing = (gates >> (direction == INWARD ? OUTWARD : INWARD)) & 0xFF;

    return opposing == 0 || (get(runtime, DELCORE_REG_INTMIS) & opposing) == opposing;
}

static void start_transfers(const Runtime *runtime, Direction direction, uint32_t channels)
{
    if (channels == 0)
        return;
    lock(runtime);
    while (!gate_is_open(runtime, direction)) {
        unlock(runtime);
        lock(runtime);
    }
    write_gate(runtime->job, read_gate(runtime->job) | channels << direction);
    for (uint32_t channel = 0; channels >> channel; channel++) {
        if (!(channels >> channel & 1))
            continue;
        while (get(runtime, DELCORE_REG_DBGSTATUS) & 1) {
        }
        set(runtime, DELCORE_REG_DBGINST0, DELCORE_SDMA_EVENT(channel));
        set(runtime, DELCORE_REG_DBGINST1, 0);
        set(runtime, DELCORE_REG_DBGCMD, 0);
    }
    unlock(runtime);
}

static void await_transfers(const Runtime *runtime, Direction direction, uint32_t channels)
{
    if (channels == 0)
        return;
    while ((get(runtime, DELCORE_REG_INTMIS) & channels) != channels) {
    }
    /* In this order, the other core never waits for an interrupt that has been cleared. */
    write_gate(runtime->job, read_gate(runtime->job) & ~(channels << direction));
    set(runtime, DELCORE_REG_INTCLR, channels);
}

/* Two of a core's output channels cannot run at once. Returns the last, which is left running. */
static uint32_t send_tile(const Runtime *runtime, uint32_t channels)
{
    uint32_t running = 0;

    for (uint32_t channel = 1; channel <= channels; channel <<= 1) {
        if (!(channels & channel))
            continue;
        await_transfers(runtime, OUTWARD, running);
        start_transfers(runtime, OUTWARD, channel);
        running = channel;
    }
    return running;
}

static int32_t next_word(Runtime *runtime)
{
    return (int32_t)runtime->env->read_ddr(runtime->env, runtime->table++);
}

static void read_rect(Runtime *runtime, DelcoreRect *rect)
{
    rect->x = next_word(runtime);
    rect->y = next_word(runtime);
    rect->width = next_word(runtime);
    rect->height = next_word(runtime);
}

static void read_tile(Runtime *runtime, DelcoreTile *tile)
{
    read_rect(runtime, &tile->rect);
    for (uint32_t port = 0; port < runtime->job->n_ports; port++) {
        for (uint32_t plane = 0; plane < runtime->job->n_planes[port]; plane++) {
            DelcoreView *view = &tile->views[port][plane];

            view->data = (uint8_t *)runtime->job + next_word(runtime);
            view->stride = next_word(runtime);
            read_rect(runtime, &view->window);
        }
    }
}

/* A port with no window in this tile has no descriptor for it either. */
static uint32_t channels_of(const TileJob *job, const DelcoreTile *tile, Direction direction)
{
    const uint32_t end = direction == INWARD ? job->n_inputs : job->n_ports;
    uint32_t channels = 0;

    for (uint32_t port = direction == INWARD ? 0 : job->n_inputs; port < end; port++)
        for (uint32_t plane = 0; plane < job->n_planes[port]; plane++)
            if (!rect_is_empty(tile->views[port][plane].window))
                channels |= 1u << job->channels[port];
    return channels;
}

static void zero_tails(const TileJob *job, const DelcoreTile *tile)
{
    for (uint32_t port = job->n_inputs; port < job->n_ports; port++)
        for (uint32_t plane = 0; plane < job->n_planes[port]; plane++)
            tile_zero_row_tails(&tile->views[port][plane], tile->views[port][plane].stride);
}

static uint32_t fetch_tile(Runtime *runtime, DelcoreTile *tile)
{
    read_tile(runtime, tile);

    const uint32_t channels = channels_of(runtime->job, tile, INWARD);

    start_transfers(runtime, INWARD, channels);
    return channels;
}

int32_t tile_runtime_run(const DelcoreKernelEnv *env, void *const *args, const void *rows,
                         TileFunction process)
{
    TileJob *job = args[TILE_ARG_ARENA];
    Runtime runtime = {env, job, args[TILE_ARG_PEER_ARENA], args[TILE_ARG_TABLE]};
    DelcoreTile tiles[2];
    uint32_t arriving, leaving = 0;

    if (job->version != tile_job_version() || job->n_tiles == 0)
        return 1;
    for (uint32_t i = 0; i < 2; i++) {
        tiles[i].params = (uint8_t *)job + job->params_offset;
        tiles[i].scratch = (uint8_t *)job + job->scratch_offset;
        tiles[i].rows = rows;
        tiles[i].bypass_cache = false;
    }
    /* A channel that was killed leaves its interrupt raised. */
    for (uint32_t port = 0; port < job->n_ports; port++)
        set(&runtime, DELCORE_REG_INTCLR, 1u << job->channels[port]);

    arriving = fetch_tile(&runtime, &tiles[0]);
    for (uint32_t i = 0; i < job->n_tiles; i++) {
        const DelcoreTile *tile = &tiles[i & 1];

        await_transfers(&runtime, INWARD, arriving);
        if (i + 1 < job->n_tiles)
            arriving = fetch_tile(&runtime, &tiles[~i & 1]);
        process(tile);
        zero_tails(job, tile);
        await_transfers(&runtime, OUTWARD, leaving);
        leaving = send_tile(&runtime, channels_of(job, tile, OUTWARD));
    }
    await_transfers(&runtime, OUTWARD, leaving);
    return 0;
}
