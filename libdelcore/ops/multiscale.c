/* Sorts the outputs that a frame wants into groups, each of which is one read of the input. */
#include "libdelcore/ops/shared-read.h"
#include "libdelcore/stream/graph.h"

#include <delcore/error.h>
#include <delcore/multiscale.h>
#include <string.h>

/* Outputs that skip frames make for several groups, but rarely for so many. */
#define MOST_GROUPS 64

typedef struct {
    DelcoreOp *op; /* or NULL */
    gboolean can_share;
    /* In the frame that is being declared. */
    const DelcoreFrame *const *frames;
    gboolean is_waiting;
} Output;

typedef struct {
    guint count;
    guint indexes[MULTISCALE_MAX_BRANCHES];
} Members;

typedef struct {
    Members members;
    DelcorePass pass;
    gboolean is_judged, pays_in_jobs;
} Group;

typedef struct {
    DelcoreOp parent;
    GPtrArray *groups;
    guint n_outputs;
    Output *outputs;
} Multiscale;

static void group_free(gpointer group)
{
    delcore_pass_clear(&((Group *)group)->pass);
    g_free(group);
}

static Group *get_group(Multiscale *self, const Members *members)
{
    const DelcoreOp *ops[MULTISCALE_MAX_BRANCHES];

    for (guint i = 0; i < self->groups->len; i++)
        if (memcmp(&((Group *)self->groups->pdata[i])->members, members, sizeof *members) == 0)
            return self->groups->pdata[i];

    Group *group = g_new0(Group, 1);

    for (guint i = 0; i < members->count; i++)
        ops[i] = self->outputs[members->indexes[i]].op;
    group->members = *members;
    delcore_shared_read_init(&group->pass, ops, members->count);
    g_ptr_array_add(self->groups, group);
    return group;
}

static gboolean pays(Group *group, const DelcoreGraph *graph)
{
    if (!graph->is_for_jobs)
        return TRUE;
    if (!group->is_judged)
        group->pays_in_jobs = delcore_shared_read_pays_in_jobs(&group->pass);
    group->is_judged = TRUE;
    return group->pays_in_jobs;
}

static gboolean may_join(const Output *first, const Output *other)
{
    return first->can_share && other->can_share && other->is_waiting &&
           memcmp(first->op->pass.layouts, other->op->pass.layouts, sizeof(DelcoreLayout)) == 0;
}

/* The output @first with as many of those after it as gain from that; NULL if none does. */
static Group *find_group(Multiscale *self, const DelcoreGraph *graph, guint first)
{
    Members members = {1, {first}};
    Group *best = NULL;

    for (guint i = first + 1; i < self->n_outputs && members.count < MULTISCALE_MAX_BRANCHES; i++) {
        Members more = members;

        if (!may_join(&self->outputs[first], &self->outputs[i]))
            continue;
        more.indexes[more.count++] = i;

        Group *group = get_group(self, &more);

        if (pays(group, graph)) {
            best = group;
            members = more;
        }
    }
    return best;
}

static void declare_group(Multiscale *self, DelcoreGraph *graph, Group *group,
                          const DelcoreFrame *input)
{
    DelcoreSurface surfaces[DELCORE_MAX_PORTS] = {{.frame = input}};

    for (guint i = 0; i < group->members.count; i++) {
        Output *output = &self->outputs[group->members.indexes[i]];

        surfaces[1 + i].frame = output->frames[0];
        output->is_waiting = FALSE;
    }
    delcore_graph_add_pass(graph, &group->pass, surfaces, 1 + group->members.count);
}

/* A picture of four planes takes two. */
static guint count_frames(const Output *output)
{
    return output->op ? MAX(output->op->n_outputs, 1) : 1;
}

static gboolean take_frames(Multiscale *self, const DelcoreFrame *const *frames, GError **error)
{
    for (guint i = 0; i < self->n_outputs; frames += count_frames(&self->outputs[i++])) {
        Output *output = &self->outputs[i];
        const char *fault = NULL;
        guint n_given = 0;

        for (guint k = 0; k < count_frames(output); k++)
            n_given += frames[k] != NULL;
        output->frames = frames;
        output->is_waiting = n_given > 0;
        if (!output->is_waiting)
            continue;
        if (!output->op)
            fault = "has a frame, but no conversion";
        else if (n_given < count_frames(output))
            fault = "lacks one of its frames";
        else if (output->op->n_inputs != self->parent.n_inputs)
            fault = "takes another number of inputs than the one that was set last";
        if (fault) {
            g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID, "output %u %s", i, fault);
            return FALSE;
        }
    }
    return TRUE;
}

static gboolean declare(DelcoreOp *op, DelcoreGraph *graph, const DelcoreFrame *inputs,
                        const DelcoreFrame *const *frames, GError **error)
{
    Multiscale *self = (Multiscale *)op;

    if (!take_frames(self, frames, error))
        return FALSE;
    if (self->groups->len > MOST_GROUPS + self->n_outputs)
        g_ptr_array_set_size(self->groups, 0);
    for (guint i = 0; i < self->n_outputs; i++) {
        const Output *output = &self->outputs[i];

        if (!output->is_waiting)
            continue;

        Group *group = find_group(self, graph, i);

        if (group)
            declare_group(self, graph, group, inputs);
        else if (!output->op->klass->declare(output->op, graph, inputs, output->frames, error))
            return FALSE;
    }
    return TRUE;
}

static void reset(DelcoreOp *op)
{
    const Multiscale *self = (Multiscale *)op;

    for (guint i = 0; i < self->n_outputs; i++)
        if (self->outputs[i].op)
            delcore_op_reset(self->outputs[i].op);
}

static void finalize(DelcoreOp *op)
{
    Multiscale *self = (Multiscale *)op;

    for (guint i = 0; i < self->n_outputs; i++)
        delcore_op_free(self->outputs[i].op);
    g_free(self->outputs);
    g_ptr_array_unref(self->groups);
}

static const DelcoreOpClass multiscale_class = {
    .declare = declare, .reset = reset, .finalize = finalize, .can_skip_outputs = TRUE};

DelcoreOp *delcore_op_new_multiscale(guint n_outputs)
{
    g_return_val_if_fail(n_outputs > 0, NULL);

    Multiscale *self = g_new0(Multiscale, 1);

    self->parent.klass = &multiscale_class;
    self->parent.n_inputs = 1;
    self->parent.n_outputs = self->n_outputs = n_outputs;
    self->outputs = g_new0(Output, n_outputs);
    self->groups = g_ptr_array_new_with_free_func(group_free);
    return &self->parent;
}

static gboolean has_member(const Group *group, guint index)
{
    for (guint i = 0; i < group->members.count; i++)
        if (group->members.indexes[i] == index)
            return TRUE;
    return FALSE;
}

void delcore_multiscale_set_output(DelcoreOp *op, guint index, DelcoreOp *conversion)
{
    Multiscale *self = (Multiscale *)op;

    g_return_if_fail(op->klass == &multiscale_class && index < self->n_outputs);

    Output *output = &self->outputs[index];

    for (guint i = self->groups->len; i-- > 0;)
        if (has_member(self->groups->pdata[i], index))
            g_ptr_array_remove_index_fast(self->groups, i);
    op->n_outputs -= count_frames(output);
    delcore_op_free(output->op);
    *output = (Output){.op = conversion,
                       .can_share = conversion && delcore_shared_read_suits(conversion)};
    op->n_outputs += count_frames(output);
    if (conversion)
        op->n_inputs = conversion->n_inputs;
}
