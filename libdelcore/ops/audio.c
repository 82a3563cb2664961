#include "dsp_kernels/audio/audio.h"

#include "libdelcore/ops/biquad.h"
#include "libdelcore/stream/graph.h"

#include <delcore/error.h>
#include <math.h>
#include <string.h>

#define MAX_TAP 1e9
/* An FIR filter's history is a multiple of this many frames, so that most new kernels find theirs.
 */
#define HISTORY_UNIT 1024
/* Decoders and resamplers alternate between a few lengths. */
#define N_SHELVED 16

/* The plans for runs of one length, while another is in use. */
typedef struct {
    gint32 n_frames, is_silent;
    DelcorePlan *plans[G_N_ELEMENTS(((DelcorePass *)NULL)->plans)];
} Shelved;

typedef struct {
    DelcoreOp op;
    DelcoreStore states[2];
    guint current_state;
    gint32 stored_frames;        /* in that one, unless the filter is fresh */
    DelcoreFrame source, target; /* the caller's, as one row */
    Shelved shelf[N_SHELVED];    /* the most recently used first */
} AudioOp;

/* The part of @tile that lies in the @n_frames from @first on, as bytes. */
static DelcoreRect window_of(const DelcoreTileNeeds *tile, gint32 first, gint32 n_frames,
                             gint32 frame_size)
{
    const gint32 start = CLAMP(tile->rect.x - first, 0, n_frames);
    const gint32 end = CLAMP(tile->rect.x + tile->rect.width - first, 0, n_frames);

    return end > start ? rect_from_edges(start * frame_size, 0, end * frame_size, 1)
                       : (DelcoreRect){0};
}

static void describe_tile(const DelcorePass *pass, DelcoreTileNeeds *tile)
{
    const AudioParams *params = pass->params;
    const gint32 n_state = params->state_frames, state_size = params->channels * sizeof(float);
    const DelcoreRect samples =
        window_of(tile, n_state, params->n_frames, params->channels * params->sample_size);

    if (!params->is_silent)
        tile->windows[AUDIO_PORT_INPUT][0] = samples;
    tile->windows[AUDIO_PORT_OUTPUT][0] = samples;
    tile->windows[AUDIO_PORT_OLD_STATE][0] = window_of(tile, 0, n_state, state_size);
    tile->windows[AUDIO_PORT_NEW_STATE][0] =
        window_of(tile, n_state + params->n_frames, n_state, state_size);
    tile->scratch_size = audio_scratch_size(params);
}

static DelcoreLayout row_of(gint32 size)
{
    return (DelcoreLayout){1, {{size, 1}}};
}

static void forget_plans(AudioOp *self)
{
    DelcorePass *pass = &self->op.pass;

    delcore_pass_forget_plans(pass);
    for (guint i = 0; i < N_SHELVED; i++) {
        memcpy(pass->plans, self->shelf[i].plans, sizeof pass->plans);
        delcore_pass_forget_plans(pass);
        self->shelf[i] = (Shelved){0};
    }
}

static void set_length(AudioOp *self, gint32 n_frames, gboolean is_silent)
{
    DelcorePass *pass = &self->op.pass;
    AudioParams *params = pass->params;
    const gint32 size = n_frames * params->channels * params->sample_size;
    Shelved previous = {.n_frames = params->n_frames, .is_silent = params->is_silent};
    guint i = 0;

    if (n_frames == params->n_frames && is_silent == params->is_silent)
        return;
    while (i < N_SHELVED &&
           (self->shelf[i].n_frames != n_frames || self->shelf[i].is_silent != is_silent))
        i++;
    memcpy(previous.plans, pass->plans, sizeof pass->plans);
    memcpy(pass->plans, self->shelf[MIN(i, N_SHELVED - 1)].plans, sizeof pass->plans);
    if (i == N_SHELVED)
        delcore_pass_forget_plans(pass);
    memmove(&self->shelf[1], &self->shelf[0], MIN(i, N_SHELVED - 1) * sizeof(Shelved));
    self->shelf[0] = previous;

    params->n_frames = n_frames;
    params->is_silent = is_silent;
    pass->layouts[AUDIO_PORT_INPUT] = row_of(is_silent ? 0 : size);
    pass->layouts[AUDIO_PORT_OUTPUT] = row_of(size);
    pass->area = (DelcoreRect){0, 0, 2 * params->state_frames + n_frames, 1};
}

static void set_state_frames(DelcoreOp *op, gint32 state_frames)
{
    AudioParams *params = op->pass.params;

    params->state_frames = state_frames;
    op->pass.layouts[AUDIO_PORT_OLD_STATE] = op->pass.layouts[AUDIO_PORT_NEW_STATE] =
        row_of(state_frames * params->channels * sizeof(float));
    op->pass.area.width = 2 * state_frames + params->n_frames;
}

