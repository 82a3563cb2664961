#include "libdelcore/stream/held-core.h"

#include "libdelcore/stream/job-cache.h"

#include <string.h>

/* The longest PL330 code for one descriptor, with room to spare for the program's end. */
#define CODE_PER_DESCRIPTOR 64

DelcoreHeldCore *delcore_held_core_new(DelcoreDevice *device, GError **error)
{
    g_autoptr(DelcoreResource) resource = delcore_resource_request_cores(device, 1, error);
    DelcoreResource *channels =
        resource ? delcore_resource_request_channels(device, DELCORE_MAX_PORTS, error) : NULL;

    if (!channels)
        return NULL;

    DelcoreHeldCore *core = g_new0(DelcoreHeldCore, 1);

    core->device = delcore_device_ref(device);
    core->number = g_bit_nth_lsf(delcore_resource_get_mask(resource), -1);
    core->resource = g_steal_pointer(&resource);
    core->channels = channels;
    return core;
}

void delcore_held_core_free(DelcoreHeldCore *core)
{
    delcore_job_cache_drop_core(core->resource);
    delcore_resource_free(core->channels);
    for (guint port = 0; port < DELCORE_MAX_PORTS; port++) {
        delcore_buffer_unref(core->descriptors[port]);
        delcore_buffer_unref(core->code[port]);
    }
    delcore_buffer_unref(core->table);
    delcore_buffer_unref(core->arena);
    delcore_resource_free(core->resource);
    delcore_device_unref(core->device);
    g_free(core->kernel_name);
    g_free(core);
}

/* Allocates *@buffer unless it exists, and returns its mapping. */
static void *reserve(const DelcoreHeldCore *core, DelcoreBuffer **buffer, DelcoreMemoryType type,
                     gsize size, GError **error)
{
    if (!*buffer)
        *buffer = delcore_buffer_new(core->device, type, core->number, size, error);
    return *buffer ? delcore_buffer_map(*buffer, error) : NULL;
}

static void open_gate(const DelcoreHeldCore *core)
{
    TileJob *header = delcore_buffer_map(core->arena, NULL);

    g_atomic_int_set(&header->gate, 0);
}

gboolean delcore_held_core_reserve_arena(DelcoreHeldCore *core, GError **error)
{
    if (core->arena)
        return TRUE;
    if (!reserve(core, &core->arena, DELCORE_MEMORY_XYRAM, DELCORE_ARENA_SIZE, error)) {
        g_clear_pointer(&core->arena, delcore_buffer_unref);
        return FALSE;
    }
    open_gate(core);
    return TRUE;
}

