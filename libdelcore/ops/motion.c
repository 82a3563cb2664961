/* The motion kernel's passes, its background model, and the estimate of the light between them. */
#include "libdelcore/ops/colour.h"
#include "libdelcore/ops/motion-regions.h"
#include "libdelcore/stream/graph.h"

#include <delcore/error.h>
#include <delcore/motion.h>
#include <math.h>
#include <string.h>

/* The light is judged from a grid of at most this many cells each way. */
#define LIGHT_GRID 20

typedef struct {
    DelcoreOp op; /* its pass shrinks */
    DelcorePass compare, draw;
    DelcoreVideoInfo info;
    guint minimum_area;
    DelcoreStore brightness, marks, models[2];
    guint latest;
} Motion;

#define PARAMS(pass, stage) (&((MotionParams *)(pass).params)->of.stage)

void delcore_motion_settings_init(DelcoreMotionSettings *settings)
{
    *settings = (DelcoreMotionSettings){
        .sensitivity = 0.5, .minimum_area = 256, .settle_frames = 20, .box_color = 0xFF00FF00};
}

/* By partitioning, since sorting would cost a fifth of the whole operation. */
static gint32 find_median(gint32 *values, gint count)
{
    const gint middle = count / 2;

    for (gint first = 0, last = count - 1; first < last;) {
        const gint32 pivot = values[middle];
        gint low = first, high = last;

        while (low <= high) {
            while (values[low] < pivot)
                low++;
            while (values[high] > pivot)
                high--;
            if (low <= high) {
                const gint32 displaced = values[low];

                values[low++] = values[high];
                values[high--] = displaced;
            }
        }
        first = high < middle ? low : first;
        last = low > middle ? high : last;
    }
    return values[middle];
}

/* What most of the picture does is the light's doing. */
static void judge_light(gpointer data, const DelcoreFrame *mapped)
{
    Motion *motion = data;
    const DelcorePlane *brightness = mapped[0].planes, *models = mapped[1].planes;
    const DelcoreRect cells = motion->compare.area;
    const gint32 columns = MIN(cells.width, LIGHT_GRID), rows = MIN(cells.height, LIGHT_GRID);
    gint32 xs[LIGHT_GRID], shifts[LIGHT_GRID * LIGHT_GRID] = {0};
    gint32 gains[LIGHT_GRID * LIGHT_GRID] = {0};

    for (gint32 column = 0; column < columns; column++)
        xs[column] = (2 * column + 1) * cells.width / (2 * columns);
    for (gint32 row = 0, i = 0; row < rows; row++) {
        const gsize y = (2 * row + 1) * cells.height / (2 * rows);
        const guint16 *seen_row = (const guint16 *)(brightness->data + y * brightness->stride);
        const guint16 *known_row =
            (const guint16 *)(models->data +
                              (MOTION_FIELDS * y + MOTION_BACKGROUND) * models->stride);

        for (gint32 column = 0; column < columns; column++, i++) {
            const gint32 seen = seen_row[xs[column]], known = known_row[xs[column]];

            shifts[i] = seen - known;
            gains[i] = min32((((seen + 1) << MOTION_GAIN_BITS) + known / 2) / (known + 1),
                             MOTION_MAX_GAIN);
        }
    }
    PARAMS(motion->compare, compare)->shift = find_median(shifts, columns * rows);
    PARAMS(motion->compare, compare)->gain = find_median(gains, columns * rows);
}

static void find_regions(gpointer data, const DelcoreFrame *marks)
{
    Motion *motion = data;
    MotionDraw *draw = PARAMS(motion->draw, draw);

    draw->n_boxes = (gint32)delcore_motion_find_regions(
        (Plane){marks->planes[0].data, marks->planes[0].stride},
        (DelcoreRect){0, 0, motion->info.width, motion->info.height}, motion->minimum_area,
        draw->boxes);
}

static void move_on(gpointer data, G_GNUC_UNUSED const DelcoreFrame *mapped)
{
    Motion *motion = data;

    motion->latest = !motion->latest;
    PARAMS(motion->compare, compare)->has_past = TRUE;
}

