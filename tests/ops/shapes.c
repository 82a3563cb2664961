/* An overlay's polygons and outlines. */
#include "tests/ops/compose-reference.h"
#include "tests/ops/polygon-reference.h"
#include "tests/support/op.h"

#include <math.h>

#define MAX_SHAPES 64
#define MAX_CORNERS 64
#define WHITE 0xFFFFFF

typedef struct {
    DelcoreVideoInfo info;
    gint32 block_size;
    guint n_polygons, n_outlines;
    guint n_corners; /* of each polygon */
    DelcoreCorner corners[MAX_SHAPES][MAX_CORNERS];
    DelcoreOutline outlines[MAX_SHAPES];
} Scene;

static DelcorePolygon get_polygon(const Scene *scene, guint index)
{
    return (DelcorePolygon){scene->corners[index], scene->n_corners};
}

static void set_scene(DelcoreOp *op, const Scene *scene)
{
    DelcorePolygon polygons[MAX_SHAPES];

    for (guint i = 0; i < scene->n_polygons; i++)
        polygons[i] = get_polygon(scene, i);
    g_assert_true(delcore_overlay_set_polygons(op, polygons, scene->n_polygons, scene->block_size,
                                               WHITE, NULL));
    g_assert_true(delcore_overlay_set_outlines(op, scene->outlines, scene->n_outlines, NULL));
}

static DelcoreOp *make_op(gconstpointer scene)
{
    DelcoreOp *op = delcore_op_new_overlay(&((const Scene *)scene)->info, NULL);

    set_scene(op, scene);
    return op;
}

static void add_random_shapes(Scene *scene, GRand *rand)
{
    const gint32 width = scene->info.width, height = scene->info.height;

    scene->block_size = g_rand_boolean(rand) ? 2 * g_rand_int_range(rand, 1, 33) : 0;
    scene->n_polygons = g_rand_int_range(rand, 0, 4);
    scene->n_corners = g_rand_int_range(rand, 3, 8);
    scene->n_outlines = g_rand_int_range(rand, 0, 4);
    for (guint i = 0; i < scene->n_polygons; i++)
        reference_random_corners(rand, width, height, scene->corners[i], scene->n_corners);
    for (DelcoreOutline *outline = scene->outlines; outline < scene->outlines + scene->n_outlines;
         outline++) {
        outline->place.x = g_rand_int_range(rand, -9, width);
        outline->place.y = g_rand_int_range(rand, -9, height);
        outline->place.width = g_rand_int_range(rand, 0, width + 9);
        outline->place.height = g_rand_int_range(rand, 0, height + 9);
        outline->thickness = g_rand_int_range(rand, 1, 8);
        outline->color = g_rand_boolean(rand) ? WHITE : 0;
    }
}

static Scene *new_random_scene(GRand *rand, guint index)
{
    Scene *scene = g_new0(Scene, 1);

    scene->info = test_random_video_info(rand, 200);
    scene->info.format = index % TEST_N_FORMATS;
    scene->info.range = DELCORE_RANGE_DEFAULT;
    add_random_shapes(scene, rand);
    return scene;
}

static TestFrame *draw(DelcoreStream *stream, DelcoreOp *op, const Scene *scene)
{
    TestFrame *frame = test_frame_new(&scene->info, delcore_stream_get_device(stream), NULL);
    g_autoptr(GError) error = NULL;

    test_frame_fill_with_noise(frame, 1);
    delcore_stream_run(stream, op, &frame->frame, 1, &frame->frame, &error);
    g_assert_no_error(error);
    return frame;
}

/* The whole frame behind one mask. */
static TestFrame *new_hidden(const Scene *scene, gint32 block_size, guint32 color)
{
    static const gint colours[2][2][4] = {{{0, 0, 0, 255}, {255, 255, 255, 255}},
                                          {{16, 128, 128, 255}, {235, 128, 128, 255}}};
    const DelcoreMask all = {{0, 0, scene->info.width, scene->info.height},
                             .block_size = block_size};
    TestFrame *frame = test_frame_new_noise(scene->info);

    reference_mask(frame, &all,
                   colours[GST_VIDEO_FORMAT_INFO_IS_YUV(frame->format)][color == WHITE]);
    return frame;
}

