#include "libdelcore/stream/pass.h"

#include "libdelcore/stream/graph.h"
#include "libdelcore/stream/plan.h"

void delcore_pass_forget_plans(DelcorePass *pass)
{
    for (gsize i = 0; i < G_N_ELEMENTS(pass->plans); i++)
        g_clear_pointer(&pass->plans[i], delcore_plan_free);
}

void delcore_pass_clear(DelcorePass *pass)
{
    delcore_pass_forget_plans(pass);
    g_free(pass->params);
    g_clear_pointer(&pass->parts, g_array_unref);
    *pass = (DelcorePass){0};
}

static gboolean declare_single_pass(DelcoreOp *op, DelcoreGraph *graph, const DelcoreFrame *inputs,
                                    const DelcoreFrame *const *outputs,
                                    G_GNUC_UNUSED GError **error)
{
    const guint n_inputs = op->pass.n_inputs, n_ports = n_inputs + op->pass.n_outputs;
    DelcoreSurface surfaces[DELCORE_MAX_PORTS];

    for (guint i = 0; i < n_ports; i++)
        surfaces[i] = (DelcoreSurface){.frame = i < n_inputs ? &inputs[i] : outputs[i - n_inputs]};
    delcore_graph_add_pass(graph, &op->pass, surfaces, n_ports);
    return TRUE;
}

DelcoreOp *delcore_op_new_single_pass(guint n_inputs)
{
    static const DelcoreOpClass klass = {.declare = declare_single_pass};
    DelcoreOp *op = g_new0(DelcoreOp, 1);

    op->klass = &klass;
    op->n_inputs = op->pass.n_inputs = n_inputs;
    op->pass.n_outputs = 1;
    return op;
}

gboolean delcore_op_is_single_pass(const DelcoreOp *op)
{
    return op->klass->declare == declare_single_pass;
}

void delcore_op_reset(DelcoreOp *op)
{
    if (op->klass->reset)
        op->klass->reset(op);
}

void delcore_op_free(DelcoreOp *op)
{
    if (!op)
        return;
    if (op->klass->finalize)
        op->klass->finalize(op);
    delcore_pass_clear(&op->pass);
    g_free(op);
}