static gboolean declare(DelcoreOp *op, DelcoreGraph *graph, const DelcoreFrame *inputs,
                        const DelcoreFrame *const *outputs, G_GNUC_UNUSED GError **error)
{
    Motion *motion = (Motion *)op;
    const DelcoreSurface input = {.frame = inputs}, marks = {.store = &motion->marks};
    const DelcoreSurface brightness = {.store = &motion->brightness};
    const DelcoreSurface models = {.store = &motion->models[motion->latest]};
    const DelcoreSurface next_models = {.store = &motion->models[!motion->latest]};

    delcore_graph_add_pass(graph, &op->pass, DELCORE_SURFACES(input, brightness));
    if (PARAMS(motion->compare, compare)->has_past)
        delcore_graph_add_task(graph, judge_light, motion, DELCORE_SURFACES(brightness, models));
    delcore_graph_add_pass(graph, &motion->compare,
                           DELCORE_SURFACES(brightness, models, next_models, marks));
    delcore_graph_add_task(graph, find_regions, motion, &marks, 1);
    if (outputs[0])
        delcore_graph_add_pass(graph, &motion->draw,
                               DELCORE_SURFACES(input, {.frame = outputs[0]}));
    delcore_graph_add_task(graph, move_on, motion, NULL, 0);
    return TRUE;
}

static void reset(DelcoreOp *op)
{
    PARAMS(((Motion *)op)->compare, compare)->has_past = FALSE;
    PARAMS(((Motion *)op)->draw, draw)->n_boxes = 0;
}

static void finalize(DelcoreOp *op)
{
    Motion *motion = (Motion *)op;

    delcore_pass_clear(&motion->compare);
    delcore_pass_clear(&motion->draw);
    delcore_store_clear(&motion->brightness);
    delcore_store_clear(&motion->marks);
    delcore_store_clear(&motion->models[0]);
    delcore_store_clear(&motion->models[1]);
}

static const DelcoreOpClass motion_class = {
    .declare = declare, .reset = reset, .finalize = finalize, .can_skip_outputs = TRUE};

/* Of a port that has the same number of bytes and rows for each cell. */
static DelcoreRect window_of_cells(const DelcorePass *pass, guint port, DelcoreRect cells)
{
    const gint32 size = pass->layouts[port].planes[0].row_bytes / pass->area.width;
    const gint32 rows = pass->layouts[port].planes[0].rows / pass->area.height;

    return (DelcoreRect){cells.x * size, cells.y * rows, cells.width * size, cells.height * rows};
}

static void describe_shrink(const DelcorePass *pass, DelcoreTileNeeds *tile)
{
    const MotionShrink *params = PARAMS(*pass, shrink);

    tile->windows[0][0] = packing_window(
        &params->luma, motion_cells_to_pixels(tile->rect, params->width, params->height));
    tile->windows[1][0] = window_of_cells(pass, 1, tile->rect);
    tile->scratch_size = MOTION_CELL * MOTION_CELL * params->luma.step;
}

static void describe_compare(const DelcorePass *pass, DelcoreTileNeeds *tile)
{
    for (guint port = 0; port < pass->n_inputs + pass->n_outputs; port++)
        tile->windows[port][0] = window_of_cells(pass, port, tile->rect);
}

static void describe_draw(const DelcorePass *pass, DelcoreTileNeeds *tile)
{
    const MotionDraw *params = PARAMS(*pass, draw);

    for (guint port = 0; port < 2; port++)
        packings_cover(params->packings, params->n_packings, tile->rect, 0, pass->area,
                       tile->windows[port]);
}

static DelcorePass new_pass(MotionStage stage, guint n_ports, DelcoreRect area,
                            void (*describe_tile)(const DelcorePass *, DelcoreTileNeeds *))
{
    MotionParams *params = g_new0(MotionParams, 1);

    params->stage = stage;
    return (DelcorePass){.kernel = delcore_kernel_find("motion"),
                         .n_inputs = n_ports / 2,
                         .n_outputs = n_ports / 2,
                         .area = area,
                         .align_x = stage == MOTION_STAGE_DRAW ? 8 : 4,
                         .align_y = stage == MOTION_STAGE_DRAW ? 2 : 1,
                         .cpu_tile_height = stage == MOTION_STAGE_DRAW ? 0 : 8,
                         .describe_tile = describe_tile,
                         .params = params,
                         .params_size = sizeof *params};
}