static void copy_pixels(TestFrame *to, const TestFrame *from, DelcoreRect pixels)
{
    for (gint c = 0; c < test_frame_count_components(to); c++) {
        for (gint y = pixels.y; y < MIN(pixels.y + pixels.height, to->info.height); y++) {
            for (gint x = pixels.x; x < MIN(pixels.x + pixels.width, to->info.width); x++) {
                const gint u = x >> to->format->w_sub[c], v = y >> to->format->h_sub[c];

                test_frame_set(to, c, u, v, test_frame_get(from, c, u, v));
            }
        }
    }
}

/* How far the cell at @at is inside the visible run from @start, or -1 if it is outside. */
static gint find_depth(gint at, gint cell, gint start, gint size, gint limit)
{
    const gint first = MAX(start, 0), last = MIN(start + size, limit) - 1;

    if (last < first || at + cell <= first || at > last)
        return -1;
    return MIN(at / cell - first / cell, last / cell - at / cell) * cell;
}

static gboolean is_on_outline(const Scene *scene, const DelcoreOutline *outline, DelcoreRect cell)
{
    const DelcoreRect place = outline->place;
    const gint depth =
        MIN(find_depth(cell.x, cell.width, place.x, place.width, scene->info.width),
            find_depth(cell.y, cell.height, place.y, place.height, scene->info.height));

    return depth >= 0 && depth < outline->thickness;
}

static TestFrame *draw_reference(const Scene *scene)
{
    g_autoptr(TestFrame) hidden = new_hidden(scene, scene->block_size, WHITE);
    g_autoptr(TestFrame) white = new_hidden(scene, 0, WHITE);
    g_autoptr(TestFrame) black = new_hidden(scene, 0, 0);
    TestFrame *frame = test_frame_new_noise(scene->info);
    DelcoreRect cell = {0, 0, 1 << frame->format->w_sub[1], 1 << frame->format->h_sub[1]};

    for (; cell.y < scene->info.height; cell.y += cell.height) {
        for (cell.x = 0; cell.x < scene->info.width; cell.x += cell.width) {
            for (guint i = 0; i < scene->n_polygons; i++) {
                const DelcorePolygon polygon = get_polygon(scene, i);

                if (reference_polygon_touches(&polygon, scene->info.width, scene->info.height,
                                              cell))
                    copy_pixels(frame, hidden, cell);
            }
            for (guint i = 0; i < scene->n_outlines; i++)
                if (is_on_outline(scene, &scene->outlines[i], cell))
                    copy_pixels(frame, scene->outlines[i].color ? white : black, cell);
        }
    }
    return frame;
}

static void check_drawing(DelcoreStream *stream, DelcoreOp *op, const Scene *scene)
{
    g_autoptr(TestFrame) actual = draw(stream, op, scene);
    g_autoptr(TestFrame) expected = draw_reference(scene);

    /* RGB16 is averaged at 8 bits and then cut down. */
    g_assert_cmpint(test_frame_max_difference(expected, actual), <=,
                    scene->info.format == DELCORE_FORMAT_RGB16 && scene->block_size > 0);
}

/* One operation goes through other shapes and from one back end to the other. */
static void test_against_reference(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);
    g_autoptr(DelcoreStream) cpu = test_stream_new(DELCORE_BACKEND_CPU);
    g_autoptr(DelcoreStream) emulator = test_stream_new(DELCORE_BACKEND_EMULATOR);

    for (guint i = 0; i < 2 * TEST_N_FORMATS; i++) {
        g_autofree Scene *scene = new_random_scene(rand, i);
        g_autoptr(DelcoreOp) op = make_op(scene);

        check_drawing(cpu, op, scene);
        check_drawing(emulator, op, scene);
        add_random_shapes(scene, rand);
        set_scene(op, scene);
        check_drawing(i % 2 ? cpu : emulator, op, scene);
    }
}

static void test_invariant(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(2);

    for (guint i = 0; i < 2 * TEST_N_FORMATS; i++) {
        g_autofree Scene *scene = new_random_scene(rand, i);
        g_autofree char *description = g_strdup_printf("scene %u", i);
        const TestCase test = {description, 1,       {scene->info}, scene->info,
                               2,           make_op, .data = scene};

        test_check_invariant(&test, rand);
    }
}

