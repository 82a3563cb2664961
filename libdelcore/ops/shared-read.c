#include "libdelcore/ops/shared-read.h"

#include "libdelcore/stream/plan.h"

#include <delcore/video.h>
#include <math.h>
#include <string.h>

/* Beyond this the read is a small part of the work, and tiles that suit the others are too large.
 */
#define MOST_UPSCALING 2
/* Of an output with its borders, in the source's pixels. */
#define LONGEST_REACH (2 * DELCORE_MAX_SIZE)
/* Tiles are aligned so that no output rounds their cuts, if that takes no more than these. */
#define LONGEST_PERIOD_X 96
#define LONGEST_PERIOD_Y 32
/* Of a CPU's band of the source: a quarter of the Cortex-A9's second cache, which two cores share.
 */
#define BAND_BYTES (256 * 1024)
#define FEWEST_BANDS 8
#define SHORTEST_BAND 16
#define PARAMS_ALIGNMENT 16

static MultiscaleAxis design_axis(const DelcorePass *pass, gboolean is_source_x)
{
    const ConvertParams *params = pass->params;
    const ConvertFetch *fetch = &params->fetches[CONVERT_GRID_PIXELS];
    const ConvertAxis *crop = is_source_x ? &fetch->x : &fetch->y;
    const gboolean is_reversed = is_source_x ? params->reverse_columns : params->reverse_rows;
    const gboolean is_across = is_source_x != params->transposed;
    const gint32 size = is_across ? pass->area.width : pass->area.height;
    const gint32 before = is_across ? params->picture.x : params->picture.y;
    const gint32 picture = is_across ? params->picture.width : params->picture.height;
    const gint32 after = size - before - picture;
    const gdouble step = (gdouble)(crop->high + 1 - crop->low) / MAX(picture, 1);
    const gint32 start = crop->low - (gint32)lround((is_reversed ? after : before) * step);
    const gint32 end = crop->high + 1 + (gint32)lround((is_reversed ? before : after) * step);
    const gint32 length = MAX(end - start, 1);

    return (MultiscaleAxis){.start = start,
                            .end = start + length,
                            .scale = ((size << MULTISCALE_SCALE_BITS) + length - 1) / length,
                            .size = size,
                            .unit = is_across ? pass->align_x : pass->align_y,
                            .is_reversed = is_reversed};
}

static gboolean axis_suits(MultiscaleAxis axis)
{
    return axis.size <= MOST_UPSCALING * (axis.end - axis.start) && axis.start >= -LONGEST_REACH &&
           axis.end <= LONGEST_REACH;
}

gboolean delcore_shared_read_suits(const DelcoreOp *op)
{
    return delcore_op_is_single_pass(op) && op->n_inputs == 1 && op->pass.n_outputs == 1 &&
           op->pass.kernel == delcore_kernel_find("convert") &&
           axis_suits(design_axis(&op->pass, TRUE)) && axis_suits(design_axis(&op->pass, FALSE));
}

/* Adds the windows that @part of a branch reads to @input, and returns its scratch size. */
static gint32 measure_part(const ConvertParams *params, DelcoreRect part, DelcoreRect *input,
                           DelcoreRect *output)
{
    DelcoreRect read[DELCORE_MAX_PLANES] = {0};
    const gint32 scratch_size = convert_measure_tile(params, part, read, output);

    for (guint plane = 0; plane < DELCORE_MAX_PLANES; plane++)
        input[plane] = rect_union(input[plane], read[plane]);
    return scratch_size;
}

static void describe_tile(const DelcorePass *pass, DelcoreTileNeeds *tile)
{
    const MultiscaleParams *params = pass->params;
    gint32 most = 0;

    for (gint32 i = 0; i < params->n_branches; i++) {
        DelcoreRect part;

        multiscale_find_part(&params->branches[i], &tile->rect, &part);
        if (!rect_is_empty(part))
            most = max32(most, measure_part(multiscale_get_params(params, i), part,
                                            tile->windows[0], tile->windows[1 + i]));
    }
    tile->scratch_size = MULTISCALE_OWN_SCRATCH + most;
}

