/* The deinterlace kernel's passes. */
#include "dsp_kernels/deinterlace/deinterlace.h"
#include "libdelcore/ops/format.h"
#include "libdelcore/stream/pass.h"

#include <delcore/deinterlace.h>
#include <delcore/error.h>
#include <string.h>

/* The rows that @samples of the output are made from. They are the same for both fields, so that
 * one plan serves them. */
static DelcoreRect find_source(const DeinterlaceParams *params, const Packing *packing,
                               DelcoreRect samples)
{
    const gint32 reach = params->kind == DEINTERLACE_ADAPTIVE ? DEINTERLACE_REACH : 1;

    if (params->kind == DEINTERLACE_WEAVE)
        return rect_subsample(samples, 0, 1);
    samples.y -= reach;
    samples.height += 2 * reach;
    return rect_intersect(samples,
                          rect_subsample(params->picture, packing->x_shift, packing->y_shift));
}

static void describe_tile(const DelcorePass *pass, DelcoreTileNeeds *tile)
{
    const DeinterlaceParams *params = pass->params;

    for (gint32 i = 0; i < params->n_packings; i++) {
        const Packing *packing = &params->packings[i];
        const DelcoreRect samples = rect_subsample(tile->rect, packing->x_shift, packing->y_shift);
        const DelcoreRect source = packing_window(packing, find_source(params, packing, samples));

        for (guint port = 0; port <= pass->n_inputs; port++) {
            DelcoreRect *window = &tile->windows[port][packing->plane];

            *window = rect_union(*window,
                                 port < pass->n_inputs ? source : packing_window(packing, samples));
        }
    }
}

static DelcoreOp *new_op(const DelcoreVideoInfo *info, DeinterlaceKind kind, GError **error)
{
    if (!delcore_video_info_check_use(info, DELCORE_USE_BYTES, "picture", error))
        return NULL;

    const DelcoreFormatInfo *format = delcore_format_get_info(info->format);
    const guint n_inputs = kind;
    DeinterlaceParams *params = g_new0(DeinterlaceParams, 1);
    DelcoreOp *op = delcore_op_new_single_pass(n_inputs);
    DelcoreVideoInfo input = *info;

    params->kind = kind;
    params->picture = delcore_video_info_get_stored_area(info);
    params->n_packings = format->n_packings;
    memcpy(params->packings, format->packings, sizeof params->packings);
    op->pass = (DelcorePass){.kernel = delcore_kernel_find("deinterlace"),
                             .n_inputs = n_inputs,
                             .n_outputs = 1,
                             .area = params->picture,
                             .align_x = 8,
                             .align_y = 2,
                             .describe_tile = describe_tile,
                             .params = params,
                             .params_size = sizeof *params};
    if (kind == DEINTERLACE_WEAVE)
        input.height = (info->height + 1) / 2;
    for (guint port = 0; port <= n_inputs; port++)
        op->pass.layouts[port] = delcore_video_info_get_layout(port < n_inputs ? &input : info);
    return op;
}

DelcoreOp *delcore_op_new_deinterlace(const DelcoreVideoInfo *info, DelcoreDeinterlaceMethod method,
                                      GError **error)
{
    if (method == DELCORE_DEINTERLACE_ADAPTIVE)
        return new_op(info, DEINTERLACE_ADAPTIVE, error);
    if (method == DELCORE_DEINTERLACE_LINEAR)
        return new_op(info, DEINTERLACE_LINEAR, error);
    g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID, "there is no deinterlacing method %d",
                (gint)method);
    return NULL;
}

void delcore_deinterlace_set_field(DelcoreOp *op, DelcoreField field, DelcoreField first,
                                   gboolean is_outermost)
{
    g_return_if_fail(op->pass.describe_tile == describe_tile);

    DeinterlaceParams *params = op->pass.params;

    params->parity = field == DELCORE_FIELD_BOTTOM;
    params->is_second = field != first;
    params->is_outermost = is_outermost != FALSE;
}

DelcoreOp *delcore_op_new_weave(const DelcoreVideoInfo *info, GError **error)
{
    return new_op(info, DEINTERLACE_WEAVE, error);
}