/* Stars whose thin rays make the most spans. */
static Scene *new_stars(DelcoreVideoInfo info)
{
    Scene *scene = g_new0(Scene, 1);
    const gdouble across = REFERENCE_STEPS * info.width, down = REFERENCE_STEPS * info.height;

    scene->info = info;
    scene->n_polygons = MAX_SHAPES;
    scene->n_corners = MAX_CORNERS;
    for (guint i = 0; i < MAX_SHAPES; i++) {
        for (guint k = 0; k < MAX_CORNERS; k++) {
            const gdouble angle = 2 * G_PI * k / MAX_CORNERS, radius = k % 2 ? 0.5 : 0.05;
            const guint column = i % 8, row = i / 8;

            scene->corners[i][k] =
                (DelcoreCorner){round((column + 0.5 + radius * cos(angle)) / 8 * across) / across,
                                round((row + 0.5 + radius * sin(angle)) / 8 * down) / down};
        }
    }
    return scene;
}

static DelcoreStats count_work(const Scene *scene, TestFrame **result)
{
    g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_EMULATOR);
    g_autoptr(DelcoreOp) op = make_op(scene);
    g_autoptr(TestFrame) frame = draw(stream, op, scene);
    DelcoreStats stats;

    delcore_stream_get_stats(stream, &stats);
    g_assert_cmpuint(stats.copies + stats.fallbacks, ==, 0);
    if (result)
        *result = g_steal_pointer(&frame);
    return stats;
}

static void test_many_polygons(void)
{
    g_autoptr(DelcoreStream) cpu = test_stream_new(DELCORE_BACKEND_CPU);
    g_autofree Scene *small = new_stars(test_video(DELCORE_FORMAT_M420, 160, 120));
    g_autofree Scene *large = new_stars(test_video(DELCORE_FORMAT_BGRX, 1280, 720));
    g_autoptr(DelcoreOp) op = make_op(small);

    check_drawing(cpu, op, small);
    for (; large->block_size <= 2; large->block_size += 2) {
        g_autoptr(DelcoreOp) large_op = make_op(large);
        g_autoptr(TestFrame) expected = draw(cpu, large_op, large);
        g_autoptr(TestFrame) actual = NULL;

        g_assert_cmpuint(count_work(large, &actual).jobs, <, MAX_SHAPES / 4);
        g_assert_cmpmem(expected->bytes, expected->size, actual->bytes, actual->size);
    }
}

/* Each byte that is moved goes to the store and back, each time in and out. */
static void assert_moves_at_most(const Scene *scene, gdouble share)
{
    g_assert_cmpfloat((gdouble)count_work(scene, NULL).dma_bytes, <,
                      4 * share * 1920 * 1080 * 3 / 2);
}

static void test_cost_follows_area(void)
{
    static const DelcoreCorner corners[2][4] = {{{0, 0}, {0.1, 0}, {0.1, 0.1}, {0, 0.1}},
                                                {{0.9, 0}, {1, 0}, {1, 0.1}, {0.9, 0.1}}};
    static const DelcoreCorner diagonal[] = {{0, 0}, {0.02, 0}, {1, 1}, {0.98, 1}};
    g_autofree Scene *scene = g_new0(Scene, 1);

    scene->info = test_video(DELCORE_FORMAT_M420, 1920, 1080);
    scene->n_corners = 4;
    scene->n_polygons = 2;
    memcpy(scene->corners[0], corners[0], sizeof corners[0]);
    memcpy(scene->corners[1], corners[1], sizeof corners[1]);
    assert_moves_at_most(scene, 0.021);

    scene->n_polygons = 1;
    memcpy(scene->corners[0], diagonal, sizeof diagonal);
    assert_moves_at_most(scene, 0.05);
    scene->block_size = 16;
    assert_moves_at_most(scene, 0.07);

    scene->n_polygons = 0;
    scene->n_outlines = 1;
    scene->outlines[0] = (DelcoreOutline){{50, 50, 1800, 1000}, .thickness = 4};
    assert_moves_at_most(scene, 0.03);
    for (scene->n_outlines = 0; scene->n_outlines < 20; scene->n_outlines++)
        scene->outlines[scene->n_outlines] =
            (DelcoreOutline){{90 * (gint32)scene->n_outlines, 300, 70, 200}, .thickness = 4};
    g_assert_cmpuint(count_work(scene, NULL).jobs, ==, 4);
}

static void add_copied_bytes(const DelcoreEvent *event, gpointer sum)
{
    if (event->kind == DELCORE_EVENT_COPY)
        *(guint64 *)sum += event->bytes;
}

