/* The tile runtime, and what the host writes for it. */
#pragma once

#include <delcore/kernel-env.h>
#include <delcore/tile.h>

/* The build derives it from the types and constants in all the firmware's headers
 * (silicon/layout.py), so that stale firmware is refused. */
uint32_t tile_job_version(void);

#define SDMA_BEAT 4

/* The first arguments of a tiled job. */
typedef enum {
    TILE_ARG_ARENA,      /* starts with a TileJob */
    TILE_ARG_PEER_ARENA, /* the other core's, or the same again */
    TILE_ARG_TABLE,      /* in DDR: for each tile its rectangle, then a TileEntry for each plane */
    TILE_ARGS,
} TileArg;

typedef struct {
    /* This core's transfers in flight: input channels in the low byte, outputs in the next. The
     * other core reads it at any time, so the host leaves it alone between jobs. */
    uint32_t gate;
    uint32_t version;
    uint32_t n_tiles;
    uint32_t n_inputs;
    uint32_t n_ports;
    uint32_t channels[DELCORE_MAX_PORTS];
    uint32_t n_planes[DELCORE_MAX_PORTS];
    uint32_t params_offset;
    uint32_t scratch_offset;
} TileJob;

typedef struct {
    uint32_t offset; /* of the window's first byte in the arena */
    int32_t stride;
    DelcoreRect window;
} TileEntry;

typedef void (*TileFunction)(const DelcoreTile *tile);

/* Streams the job's tiles through @process, transferring one while another is computed. */
int32_t tile_runtime_run(const DelcoreKernelEnv *env, void *const *args, const void *rows,
                         TileFunction process);

/* SDMA writes whole beats, so every back end zeroes the rest of a row's last one. */
static inline void tile_zero_row_tails(const DelcoreView *view, int32_t end)
{
    for (int32_t x = view->window.width; x < end; x++)
        for (int32_t y = 0; y < view->window.height; y++)
            view->data[(intptr_t)y * view->stride + x] = 0;
}

/* Declares and defines a family's entry, delcore_NAME_main, from NAME_process_tile and
 * NAME_rows_init. A host passes its SIMD routines; on silicon the portable ones fill the stack. */
#define TILE_KERNEL_DECLARE(name, Rows)                                                            \
    void name##_rows_init(Rows *rows); /* NOLINT(bugprone-macro-parentheses) */                    \
    void name##_process_tile(const DelcoreTile *tile);                                             \
    int32_t delcore_##name##_main(const DelcoreKernelEnv *env, uint32_t thread, void *const *args)

#define TILE_KERNEL_DEFINE(name, Rows)                                                             \
    int32_t delcore_##name##_main(const DelcoreKernelEnv *env, uint32_t thread, void *const *args) \
    {                                                                                              \
        Rows portable;                                                                             \
                                                                                                   \
        (void)thread;                                                                              \
        name##_rows_init(&portable);                                                               \
        return tile_runtime_run(env, args, env->rows ? env->rows : &portable,                      \
                                name##_process_tile);                                              \
    }
