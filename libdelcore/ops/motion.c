/* The motion kernel's passes, its background model, and what is judged between them. */
#include "libdelcore/ops/colour.h"
#include "libdelcore/ops/motion-regions.h"
#include "libdelcore/stream/graph.h"

#include <delcore/error.h>
#include <delcore/motion.h>
#include <math.h>
#include <string.h>

/* A sudden change of one cell in so many, all over the picture, may be a change of the scene. */
#define WIDE_CHANGE 16
/* For so many frames after one, the camera may still be finding its exposure. */
#define UNSETTLED_FRAMES 3

typedef struct {
    DelcoreOp op; /* its pass shrinks */
    DelcorePass compare, draw;
    DelcoreVideoInfo info;
    guint minimum_area;
    DelcoreStore brightness, marks, models[2];
    guint latest;

    MotionWatch *watch;
    MotionLight light;
    MotionSearch search;
    MotionBoxes *zone_boxes; /* for each of the watch's zones */
    gboolean is_new_scene;
    guint unsettled_frames;
} Motion;

#define PARAMS(pass, stage) (&((MotionParams *)(pass).params)->of.stage)

void delcore_motion_settings_init(DelcoreMotionSettings *settings)
{
    *settings = (DelcoreMotionSettings){
        .sensitivity = 0.5, .minimum_area = 256, .settle_frames = 20, .box_color = 0xFF00FF00};
}

/* The frames of the comparing pass. */
enum {
    BRIGHTNESS,
    PAST_MODELS,
    NEXT_MODELS,
    MARKS
};

static Plane plane_of(const DelcoreFrame *mapped)
{
    return (Plane){mapped->planes[0].data, mapped->planes[0].stride};
}

static MotionSight get_sight(const Motion *motion, const DelcoreFrame *mapped)
{
    return (MotionSight){motion->watch, plane_of(&mapped[BRIGHTNESS]),
                         plane_of(&mapped[PAST_MODELS]),
                         PARAMS(motion->compare, compare)->threshold, motion->light.shift};
}

static void follow_light(gpointer data, const DelcoreFrame *mapped)
{
    Motion *motion = data;
    const MotionSight sight = get_sight(motion, mapped);

    motion->light = delcore_motion_judge_light(&sight);
    PARAMS(motion->compare, compare)->shift = motion->light.shift;
    PARAMS(motion->compare, compare)->gain = motion->light.gain;
}

/* Takes what is seen for the background, but where a thing hides it. */
static void learn_light(const Motion *motion, const DelcoreFrame *mapped)
{
    const DelcoreRect cells = motion->watch->cells;

    for (gint32 y = 0; y < cells.height; y++) {
        const Plane models = plane_at(plane_of(&mapped[NEXT_MODELS]), 0, MOTION_FIELDS * y);
        const guint16 *seen = (const guint16 *)plane_row(plane_of(&mapped[BRIGHTNESS]), y);
        const guint8 *marks = plane_row(motion->search.marks, y);

        for (gint32 x = 0; x < cells.width; x++) {
            if (marks[x] != MOTION_MARK_MOVING) {
                motion_field(models, MOTION_BACKGROUND)[x] = seen[x];
                motion_field(models, MOTION_AGE)[x] = 0;
            }
        }
    }
}

/* As at the first frame, but that restless cells stay known as such. */
static void learn_scene(const Motion *motion, const DelcoreFrame *mapped)
{
    const DelcoreRect cells = motion->watch->cells;
    const gsize row_size = cells.width * sizeof(guint16);

    for (gint32 y = 0; y < cells.height; y++) {
        const Plane models = plane_at(plane_of(&mapped[NEXT_MODELS]), 0, MOTION_FIELDS * y);
        guint16 *deviations = motion_field(models, MOTION_DEVIATION);

        memcpy(motion_field(models, MOTION_BACKGROUND), plane_row(plane_of(&mapped[BRIGHTNESS]), y),
               row_size);
        memset(motion_field(models, MOTION_AGE), 0, row_size);
        memset(motion_field(models, MOTION_SUPPORT), 0, row_size);
        for (gint32 x = 0; x < cells.width; x++)
            deviations[x] = MAX(deviations[x], MOTION_FIRST_DEVIATION);
    }
}

/* Whether some surfaces have changed at once, all over the picture or along with the light. */
static gboolean is_relit(const Motion *motion, const MotionSight *sight, guint n_moving_before)
{
    const MotionSearch *search = &motion->search;
    const guint count = search->n_moving, n_live = motion->light.n_live;

    if (search->things.count == 0 || count < 2 * n_moving_before)
        return FALSE;
    return (motion->light.has_stepped ||
            (WIDE_CHANGE * (count - n_moving_before) >= n_live &&
             delcore_motion_is_widespread(motion->watch, search->moving, count, n_live))) &&
           delcore_motion_keeps_outlines(sight, search->moving, count);
}

static void forget_regions(Motion *motion)
{
    motion->search.n_moving = motion->search.things.count = 0;
    PARAMS(motion->draw, draw)->n_boxes = 0;
    for (guint i = 0; i < motion->watch->zones->len; i++)
        motion->zone_boxes[i].count = 0;
}

