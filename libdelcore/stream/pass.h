/* Operations, and the passes that they are made of. A pass is one kernel over one area. */
#pragma once

#include "dsp_kernels/host/kernels.h"
#include "libdelcore/stream/frame.h"

#include <delcore/resource.h>

typedef struct DelcoreGraph DelcoreGraph;
typedef struct DelcorePass DelcorePass;
typedef struct DelcorePlan DelcorePlan;

/* What one tile touches. */
typedef struct {
    DelcoreRect rect;
    guint part; /* which of the pass's parts it lies in */
    /* In bytes and rows, inside the port's layout; empty for a plane that the tile leaves alone.
     * The kernel writes all of an output window, which starts on a multiple of 4 bytes and ends on
     * one or at the end of the row. */
    DelcoreRect windows[DELCORE_MAX_PORTS][DELCORE_MAX_PLANES];
    gint32 scratch_size;
} DelcoreTileNeeds;

/* A pass that fails is run again on the CPU, so it must not write what it reads; but see
 * is_in_place. */
struct DelcorePass {
    const DelcoreKernel *kernel;
    const DelcoreFirmware *firmware; /* NULL for a built-in kernel */
    /* Nothing stops a user's kernel on the CPU, so it never goes there after a timeout. */
    gboolean may_hang, has_hung;
    const char *title; /* of such a kernel, for errors */
    guint n_inputs, n_outputs;
    DelcoreLayout layouts[DELCORE_MAX_PORTS]; /* inputs, then outputs */

    DelcoreRect area;        /* cut into tiles, in units of the kernel's choosing */
    gint32 align_x, align_y; /* tiles start at multiples of these from the area's corner */
    /* Owned, and optional: the DelcoreRects of the area that have work. They are aligned, do not
     * overlap, and are a tile each unless they are too large. */
    GArray *parts;
    /* Instead, the area is the largest part, and all are cut into the tiles that suit it. */
    gboolean has_large_parts;
    gint32 cpu_tile_width, cpu_tile_height; /* what suits a CPU's cache; 0 for wide bands */
    /* The kernel reads bytes of its first input several times. On the board a camera's frames are
     * uncached, so there the CPU first copies each tile's windows of that input. */
    gboolean rereads_input;
    gboolean sequential; /* tiles run in order on one core, and hand their scratch on */
    gboolean is_slight;  /* too little work for a job on each core */
    /* Each tile reads its own part of the output. Only for an operation that keeps no state and
     * draws all of its output afresh: if this pass fails, the whole operation is run again. */
    gboolean is_in_place;
    /* Needs vary across the area: tiles are sized for the average, and halved where it is more. */
    gboolean uneven;
    /* Fills in @tile, zeroed but for its rectangle and part. A tile without an output window is
     * skipped. */
    void (*describe_tile)(const DelcorePass *pass, DelcoreTileNeeds *tile);

    void *params; /* owned; plain data. It may change between runs if the tiles' needs do not */
    gsize params_size;

    DelcorePlan *plans[2]; /* made on first use, by DelcorePlanTarget */
};

/* Call after changing anything that describe_tile depends on. */
void delcore_pass_forget_plans(DelcorePass *pass);
void delcore_pass_clear(DelcorePass *pass);

typedef struct {
    /* Adds the steps for one frame to @graph (graph.h). They may never run. */
    gboolean (*declare)(DelcoreOp *op, DelcoreGraph *graph, const DelcoreFrame *inputs,
                        const DelcoreFrame *const *outputs, GError **error);
    void (*reset)(DelcoreOp *op);    /* optional */
    void (*finalize)(DelcoreOp *op); /* optional */
    gboolean can_skip_outputs;       /* any of them may be NULL */
} DelcoreOpClass;

/* The first member of an operation, which is allocated with g_new0. */
struct DelcoreOp {
    const DelcoreOpClass *klass;
    guint n_inputs;
    DelcorePass pass; /* its main one, cleared with it */
    guint n_outputs;  /* 0 stands for 1 */
};

/* An operation that is nothing but its pass, which the caller fills in. */
DelcoreOp *delcore_op_new_single_pass(guint n_inputs);
gboolean delcore_op_is_single_pass(const DelcoreOp *op);
