/* From sigma to a Gaussian's weights, in one pass or in two. */
#include "libdelcore/ops/filter.h"
#include "libdelcore/stream/graph.h"

#include "dsp_kernels/simd/blocks.h"

#include <delcore/error.h>
#include <math.h>

#define WEIGHT_BITS 15
/* Of the words between the two directions. A sharpened pair just fits 16 bits with these. */
#define FRACTION_BITS 5
/* The share of a Gaussian that may lie beyond the taps. Sharpening triples what that costs. */
#define BLUR_TAIL 6e-4
#define SHARPEN_TAIL 2e-4
/* Beyond this distance not even the widest Gaussian has any weight. */
#define FAR (6 * DELCORE_BLUR_MAX_SIGMA)

typedef struct {
    DelcoreOp op; /* its pass goes across */
    DelcorePass down;
    DelcoreStore words;
} WideBlur;

void delcore_blur_settings_init(DelcoreBlurSettings *settings)
{
    *settings = (DelcoreBlurSettings){.sigma = 1.2};
}

/* Returns the radius. Sharpening is twice the sample less its blur, in each direction. */
static gint32 design_sum(FilterSum *sum, gdouble sigma, gint32 shift)
{
    const gdouble spread = 2 * MAX(sigma * sigma, 1e-4);
    const gint32 sign = sigma < 0 ? -1 : 1;
    gdouble beyond[FAR + 1]; /* the weight on one side, further away than each distance */
    gint32 radius = 0, further = 0;

    beyond[FAR] = 0;
    for (gint32 k = FAR; k > 0; k--)
        beyond[k - 1] = beyond[k] + exp(-k * k / spread);

    const gdouble total = 1 + 2 * beyond[0];

    while (2 * beyond[radius] > total * (sigma < 0 ? SHARPEN_TAIL : BLUR_TAIL))
        radius++;
    *sum = (FilterSum){round_up(radius + 1, 2), 1 << (shift - 1), shift, {0}};
    g_assert(sum->n_terms <= FILTER_MAX_TERMS);
    /* Rounding the running sum keeps errors from adding up; the last tap takes the tail. */
    for (gint32 k = radius; k > 0; k--) {
        const gint32 from_here = (gint32)lround(ldexp(beyond[k - 1] / total, WEIGHT_BITS));

        sum->weights[k] = sign * (from_here - further);
        further = from_here;
    }
    /* The centre is a pair with itself. */
    sum->weights[0] = (1 << (WEIGHT_BITS - 1)) - sign * further;
    return radius;
}

static FilterParams *design_params(const DelcoreVideoInfo *info, gdouble sigma)
{
    FilterParams *params = delcore_filter_params_new(info, FILTER_BLUR, 0, 0);

    for (gint c = 0; c < N_COMPONENTS; c++) {
        FilterComponent *component = &params->components[c];

        if (component->action == FILTER_ACTION_FILL)
            continue;
        component->action = FILTER_ACTION_APPLY;
        component->radius_x = design_sum(&component->across, ldexp(sigma, -component->x_shift),
                                         WEIGHT_BITS - FRACTION_BITS);
        component->radius_y = design_sum(&component->down, ldexp(sigma, -component->y_shift),
                                         WEIGHT_BITS + FRACTION_BITS);
    }
    return params;
}

/* The same weights, each for the mean of a pair and not for its sum. */
static FilterSmoothing design_smoothing(const FilterSum *sum, gint32 radius)
{
    FilterSmoothing smoothing = {radius, {0}};

    G_STATIC_ASSERT(WEIGHT_BITS == 15);
    for (gint32 k = 0; k <= radius; k++)
        smoothing.weights[k] = MIN(2 * sum->weights[k], G_MAXINT16);
    return smoothing;
}

static void switch_to_smoothing(FilterParams *params)
{
    params->kind = FILTER_SMOOTH;
    for (gint c = 0; c < N_COMPONENTS; c++) {
        FilterComponent *component = &params->components[c];

        component->smooth_across = design_smoothing(&component->across, component->radius_x);
        component->smooth_down = design_smoothing(&component->down, component->radius_y);
    }
}

/* Each row of the ring is read once for every tap. A processor that does not prefetch by itself
 * would wait for each line, so there the ring is to stay in a first cache of 32 KiB. */