static void sort_into_zones(Motion *motion)
{
    const GArray *zones = motion->watch->zones;
    MotionDraw *draw = PARAMS(motion->draw, draw);
    MotionBoxes in_zones = {0};
    const MotionBoxes *all = zones->len > 0 ? &in_zones : &motion->search.things;

    for (guint i = 0; i < zones->len; i++) {
        MotionBoxes *boxes = &motion->zone_boxes[i];

        delcore_motion_find_in_zone(&motion->search, motion->watch,
                                    &g_array_index(zones, MotionZone, i), motion->minimum_area,
                                    boxes);
        for (guint k = 0; k < boxes->count; k++)
            delcore_motion_boxes_add(&in_zones, boxes->of[k]);
    }
    draw->n_boxes = (gint32)all->count;
    memcpy(draw->boxes, all->of, all->count * sizeof all->of[0]);
}

static void judge_marks(gpointer data, const DelcoreFrame *mapped)
{
    Motion *motion = data;
    const guint n_moving_before = motion->search.n_moving;
    const MotionSight sight = get_sight(motion, mapped);
    const gboolean is_settling = motion->unsettled_frames > 0 && motion->light.is_restless;

    motion->unsettled_frames -= motion->unsettled_frames > 0;
    motion->is_new_scene = motion->light.is_new_scene || is_settling;
    if (!motion->is_new_scene) {
        delcore_motion_find_things(&motion->search, &sight, plane_of(&mapped[MARKS]),
                                   motion->minimum_area);
        motion->is_new_scene = is_relit(motion, &sight, n_moving_before);
    }
    if (motion->is_new_scene) {
        learn_scene(motion, mapped);
        forget_regions(motion);
        if (motion->light.is_new_scene || !is_settling)
            motion->unsettled_frames = UNSETTLED_FRAMES;
        return;
    }
    if (motion->search.has_glow)
        learn_light(motion, mapped);
    sort_into_zones(motion);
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
    const gboolean has_past = PARAMS(motion->compare, compare)->has_past;

    delcore_graph_add_pass(graph, &op->pass, DELCORE_SURFACES(input, brightness));
    if (has_past)
        delcore_graph_add_task(graph, follow_light, motion, DELCORE_SURFACES(brightness, models));
    delcore_graph_add_pass(graph, &motion->compare,
                           DELCORE_SURFACES(brightness, models, next_models, marks));
    if (has_past)
        delcore_graph_add_task(graph, judge_marks, motion,
                               DELCORE_SURFACES(brightness, models, next_models, marks));
    if (outputs[0])
        delcore_graph_add_pass(graph, &motion->draw,
                               DELCORE_SURFACES(input, {.frame = outputs[0]}));
    delcore_graph_add_task(graph, move_on, motion, NULL, 0);
    return TRUE;
}

static void reset(DelcoreOp *op)
{
    Motion *motion = (Motion *)op;

    PARAMS(motion->compare, compare)->has_past = FALSE;
    motion->is_new_scene = FALSE;
    motion->unsettled_frames = 0;
    forget_regions(motion);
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
    delcore_motion_watch_free(motion->watch);
    delcore_motion_search_clear(&motion->search);
    g_free(motion->zone_boxes);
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

gboolean delcore_motion_set(DelcoreOp *op, const DelcoreMotionSettings *settings, GError **error)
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
    motion->watch =
        delcore_motion_watch_new((DelcoreRect){0, 0, info->width, info->height}, NULL, 0, NULL, 0);
    delcore_motion_search_init(&motion->search, motion->watch->cells);
    delcore_motion_settings_init(&defaults);
    if (!delcore_motion_set(op, settings ? settings : &defaults, error))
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

gboolean delcore_motion_set_zones(DelcoreOp *op, const DelcorePolygon *zones, guint n_zones,
                                  const DelcorePolygon *ignored, guint n_ignored, GError **error)
{
    g_return_val_if_fail(op->klass == &motion_class, FALSE);

    if (!delcore_polygons_check(zones, n_zones, error)) {
        g_prefix_error(error, "zones: ");
        return FALSE;
    }
    if (!delcore_polygons_check(ignored, n_ignored, error)) {
        g_prefix_error(error, "ignored: ");
        return FALSE;
    }

    Motion *motion = (Motion *)op;
    const DelcoreRect picture = motion->watch->picture;

    delcore_motion_watch_free(motion->watch);
    motion->watch = delcore_motion_watch_new(picture, zones, n_zones, ignored, n_ignored);
    g_free(motion->zone_boxes);
    motion->zone_boxes = g_new0(MotionBoxes, n_zones);
    return TRUE;
}

const DelcoreRect *delcore_motion_get_zone_regions(const DelcoreOp *op, guint zone,
                                                   guint *n_regions)
{
    *n_regions = 0;
    g_return_val_if_fail(op->klass == &motion_class, NULL);

    const Motion *motion = (const Motion *)op;

    g_return_val_if_fail(zone < MAX(motion->watch->zones->len, 1), NULL);
    if (motion->watch->zones->len == 0)
        return delcore_motion_get_regions(op, n_regions);
    *n_regions = motion->zone_boxes[zone].count;
    return motion->zone_boxes[zone].of;
}

gboolean delcore_motion_is_new_scene(const DelcoreOp *op)
{
    g_return_val_if_fail(op->klass == &motion_class, FALSE);

    return ((const Motion *)op)->is_new_scene;
}
