/* What an operation does for one frame: steps, in order, and the surfaces between them.
 *
 * The operation declares them, and touches no pixel while it does. The stream then checks the
 * frames, finds memory for the stores and runs the steps; `delcore plan` only reads them. */
#pragma once

#include "libdelcore/stream/pass.h"

/* What a step reads or writes: one of the caller's frames, or a store of the operation's. */
typedef struct {
    const DelcoreFrame *frame;
    DelcoreStore *store;
    /* Of a store that a task is the first to use. A pass lays its stores out by its ports. */
    const DelcoreLayout *layout;
    /* Optional: all that the step sees. The layout above is then that of the whole. */
    const DelcoreRowChoice *rows;
} DelcoreSurface;

/* A list of surfaces, with its length, as arguments. */
#define DELCORE_SURFACES(...)                                                                      \
    (const DelcoreSurface[]){__VA_ARGS__},                                                         \
        sizeof((const DelcoreSurface[]){__VA_ARGS__}) / sizeof(DelcoreSurface)

/* The host's own work between passes. @mapped has a frame for each of the step's surfaces. */
typedef void (*DelcoreTask)(gpointer data, const DelcoreFrame *mapped);

typedef struct {
    DelcorePass *pass; /* NULL for a task */
    DelcoreTask task;
    gpointer data;
    guint n_surfaces;
    DelcoreSurface surfaces[DELCORE_MAX_PORTS];
} DelcoreStep;

struct DelcoreGraph {
    gboolean is_for_jobs;  /* and not for the cpu back end, which never redoes a pass */
    gboolean is_for_board; /* those jobs run DSP code */
    GArray *steps;
};

void delcore_graph_init(DelcoreGraph *graph);
void delcore_graph_clear(DelcoreGraph *graph);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DelcoreGraph, delcore_graph_clear)

/* There is a surface for each of @pass's ports. The graph borrows all that it is given. */
void delcore_graph_add_pass(DelcoreGraph *graph, DelcorePass *pass, const DelcoreSurface *surfaces,
                            guint n_surfaces);
/* A step runs only if all before it have succeeded. So a last task, which needs no surface, is the
 * place to move on to the new state. */
void delcore_graph_add_task(DelcoreGraph *graph, DelcoreTask task, gpointer data,
                            const DelcoreSurface *surfaces, guint n_surfaces);

/* Replaces the steps by those that @op takes for @request. */
gboolean delcore_graph_declare(DelcoreGraph *graph, DelcoreOp *op, const DelcoreRequest *request,
                               GError **error);
/* Fails unless each of the caller's frames holds what its steps expect. */
gboolean delcore_graph_check_frames(const DelcoreGraph *graph, GError **error);

/* What the frame or store behind one of @step's surfaces holds, or NULL if the step does not say.
 */
static inline const DelcoreLayout *delcore_step_get_layout(const DelcoreStep *step, guint port)
{
    const DelcoreSurface *surface = &step->surfaces[port];

    return step->pass && !surface->rows ? &step->pass->layouts[port] : surface->layout;
}

static inline const DelcoreStep *delcore_graph_get_step(const DelcoreGraph *graph, guint index)
{
    return &g_array_index(graph->steps, DelcoreStep, index);
}