/* Copies the newest of an FIR filter's history to the other store; silence comes before it. */
static void move_history(gpointer data, const DelcoreFrame *mapped)
{
    AudioOp *self = data;
    const DelcorePlane *from = mapped[0].planes, *to = mapped[1].planes;
    const gsize kept = MIN(from->size, to->size);

    memset(to->data, 0, to->size - kept);
    memcpy(to->data + to->size - kept, from->data + from->size - kept, kept);
    self->current_state = !self->current_state;
    self->stored_frames = ((const AudioParams *)self->op.pass.params)->state_frames;
}

/* History for the longest kernel would cost every short one its transfers, and its place in XYRAM.
 * Returns the store that will hold it when the pass begins. */
static guint fit_history(AudioOp *self, DelcoreGraph *graph)
{
    const AudioParams *params = self->op.pass.params;
    const gint32 wanted = round_up(params->n_taps, HISTORY_UNIT);

    if (params->n_taps > 0 && wanted != params->state_frames) {
        forget_plans(self);
        set_state_frames(&self->op, wanted);
    }
    if (params->is_fresh || self->stored_frames == params->state_frames)
        return self->current_state;
    delcore_graph_add_task(
        graph, move_history, self,
        DELCORE_SURFACES({.store = &self->states[self->current_state]},
                         {.store = &self->states[!self->current_state],
                          .layout = &self->op.pass.layouts[AUDIO_PORT_OLD_STATE]}));
    return !self->current_state;
}

static gboolean is_aligned(const DelcoreFrame *frame, gint32 sample_size)
{
    return (frame->buffer ? frame->planes[0].offset : (guintptr)frame->planes[0].data) %
               sample_size ==
           0;
}

static gboolean check_run(const AudioParams *params, gsize size, const DelcoreFrame *input,
                          const DelcoreFrame *output, GError **error)
{
    const gint32 frame_size = params->channels * params->sample_size;

    if (size > DELCORE_MAX_AUDIO_SIZE)
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "%" G_GSIZE_FORMAT " bytes of audio at once are too many; the limit is %d",
                    size, DELCORE_MAX_AUDIO_SIZE);
    else if (size % frame_size != 0)
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "%" G_GSIZE_FORMAT " bytes of audio are not whole frames of %d bytes", size,
                    frame_size);
    else if (!is_aligned(input, params->sample_size) || !is_aligned(output, params->sample_size))
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "the samples do not start on a multiple of %d bytes", params->sample_size);
    else
        return TRUE;
    return FALSE;
}

static void move_on(gpointer data, G_GNUC_UNUSED const DelcoreFrame *mapped)
{
    AudioOp *self = data;
    AudioParams *params = self->op.pass.params;

    self->current_state = !self->current_state;
    self->stored_frames = params->state_frames;
    params->is_fresh = FALSE;
}

static gboolean declare(DelcoreOp *op, DelcoreGraph *graph, const DelcoreFrame *inputs,
                        const DelcoreFrame *const *outputs, GError **error)
{
    AudioOp *self = (AudioOp *)op;
    const AudioParams *params = op->pass.params;
    const gboolean is_silent = !inputs->buffer && !inputs->planes[0].data;
    const gsize size = (is_silent ? outputs[0] : inputs)->planes[0].size;

    if (!check_run(params, size, inputs, outputs[0], error))
        return FALSE;
    if (size == 0)
        return TRUE;

    const guint current = fit_history(self, graph);
    const DelcoreSurface old_state = {.store = &self->states[current]};
    const DelcoreSurface source = {.frame = &self->source};

    set_length(self, (gint32)size / (params->channels * params->sample_size), is_silent);
    self->source = *inputs;
    self->target = *outputs[0];
    self->source.planes[0].stride = self->target.planes[0].stride = (gint32)size;
    /* A job needs a buffer on every port, even on one that it does not read. */
    delcore_graph_add_pass(graph, &op->pass,
                           DELCORE_SURFACES(is_silent ? old_state : source, old_state,
                                            {.frame = &self->target},
                                            {.store = &self->states[!current]}));
    if (!is_silent)
        delcore_graph_add_task(graph, move_on, self, NULL, 0);
    return TRUE;
}

static void reset(DelcoreOp *op)
{
    ((AudioParams *)op->pass.params)->is_fresh = TRUE;
}

static void finalize(DelcoreOp *op)
{
    AudioOp *self = (AudioOp *)op;

    forget_plans(self);
    delcore_store_clear(&self->states[0]);
    delcore_store_clear(&self->states[1]);
}

static const DelcoreOpClass fir_class = {.declare = declare, .reset = reset, .finalize = finalize};
static const DelcoreOpClass biquad_class = {
    .declare = declare, .reset = reset, .finalize = finalize};