static gboolean reserve_chains(DelcoreHeldCore *core, guint n_ports, DelcoreChains *chains,
                               GError **error)
{
    if (!core->channels)
        core->channels = delcore_resource_request_channels(core->device, DELCORE_MAX_PORTS, error);
    if (!core->channels)
        return FALSE;
    chains->table = reserve(core, &core->table, DELCORE_MEMORY_SYSTEM, DELCORE_TABLE_SIZE, error);
    if (!chains->table)
        return FALSE;
    for (guint port = 0; port < n_ports; port++) {
        chains->descriptors[port] =
            reserve(core, &core->descriptors[port], DELCORE_MEMORY_SYSTEM,
                    DELCORE_CHAIN_CAPACITY * sizeof(struct sdma_descriptor), error);
        if (!chains->descriptors[port] ||
            !reserve(core, &core->code[port], DELCORE_MEMORY_SYSTEM,
                     DELCORE_CHAIN_CAPACITY * CODE_PER_DESCRIPTOR, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean load_firmware(DelcoreHeldCore *core, const DelcoreBatch *batch, GError **error)
{
    const char *name = batch->pass->kernel->name;

    if (g_strcmp0(core->kernel_name, name) == 0)
        return TRUE;
    g_clear_pointer(&core->kernel_name, g_free);
    if (!delcore_resource_load_firmware(core->resource, batch->firmware, error))
        return FALSE;
    core->kernel_name = g_strdup(name);
    return TRUE;
}

static DelcoreJob *get_job(const DelcoreHeldCore *core, const DelcoreBatch *batch, GError **error)
{
    const DelcorePass *pass = batch->pass;
    DelcoreJobKey key;

    memset(&key, 0, sizeof key);
    key.core = core->resource;
    key.channels = core->channels;
    key.inputs[TILE_ARG_ARENA] = core->arena;
    key.inputs[TILE_ARG_PEER_ARENA] = core->peer_arena;
    key.inputs[TILE_ARG_TABLE] = core->table;
    key.n_inputs = TILE_ARGS;
    for (guint port = 0; port < pass->n_inputs + pass->n_outputs; port++) {
        key.inputs[key.n_inputs++] = core->descriptors[port];
        key.outputs[key.n_outputs++] = core->code[port];
        if (port < pass->n_inputs)
            key.inputs[key.n_inputs++] = batch->frames[port]->buffer;
        else
            key.outputs[key.n_outputs++] = batch->frames[port]->buffer;
    }
    return delcore_job_cache_get(&key, error);
}

static void write_header(const DelcoreHeldCore *core, const DelcoreBatch *batch, guint n_tiles,
                         const DelcoreEvent *event)
{
    const DelcorePass *pass = batch->pass;
    TileJob *header = delcore_buffer_map(core->arena, NULL);

    header->version = tile_job_version();
    header->n_tiles = n_tiles;
    header->n_inputs = pass->n_inputs;
    header->n_ports = event->n_channels;
    for (guint port = 0; port < event->n_channels; port++) {
        header->channels[port] = event->channels[port];
        header->n_planes[port] = pass->layouts[port].n_planes;
    }
    header->params_offset = batch->plan->params_offset;
    header->scratch_offset = batch->plan->scratch_offset;
    memcpy((guint8 *)header + batch->plan->params_offset, pass->params, pass->params_size);
}

/* A chain's program runs once, so this precedes every start. */
static gboolean set_up_chains(const DelcoreHeldCore *core, const DelcoreBatch *batch,
                              const DelcoreEvent *event, GError **error)
{
    for (guint port = 0; port < event->n_channels; port++) {
        const DelcoreChain chain = {
            .core = core->number,
            .channel = event->channels[port],
            .direction = port < batch->pass->n_inputs ? DELCORE_CHAIN_INPUT : DELCORE_CHAIN_OUTPUT,
            .external = batch->frames[port]->buffer,
            .internal = {core->arena, core->arena},
            .descriptors = core->descriptors[port],
            .code = core->code[port],
        };

        if (event->channel_bytes[port] > 0 && !delcore_job_setup_chain(core->job, &chain, error))
            return FALSE;
    }
    return TRUE;
}

/* Only closing the channels stops a chain that its job has left unfinished. */
static void recover(DelcoreHeldCore *core)
{
    delcore_job_cancel(core->job, NULL);
    core->job = NULL;
    delcore_job_cache_drop_core(core->resource);
    g_clear_pointer(&core->channels, delcore_resource_free);
    open_gate(core);
}

static void bracket_chains(const DelcoreHeldCore *core, guint n_ports,
                           void (*edge)(DelcoreBuffer *))
{
    edge(core->table);
    for (guint port = 0; port < n_ports; port++)
        edge(core->descriptors[port]);
}

gboolean delcore_held_core_start(DelcoreHeldCore *core, DelcoreBatch *batch, DelcoreEvent *event,
                                 GError **error)
{
    const guint n_ports = batch->pass->n_inputs + batch->pass->n_outputs;
    DelcoreChains chains = {0};

    if (!reserve_chains(core, n_ports, &chains, error) || !load_firmware(core, batch, error) ||
        !(core->job = get_job(core, batch, error)))
        return FALSE;

    bracket_chains(core, n_ports, delcore_buffer_begin_access);

    const guint n_tiles = delcore_chains_write(&chains, batch);

    bracket_chains(core, n_ports, delcore_buffer_end_access);

    event->core = core->number;
    event->n_channels = n_ports;
    event->bytes = 0;
    for (gint port = 0, channel = -1; port < (gint)n_ports; port++) {
        channel = g_bit_nth_lsf(delcore_resource_get_mask(core->channels), channel);
        event->channels[port] = channel;
        event->channel_bytes[port] = chains.bytes[port];
        event->bytes += chains.bytes[port];
    }
    write_header(core, batch, n_tiles, event);
    batch->first_tile += n_tiles;
    if (set_up_chains(core, batch, event, error) && delcore_job_enqueue(core->job, error))
        return TRUE;
    recover(core);
    return FALSE;
}

gboolean delcore_held_core_finish(DelcoreHeldCore *core, guint timeout_ms, GError **error)
{
    if (!delcore_job_wait(core->job, (gint)MIN(timeout_ms, G_MAXINT), error)) {
        recover(core);
        return FALSE;
    }
    core->job = NULL;
    return TRUE;
}