static void fit_ring_to_cache(DelcorePass *pass, const FilterParams *params)
{
    const gint32 n_rows = 2 * params->components[0].radius_y + 2;
    const gint32 n_words = MAX(26 * 1024 / (2 * n_rows), 512);

    pass->cpu_tile_width = MIN(round_up(n_words / params->packings[0].step - 32, 64), 2048);
    pass->cpu_tile_height = 272;
}

/* Components on one grid share a plane, row about. */
static DelcoreLayout lay_out_words(FilterParams *params, DelcoreRect area)
{
    DelcoreLayout layout = {0};
    guint8 counts[2] = {0};

    for (gint c = 0; c < N_COMPONENTS; c++) {
        FilterComponent *component = &params->components[c];
        const DelcoreRect samples = rect_subsample(area, component->x_shift, component->y_shift);
        const guint8 plane = component->x_shift;

        if (component->action != FILTER_ACTION_APPLY)
            continue;
        component->word_plane = plane;
        component->place = counts[plane]++;
        layout.n_planes = MAX(layout.n_planes, plane + 1U);
        layout.planes[plane].row_bytes = 2 * samples.width;
        layout.planes[plane].rows += samples.height;
    }
    for (gint c = 0; c < N_COMPONENTS; c++)
        params->components[c].n_sharing = counts[params->components[c].word_plane];
    return layout;
}

static gboolean declare_wide_blur(DelcoreOp *op, DelcoreGraph *graph, const DelcoreFrame *inputs,
                                  const DelcoreFrame *const *outputs, G_GNUC_UNUSED GError **error)
{
    WideBlur *self = (WideBlur *)op;
    const DelcoreSurface words = {.store = &self->words};

    delcore_graph_add_pass(graph, &op->pass, DELCORE_SURFACES({.frame = inputs}, words));
    delcore_graph_add_pass(graph, &self->down, DELCORE_SURFACES(words, {.frame = outputs[0]}));
    return TRUE;
}

static void finalize_wide_blur(DelcoreOp *op)
{
    WideBlur *self = (WideBlur *)op;

    delcore_pass_clear(&self->down);
    delcore_store_clear(&self->words);
}

static DelcoreOp *wide_blur_new(const DelcoreVideoInfo *info, FilterParams *across)
{
    static const DelcoreOpClass klass = {.declare = declare_wide_blur,
                                         .finalize = finalize_wide_blur};
    const DelcoreLayout words = lay_out_words(across, delcore_video_info_get_stored_area(info));
    FilterParams *down = g_new(FilterParams, 1);
    WideBlur *self = g_new0(WideBlur, 1);

    *down = *across;
    across->kind = FILTER_BLUR_ACROSS;
    down->kind = FILTER_BLUR_DOWN;
    for (gint c = 0; c < N_COMPONENTS; c++)
        across->components[c].radius_y = down->components[c].radius_x = 0;
    self->op.klass = &klass;
    self->op.n_inputs = 1;
    delcore_filter_fill_in_pass(&self->op.pass, info, across);
    delcore_filter_fill_in_pass(&self->down, info, down);
    self->op.pass.layouts[1] = self->down.layouts[0] = words;
    self->down.cpu_tile_width = 256;
    return &self->op;
}

DelcoreOp *delcore_op_new_blur(const DelcoreVideoInfo *info, const DelcoreBlurSettings *settings,
                               GError **error)
{
    if (!delcore_video_info_check_use(info, DELCORE_USE_FILTER, "picture", error))
        return NULL;
    if (!(fabs(settings->sigma) <= DELCORE_BLUR_MAX_SIGMA)) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "sigma is %g; it must be from -%d to %d", settings->sigma,
                    DELCORE_BLUR_MAX_SIGMA, DELCORE_BLUR_MAX_SIGMA);
        return NULL;
    }

    FilterParams *params = design_params(info, settings->sigma);

    if (params->components[0].radius_y > FILTER_MAX_RADIUS_Y)
        return wide_blur_new(info, params);
    if (settings->sigma > 0)
        switch_to_smoothing(params);

    DelcoreOp *op = delcore_filter_op_new(info, params);

    if (!READS_AHEAD_BY_ITSELF)
        fit_ring_to_cache(&op->pass, params);
    return op;
}
