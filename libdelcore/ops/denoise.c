/* The denoise kernel's parameters and its memory of the previous output. */
#include "dsp_kernels/denoise/denoise.h"
#include "libdelcore/ops/format.h"
#include "libdelcore/stream/graph.h"

#include <delcore/denoise.h>
#include <delcore/error.h>
#include <math.h>
#include <string.h>

/* In standard deviations of the noise. A still picture's mean change is about 0.87, give or take
 * 0.13 over the square. Above STILL the past counts for less, and from MOVING for nothing. */
#define STILL 1.0
#define MOVING 1.7
#define OUTLIER 3.0

typedef struct {
    DelcoreOp op;
    DelcoreStore pasts[2];
    guint latest;
} Denoise;

void delcore_denoise_settings_init(DelcoreDenoiseSettings *settings)
{
    *settings = (DelcoreDenoiseSettings){.noise = 8, .strength = 0.8};
}

static void move_on(gpointer data, G_GNUC_UNUSED const DelcoreFrame *mapped)
{
    Denoise *denoise = data;

    denoise->latest = !denoise->latest;
    ((DenoiseParams *)denoise->op.pass.params)->has_past = TRUE;
}

static gboolean declare(DelcoreOp *op, DelcoreGraph *graph, const DelcoreFrame *inputs,
                        const DelcoreFrame *const *outputs, G_GNUC_UNUSED GError **error)
{
    Denoise *denoise = (Denoise *)op;
    const DelcoreSurface past = {.store = &denoise->pasts[denoise->latest]};
    const DelcoreSurface next = {.store = &denoise->pasts[!denoise->latest]};

    delcore_graph_add_pass(graph, &op->pass,
                           DELCORE_SURFACES({.frame = inputs}, past, {.frame = outputs[0]}, next));
    delcore_graph_add_task(graph, move_on, denoise, NULL, 0);
    return TRUE;
}

static void reset(DelcoreOp *op)
{
    ((DenoiseParams *)op->pass.params)->has_past = FALSE;
}

static void finalize(DelcoreOp *op)
{
    for (guint i = 0; i < 2; i++)
        delcore_store_clear(&((Denoise *)op)->pasts[i]);
}

static const DelcoreOpClass denoise_class = {
    .declare = declare, .reset = reset, .finalize = finalize};

static void describe_tile(const DelcorePass *pass, DelcoreTileNeeds *tile)
{
    const DenoiseParams *params = pass->params;

    for (guint port = 0; port < DENOISE_PORTS; port++)
        packings_cover(params->packings, params->n_packings, tile->rect,
                       port < pass->n_inputs ? DENOISE_REACH : 0, pass->area, tile->windows[port]);
    tile->scratch_size = denoise_measure_scratch(params, tile->rect);
}

gboolean delcore_denoise_set(DelcoreOp *op, const DelcoreDenoiseSettings *settings, GError **error)
{
    g_return_val_if_fail(op->klass == &denoise_class, FALSE);

    if (!(settings->noise >= 0 && settings->noise <= 25 && settings->strength >= 0 &&
          settings->strength <= 0.95)) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "the noise must be from 0 to 25, and the strength from 0 to 0.95");
        return FALSE;
    }

    const gdouble unit = settings->noise * DENOISE_SIDE * DENOISE_SIDE;
    const guint16 span = (guint16)MAX(lround((MOVING - STILL) * unit), 1);

    ((DenoiseParams *)op->pass.params)->curve = (DenoiseCurve){
        .limit = (guint16)lround(MOVING * unit),
        .span = span,
        .slope = (guint16)lround(settings->strength * 65536 / span),
        .outlier = (guint8)lround(OUTLIER * settings->noise),
    };
    return TRUE;
}

DelcoreOp *delcore_op_new_denoise(const DelcoreVideoInfo *info,
                                  const DelcoreDenoiseSettings *settings, GError **error)
{
    DelcoreDenoiseSettings defaults;

    if (!delcore_video_info_check_use(info, DELCORE_USE_BYTES, "input", error))
        return NULL;

    const DelcoreFormatInfo *format = delcore_format_get_info(info->format);
    const DelcoreLayout layout = delcore_video_info_get_layout(info);
    DenoiseParams *params = g_new0(DenoiseParams, 1);
    g_autoptr(DelcoreOp) op = (DelcoreOp *)g_new0(Denoise, 1);

    params->picture = delcore_video_info_get_stored_area(info);
    params->n_packings = format->n_packings;
    memcpy(params->packings, format->packings, sizeof params->packings);
    *op = (DelcoreOp){
        &denoise_class,
        .n_inputs = 1,
        .pass = {.kernel = delcore_kernel_find("denoise"),
                 .n_inputs = 2,
                 .n_outputs = 2,
                 .layouts = {layout, layout, layout, layout},
                 .area = params->picture,
                 .align_x = 8,
                 .align_y = 2,
                 .describe_tile = describe_tile,
                 .params = params,
                 .params_size = sizeof *params},
    };
    delcore_denoise_settings_init(&defaults);
    if (!delcore_denoise_set(op, settings ? settings : &defaults, error))
        return NULL;
    return g_steal_pointer(&op);
}
