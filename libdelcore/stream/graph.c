#include "libdelcore/stream/graph.h"

#include "libdelcore/stream/request.h"

#include <delcore/error.h>

void delcore_graph_init(DelcoreGraph *graph)
{
    *graph = (DelcoreGraph){.steps = g_array_new(FALSE, FALSE, sizeof(DelcoreStep))};
}

void delcore_graph_clear(DelcoreGraph *graph)
{
    g_clear_pointer(&graph->steps, g_array_unref);
}

static void add_step(DelcoreGraph *graph, DelcoreStep *step, const DelcoreSurface *surfaces)
{
    g_assert(step->n_surfaces <= DELCORE_MAX_PORTS);
    for (guint i = 0; i < step->n_surfaces; i++)
        step->surfaces[i] = surfaces[i];
    g_array_append_vals(graph->steps, step, 1);
}

void delcore_graph_add_pass(DelcoreGraph *graph, DelcorePass *pass, const DelcoreSurface *surfaces,
                            guint n_surfaces)
{
    DelcoreStep step = {.pass = pass, .n_surfaces = n_surfaces};

    g_assert(n_surfaces == pass->n_inputs + pass->n_outputs);
    add_step(graph, &step, surfaces);
}

void delcore_graph_add_task(DelcoreGraph *graph, DelcoreTask task, gpointer data,
                            const DelcoreSurface *surfaces, guint n_surfaces)
{
    add_step(graph, &(DelcoreStep){.task = task, .data = data, .n_surfaces = n_surfaces}, surfaces);
}

static gboolean check_count(guint given, guint wanted, const char *role, GError **error)
{
    if (given != wanted)
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "the operation takes %u %s frames, not %u", wanted, role, given);
    return given == wanted;
}

gboolean delcore_graph_declare(DelcoreGraph *graph, DelcoreOp *op, const DelcoreRequest *request,
                               GError **error)
{
    const DelcoreFrame *const *outputs = (const DelcoreFrame *const *)request->outputs->data;

    g_array_set_size(graph->steps, 0);
    if (!check_count(request->inputs->len, op->n_inputs, "input", error) ||
        !check_count(request->outputs->len, MAX(op->n_outputs, 1), "output", error))
        return FALSE;
    if (!outputs[0] && !op->klass->can_skip_outputs) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "the operation cannot run without an output frame");
        return FALSE;
    }
    return op->klass->declare(op, graph, (const DelcoreFrame *)request->inputs->data, outputs,
                              error);
}

gboolean delcore_graph_check_frames(const DelcoreGraph *graph, GError **error)
{
    for (guint i = 0; i < graph->steps->len; i++) {
        const DelcoreStep *step = delcore_graph_get_step(graph, i);

        for (guint port = 0; step->pass && port < step->n_surfaces; port++)
            if (!step->surfaces[port].store &&
                !delcore_frame_check(step->surfaces[port].frame,
                                     delcore_step_get_layout(step, port),
                                     port < step->pass->n_inputs ? "input" : "output", error))
                return FALSE;
    }
    return TRUE;
}