static MotionShrink design_shrink(const DelcoreVideoInfo *info)
{
    static const guint8 luma_weights[N_COMPONENTS] = {4}, rgb_weights[N_COMPONENTS] = {1, 2, 1};
    const DelcoreFormatInfo *format = delcore_format_get_info(info->format);
    MotionShrink shrink = {info->width, info->height, .luma = format->packings[0]};

    /* Its luma alone is every second byte. */
    if (shrink.luma.kind == PACKING_422)
        shrink.luma.step = 2;
    for (gint k = 0; k < shrink.luma.step; k++)
        shrink.weights[k] =
            (format->family == DELCORE_FAMILY_RGB ? rgb_weights
                                                  : luma_weights)[shrink.luma.components[k]];
    return shrink;
}

static void design_passes(Motion *motion)
{
    const DelcoreVideoInfo *info = &motion->info;
    const DelcoreFormatInfo *format = delcore_format_get_info(info->format);
    const DelcoreRect cells = motion_count_cells(info->width, info->height);
    const DelcoreLayout models = {1, {{2 * cells.width, MOTION_FIELDS * cells.height}}};

    motion->compare = new_pass(MOTION_STAGE_COMPARE, 4, cells, describe_compare);
    motion->compare.layouts[0] = (DelcoreLayout){1, {{2 * cells.width, cells.height}}};
    motion->compare.layouts[1] = motion->compare.layouts[2] = models;
    motion->compare.layouts[3] = (DelcoreLayout){1, {{cells.width, cells.height}}};

    motion->op.pass = new_pass(MOTION_STAGE_SHRINK, 2, cells, describe_shrink);
    motion->op.pass.layouts[0] = delcore_video_info_get_layout(info);
    motion->op.pass.layouts[1] = motion->compare.layouts[0];
    *PARAMS(motion->op.pass, shrink) = design_shrink(info);

    motion->draw =
        new_pass(MOTION_STAGE_DRAW, 2, delcore_video_info_get_stored_area(info), describe_draw);
    motion->draw.layouts[0] = motion->draw.layouts[1] = motion->op.pass.layouts[0];

    MotionDraw *draw = PARAMS(motion->draw, draw);

    draw->n_packings = format->n_packings;
    memcpy(draw->packings, format->packings, sizeof draw->packings);
}

gboolean delcore_motion_configure(DelcoreOp *op, const DelcoreMotionSettings *settings,
                                  GError **error)
{
    g_return_val_if_fail(op->klass == &motion_class, FALSE);

    if (!(settings->sensitivity >= 0 && settings->sensitivity <= 1) ||
        settings->settle_frames < 1 || settings->settle_frames > G_MAXUINT16) {
        g_set_error(
            error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
            "the sensitivity must be from 0 to 1, and the frames to settle from 1 to 65535");
        return FALSE;
    }

    Motion *motion = (Motion *)op;
    MotionCompare *compare = PARAMS(motion->compare, compare);

    compare->threshold = (gint32)lround(50 * MOTION_LEVEL * pow(25, -settings->sensitivity));
    compare->settle_frames = (gint32)settings->settle_frames;
    motion->minimum_area = settings->minimum_area;
    /* Even, as chroma is, and thick enough to survive scaling to a preview. */
    PARAMS(motion->draw, draw)->thickness =
        settings->draw_boxes ? 2 * (1 + motion->info.height / 1080) : 0;
    delcore_colour_from_argb(&motion->info, settings->box_color,
                             PARAMS(motion->draw, draw)->colour);
    return TRUE;
}

DelcoreOp *delcore_op_new_motion(const DelcoreVideoInfo *info,
                                 const DelcoreMotionSettings *settings, GError **error)
{
    DelcoreMotionSettings defaults;

    if (!delcore_video_info_check_use(info, DELCORE_USE_BYTES, "input", error))
        return NULL;

    Motion *motion = g_new0(Motion, 1);
    g_autoptr(DelcoreOp) op = &motion->op;

    op->klass = &motion_class;
    op->n_inputs = 1;
    motion->info = *info;
    design_passes(motion);
    delcore_motion_settings_init(&defaults);
    if (!delcore_motion_configure(op, settings ? settings : &defaults, error))
        return NULL;
    return g_steal_pointer(&op);
}

const DelcoreRect *delcore_motion_get_regions(const DelcoreOp *op, guint *n_regions)
{
    *n_regions = 0;
    g_return_val_if_fail(op->klass == &motion_class, NULL);

    const MotionDraw *draw = PARAMS(((const Motion *)op)->draw, draw);

    *n_regions = draw->n_boxes;
    return draw->boxes;
}