static DelcoreOp *audio_op_new(const DelcoreOpClass *klass, const DelcoreAudioInfo *info,
                               gint32 state_frames, GError **error)
{
    if ((guint)info->format > DELCORE_SAMPLE_F32 || info->channels < 1 ||
        info->channels > DELCORE_MAX_CHANNELS) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "audio must be S16 or F32 with 1 to %d channels, not format %d with %d",
                    DELCORE_MAX_CHANNELS, info->format, info->channels);
        return NULL;
    }

    DelcoreOp *op = g_malloc0(sizeof(AudioOp));
    AudioParams *params = g_malloc0(sizeof *params + DELCORE_MAX_TAPS * sizeof(float));

    params->channels = info->channels;
    params->sample_size = info->format == DELCORE_SAMPLE_S16 ? sizeof(gint16) : sizeof(float);
    params->is_fresh = TRUE;
    op->klass = klass;
    op->n_inputs = 1;
    op->pass = (DelcorePass){
        .kernel = delcore_kernel_find("audio"),
        .n_inputs = 2,
        .n_outputs = 2,
        .align_x = SDMA_BEAT / sizeof(gint16),
        .align_y = 1,
        .cpu_tile_width = DELCORE_MAX_AUDIO_SIZE,
        .sequential = TRUE,
        .describe_tile = describe_tile,
        .params = params,
    };
    set_state_frames(op, state_frames);
    return op;
}

static void set_coefficients(DelcoreOp *op, const float *coefficients, guint n)
{
    AudioParams *params = op->pass.params;
    const gsize params_size = sizeof *params + n * sizeof(float);

    if (params_size != op->pass.params_size)
        forget_plans((AudioOp *)op);
    op->pass.params_size = params_size;
    memcpy(params->coefficients, coefficients, n * sizeof(float));
}

gboolean delcore_fir_set(DelcoreOp *op, const gdouble *taps, guint n_taps, GError **error)
{
    g_return_val_if_fail(op->klass == &fir_class, FALSE);
    if (n_taps < 1 || n_taps > DELCORE_MAX_TAPS) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "the kernel has %u taps; it takes 1 to %d", n_taps, DELCORE_MAX_TAPS);
        return FALSE;
    }

    g_autofree float *rounded = g_new(float, n_taps);

    for (guint i = 0; i < n_taps; i++) {
        if (!(fabs(taps[i]) <= MAX_TAP)) {
            g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                        "tap %u of the kernel is %g; it must lie between %g and %g", i + 1, taps[i],
                        -MAX_TAP, MAX_TAP);
            return FALSE;
        }
        rounded[i] = fabs(taps[i]) < AUDIO_QUIETEST ? 0 : (float)taps[i];
    }
    set_coefficients(op, rounded, n_taps);
    ((AudioParams *)op->pass.params)->n_taps = n_taps;
    return TRUE;
}

gboolean delcore_biquad_set(DelcoreOp *op, const DelcoreBiquad *sections, guint n_sections,
                            GError **error)
{
    float coefficients[DELCORE_MAX_SECTIONS * SECTION_SIZE];

    g_return_val_if_fail(op->klass == &biquad_class, FALSE);
    if (n_sections < 1 || n_sections > DELCORE_MAX_SECTIONS) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "the cascade has %u sections; it takes 1 to %d", n_sections,
                    DELCORE_MAX_SECTIONS);
        return FALSE;
    }
    for (guint i = 0; i < n_sections; i++) {
        if (!delcore_biquad_realise(&sections[i], &coefficients[i * SECTION_SIZE], error)) {
            g_prefix_error(error, "section %u is refused: ", i + 1);
            return FALSE;
        }
    }
    set_coefficients(op, coefficients, n_sections * SECTION_SIZE);
    ((AudioParams *)op->pass.params)->n_sections = n_sections;
    return TRUE;
}

DelcoreOp *delcore_op_new_fir(const DelcoreAudioInfo *info, const gdouble *taps, guint n_taps,
                              GError **error)
{
    g_autoptr(DelcoreOp) op = audio_op_new(&fir_class, info, HISTORY_UNIT, error);

    return op && delcore_fir_set(op, taps, n_taps, error) ? g_steal_pointer(&op) : NULL;
}

DelcoreOp *delcore_op_new_biquad(const DelcoreAudioInfo *info, const DelcoreBiquad *sections,
                                 guint n_sections, GError **error)
{
    g_autoptr(DelcoreOp) op = audio_op_new(&biquad_class, info, 2 * DELCORE_MAX_SECTIONS, error);

    return op && delcore_biquad_set(op, sections, n_sections, error) ? g_steal_pointer(&op) : NULL;
}