static gboolean is_exact(const MultiscaleAxis *axis, gint32 distance)
{
    return distance * axis->size % ((axis->end - axis->start) * axis->unit) == 0;
}

/* An output that rounds a cut reads further than the others, which widens the tile's window. */
static gint32 find_period(const MultiscaleParams *params, gboolean is_x)
{
    const gint32 unit = is_x ? 8 : 2;

    for (gint32 period = unit; period <= (is_x ? LONGEST_PERIOD_X : LONGEST_PERIOD_Y);
         period += unit) {
        gboolean suits_all = TRUE;

        for (gint32 i = 0; i < params->n_branches; i++)
            suits_all &= is_exact(is_x ? &params->branches[i].x : &params->branches[i].y, period);
        if (suits_all)
            return period;
    }
    return unit;
}

static guint64 count_bytes(const DelcoreLayout *layout)
{
    DelcoreFrame frame;

    return delcore_layout_place(layout, 1, NULL, &frame);
}

static gint32 choose_band_height(const DelcorePass *pass)
{
    const DelcoreLayout *input = &pass->layouts[0];
    const guint64 cached = (guint64)BAND_BYTES * input->planes[0].rows / count_bytes(input);

    return MAX((gint32)MIN(cached, (guint64)pass->area.height / FEWEST_BANDS), SHORTEST_BAND);
}

static DelcoreRect get_reach(const MultiscaleBranch *branch)
{
    return rect_from_edges(branch->x.start, branch->y.start, branch->x.end, branch->y.end);
}

void delcore_shared_read_init(DelcorePass *pass, const DelcoreOp *const *ops, guint count)
{
    gint32 size = round_up(sizeof(MultiscaleParams), PARAMS_ALIGNMENT);
    MultiscaleParams header = {.n_branches = (gint32)count};

    *pass = (DelcorePass){.kernel = delcore_kernel_find("multiscale"),
                          .n_inputs = 1,
                          .n_outputs = count,
                          .layouts = {ops[0]->pass.layouts[0]},
                          .describe_tile = describe_tile};
    for (guint i = 0; i < count; i++) {
        const DelcorePass *own = &ops[i]->pass;

        header.branches[i] =
            (MultiscaleBranch){design_axis(own, TRUE), design_axis(own, FALSE),
                               ((const ConvertParams *)own->params)->transposed, size};
        size += round_up((gint32)own->params_size, PARAMS_ALIGNMENT);
        pass->layouts[1 + i] = own->layouts[1];
        pass->area = rect_union(pass->area, get_reach(&header.branches[i]));
    }
    pass->params_size = size;
    pass->params = memcpy(g_malloc0(size), &header, sizeof header);
    for (guint i = 0; i < count; i++)
        memcpy((guint8 *)pass->params + header.branches[i].params_offset, ops[i]->pass.params,
               ops[i]->pass.params_size);
    pass->align_x = find_period(&header, TRUE);
    pass->align_y = find_period(&header, FALSE);
    pass->cpu_tile_width = pass->area.width;
    pass->cpu_tile_height = choose_band_height(pass);
}

gboolean delcore_shared_read_pays_in_jobs(DelcorePass *pass)
{
    const MultiscaleParams *params = pass->params;
    const DelcorePlan *plan = delcore_pass_get_plan(pass, DELCORE_PLAN_DSP, 0, 0);
    guint64 apart = 0;

    for (gint32 i = 0; i < params->n_branches; i++) {
        DelcoreRect whole, input[DELCORE_MAX_PLANES] = {0}, output[DELCORE_MAX_PLANES] = {0};

        multiscale_find_part(&params->branches[i], &pass->area, &whole);
        measure_part(multiscale_get_params(params, i), whole, input, output);
        for (guint plane = 0; plane < DELCORE_MAX_PLANES; plane++) {
            const DelcoreRect read = delcore_window_get_transfer(input[plane]);
            const DelcoreRect written = delcore_window_get_transfer(output[plane]);

            apart += (guint64)read.width * read.height + (guint64)written.width * written.height;
        }
    }
    return plan->fits && plan->bytes <= apart;
}
