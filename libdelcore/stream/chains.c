#include "libdelcore/stream/chains.h"

#include <string.h>

/* Both addresses increment, in beats of 4 bytes. The driver adds the bursts. */
#define CCR_ONE_SIDE (1u | 2u << 1)
#define CCR (CCR_ONE_SIDE | CCR_ONE_SIDE << 14)

static guint count_descriptors(const DelcorePass *pass, const DelcoreTileNeeds *tile, guint port)
{
    guint count = 0;

    for (guint plane = 0; plane < pass->layouts[port].n_planes; plane++)
        count += delcore_transfer_count_descriptors(
            delcore_window_get_transfer(tile->windows[port][plane]));
    return count;
}

static void append_to_table(DelcoreChains *chains, const void *words, gsize size)
{
    memcpy(chains->table, words, size);
    chains->table += size;
}

/* A port's first descriptor in a tile waits for the kernel's event, and its last one answers. */
static enum sdma_descriptor_type type_of(gboolean first, gboolean last)
{
    if (first)
        return last ? SDMA_DESCRIPTOR_E1I1 : SDMA_DESCRIPTOR_E1I0;
    return last ? SDMA_DESCRIPTOR_E0I1 : SDMA_DESCRIPTOR_E0I0;
}

/* Returns the arena offset after the port's windows. */
static gint32 write_port(DelcoreChains *chains, const DelcoreBatch *batch,
                         const DelcoreTileNeeds *tile, guint port, gint32 offset)
{
    const guint first = chains->n_descriptors[port];
    const guint end = first + count_descriptors(batch->pass, tile, port);

    for (guint plane = 0; plane < batch->pass->layouts[port].n_planes; plane++) {
        const DelcorePlane *place = &batch->frames[port]->planes[plane];
        const DelcoreRect transfer = delcore_window_get_transfer(tile->windows[port][plane]);
        const DelcoreRect window = transfer.width ? tile->windows[port][plane] : transfer;
        const TileEntry entry = {offset + window.x - transfer.x, transfer.width, window};

        append_to_table(chains, &entry, sizeof entry);
        for (gint32 row = 0; row < transfer.height; row += DELCORE_DESCRIPTOR_MAX_ROWS) {
            const guint index = chains->n_descriptors[port]++;
            const gint32 rows = MIN(transfer.height - row, DELCORE_DESCRIPTOR_MAX_ROWS);

            chains->descriptors[port][index] = (struct sdma_descriptor){
                .a0e = place->offset + (gsize)(transfer.y + row) * place->stride + transfer.x,
                .a0i = offset + row * transfer.width,
                .astride = rows > 1 ? place->stride : transfer.width,
                .bcnt = rows,
                .ccr = CCR,
                .asize = transfer.width,
                .type = type_of(index == first, index + 1 == end),
                .a_init = (index + 1) * sizeof(struct sdma_descriptor),
            };
        }
        chains->bytes[port] += transfer.width * transfer.height;
        offset += delcore_transfer_get_footprint(transfer);
    }
    return offset;
}

static gboolean has_room(const DelcoreChains *chains, const DelcorePass *pass,
                         const DelcoreTileNeeds *tile, gsize table_used)
{
    table_used += sizeof(DelcoreRect);
    for (guint port = 0; port < pass->n_inputs + pass->n_outputs; port++) {
        table_used += pass->layouts[port].n_planes * sizeof(TileEntry);
        if (chains->n_descriptors[port] + count_descriptors(pass, tile, port) >
            DELCORE_CHAIN_CAPACITY)
            return FALSE;
    }
    return table_used <= DELCORE_TABLE_SIZE;
}

guint delcore_chains_write(DelcoreChains *chains, const DelcoreBatch *batch)
{
    const DelcorePass *pass = batch->pass;
    const DelcorePlan *plan = batch->plan;
    const guint n_ports = pass->n_inputs + pass->n_outputs;
    const guint8 *table_start = chains->table;
    guint count = 0;

    for (; batch->first_tile + count < batch->end_tile; count++) {
        const DelcoreTileNeeds *tile =
            &g_array_index(plan->tiles, DelcoreTileNeeds, batch->first_tile + count);
        const gint32 slot = (gint32)(count % 2);
        gint32 offset = plan->input_offset + slot * plan->input_slot_size;

        if (!has_room(chains, pass, tile, chains->table - table_start))
            break;
        append_to_table(chains, &tile->rect, sizeof tile->rect);
        for (guint port = 0; port < n_ports; port++) {
            if (port == pass->n_inputs)
                offset = plan->output_offset + slot * plan->output_slot_size;
            offset = write_port(chains, batch, tile, port, offset);
        }
    }
    for (guint port = 0; port < n_ports; port++)
        if (chains->n_descriptors[port] > 0)
            chains->descriptors[port][chains->n_descriptors[port] - 1].a_init = 0;
    return count;
}