static void test_plain_memory_is_copied_only_where_covered(void)
{
    const DelcoreVideoInfo info = test_video(DELCORE_FORMAT_GRAY8, 640, 480);
    const DelcoreOutline corners[] = {{{0, 0, 16, 16}, .thickness = 8},
                                      {{624, 464, 16, 16}, .thickness = 8}};
    g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_EMULATOR);
    g_autoptr(DelcoreOp) op = delcore_op_new_overlay(&info, NULL);
    g_autoptr(TestFrame) frame = test_frame_new_noise(info);
    guint64 bytes = 0;

    delcore_stream_set_observer(stream, add_copied_bytes, &bytes);
    g_assert_true(delcore_overlay_set_outlines(op, corners, G_N_ELEMENTS(corners), NULL));
    g_assert_true(delcore_stream_run(stream, op, &frame->frame, 1, &frame->frame, NULL));
    /* To the device and back. */
    g_assert_cmpuint(bytes, ==, 2 * G_N_ELEMENTS(corners) * 16 * 16);
}

/* Returns the number of jobs. */
static guint64 draw_with(const char *emulator, const Scene *scene)
{
    const DelcoreStreamConfig config = {.backend = DELCORE_BACKEND_EMULATOR,
                                        .timeout_ms = TEST_TIMEOUT_MS};
    DelcoreStats stats;

    g_setenv("DELCORE_EMULATOR", emulator, TRUE);

    g_autoptr(DelcoreStream) stream = delcore_stream_new(&config, NULL);
    g_autoptr(DelcoreOp) op = make_op(scene);

    check_drawing(stream, op, scene);
    delcore_stream_get_stats(stream, &stats);
    g_assert_cmpuint(stats.fallbacks, ==, strstr(emulator, "fault") != NULL);
    return stats.jobs;
}

static void test_any_job_can_be_redone(void)
{
    static const DelcoreCorner triangle[] = {{0.125, 0}, {1, 0.5}, {0, 1}};
    g_autofree Scene *scene = g_new0(Scene, 1);

    scene->info = test_video(DELCORE_FORMAT_M420, 160, 128);
    scene->block_size = 8;
    scene->n_polygons = scene->n_outlines = 1;
    scene->n_corners = G_N_ELEMENTS(triangle);
    memcpy(scene->corners[0], triangle, sizeof triangle);
    scene->outlines[0] = (DelcoreOutline){{11, 13, 120, 90}, .thickness = 3};
    for (guint64 job = draw_with("strict", scene); job > 0; job--) {
        g_autofree char *options = g_strdup_printf("fault=error@%u", (guint)job);

        draw_with(options, scene);
    }
}

static void assert_refused(gboolean result, GError **error, const char *words)
{
    g_assert_false(result);
    test_assert_invalid(*error, words);
    g_clear_error(error);
}

static void test_bad_settings(void)
{
    const DelcoreVideoInfo info = test_video(DELCORE_FORMAT_NV12, 64, 48);
    const DelcoreCorner corners[3] = {0};
    const DelcorePolygon polygons[] = {{corners, 3}, {corners, 2}};
    const DelcoreOutline thin = {.thickness = 0}, inverted = {{0, 0, 4, -4}, .thickness = 1};
    g_autoptr(DelcoreOp) op = delcore_op_new_overlay(&info, NULL);
    GError *error = NULL;

    assert_refused(delcore_overlay_set_polygons(op, polygons, 2, 0, 0, &error), &error,
                   "polygon 1 has 2 corners");
    assert_refused(delcore_overlay_set_polygons(op, polygons, 1, 7, 0, &error), &error,
                   "block size of 7");
    assert_refused(delcore_overlay_set_outlines(op, &thin, 1, &error), &error,
                   "outline 0 is 0x0, and 0 thick");
    assert_refused(delcore_overlay_set_outlines(op, &inverted, 1, &error), &error, "is 4x-4");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    gst_init(NULL, NULL);
    g_test_add_func("/shapes/reference", test_against_reference);
    g_test_add_func("/shapes/invariant", test_invariant);
    g_test_add_func("/shapes/many-polygons", test_many_polygons);
    g_test_add_func("/shapes/cost", test_cost_follows_area);
    g_test_add_func("/shapes/copies", test_plain_memory_is_copied_only_where_covered);
    g_test_add_func("/shapes/redo", test_any_job_can_be_redone);
    g_test_add_func("/shapes/bad-settings", test_bad_settings);
    return g_test_run();
}
