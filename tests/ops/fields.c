/* Interlaced frames through conversions and compositions. */
#include "tests/support/op.h"

#include <math.h>

typedef struct {
    DelcoreVideoInfo input, output;
    DelcoreConvertSettings settings;
} Conversion;

static DelcoreOp *make_conversion(gconstpointer data)
{
    const Conversion *conversion = data;
    DelcoreConvertExtras extras = DELCORE_CONVERT_EXTRAS_INIT;
    g_autoptr(GError) error = NULL;

    extras.interlaced = TRUE;

    DelcoreOp *op = delcore_op_new_convert_full(&conversion->input, &conversion->output,
                                                &conversion->settings, &extras, &error);

    g_assert_no_error(error);
    return op;
}

static Conversion plain_conversion(DelcoreVideoInfo input, DelcoreVideoInfo output)
{
    Conversion conversion = {.input = input, .output = output};

    delcore_convert_settings_init(&conversion.settings);
    return conversion;
}

static TestFrame *convert(const Conversion *conversion, const TestFrame *input)
{
    g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_CPU);
    g_autoptr(DelcoreOp) op = make_conversion(conversion);

    return test_run_op(stream, op, input, &conversion->output);
}

static DelcoreVideoInfo random_picture(GRand *rand)
{
    DelcoreVideoInfo info = test_random_video_info(rand, 70);

    do
        info.format = g_rand_int_range(rand, 0, TEST_N_ALL_FORMATS);
    while (!test_format_is_known(info.format));
    if (g_rand_int_range(rand, 0, 6) == 0)
        info.format = DELCORE_FORMAT_M420;
    return info;
}

static Conversion random_conversion(GRand *rand)
{
    static const DelcoreDirection upright[] = {DELCORE_DIRECTION_IDENTITY, DELCORE_DIRECTION_180,
                                               DELCORE_DIRECTION_IDENTITY,
                                               DELCORE_DIRECTION_VERTICAL};
    const DelcoreVideoInfo input = random_picture(rand);
    Conversion made = plain_conversion(input, random_picture(rand));
    DelcoreConvertSettings *settings = &made.settings;

    settings->direction = upright[g_rand_int_range(rand, 0, G_N_ELEMENTS(upright))];
    settings->method = g_rand_int_range(rand, 0, DELCORE_METHOD_MITCHELL + 1);
    settings->chroma_resampler = g_rand_int_range(rand, 0, 4) > 0;
    if (g_rand_boolean(rand)) {
        settings->top = g_rand_int_range(rand, 0, (input.height + 1) / 2);
        settings->bottom = g_rand_int_range(rand, 0, (input.height + 1) / 2);
    }
    if (g_rand_boolean(rand)) {
        made.output.width = input.width;
        made.output.height = input.height - settings->top - settings->bottom;
    }
    return made;
}

/* Gives every component a value of its own in each field. */
static void paint_fields(TestFrame *frame, const guint32 seeds[2])
{
    for (gint c = 0; c < test_frame_count_components(frame); c++)
        for (gint y = 0; y < test_frame_get_height(frame, c); y++)
            for (gint x = 0; x < test_frame_get_width(frame, c); x++)
                test_frame_set(
                    frame, c, x, y,
                    (gint)((seeds[y % 2] >> 8 * c & 255) << frame->format->depth[c] >> 8));
}

/* @rows of @actual, in pixels, are those of flat pictures in @flat, turn and turn about. */
static void assert_fields(const TestFrame *actual, TestFrame *const flat[2], DelcoreRect area,
                          guint round)
{
    for (gint c = 0; c < test_frame_count_components(actual); c++) {
        const gint x_shift = (gint)actual->format->w_sub[c],
                   y_shift = (gint)actual->format->h_sub[c];

        for (gint y = area.y >> y_shift; y < (area.y + area.height) >> y_shift; y++)
            for (gint x = area.x >> x_shift; x < (area.x + area.width) >> x_shift; x++)
                if (ABS(test_frame_get(actual, c, x, y) - test_frame_get(flat[y % 2], c, 0, 0)) > 1)
                    g_error("round %u: component %d at %d,%d is %d, not %d", round, c, x, y,
                            test_frame_get(actual, c, x, y), test_frame_get(flat[y % 2], c, 0, 0));
    }
}

/* What a progressive conversion makes of a picture that has one colour. */
static TestFrame *convert_colour(DelcoreVideoInfo input, DelcoreVideoInfo output, guint32 seed)
{
    input.width = input.height = output.width = output.height = 2;

    g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_CPU);
    g_autoptr(DelcoreOp) op = delcore_op_new_convert(&input, &output, NULL, NULL);
    g_autoptr(TestFrame) frame = test_frame_new(&input, NULL, NULL);

    paint_fields(frame, (guint32[]){seed, seed});
    return test_run_op(stream, op, frame, &output);
}

static void test_fields_never_blend(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);

    for (guint round = 0; round < 600; round++) {
        const Conversion conversion = random_conversion(rand);
        const DelcoreConvertSettings *settings = &conversion.settings;
        const gint32 rows = conversion.input.height - settings->top - settings->bottom;
        const guint32 seeds[] = {g_rand_int(rand), g_rand_int(rand)};
        /* Without scaling, the output's first row is one of the input's. */
        const gint first = rows != conversion.output.height ? 0
                           : settings->direction == DELCORE_DIRECTION_IDENTITY
                               ? settings->top % 2
                               : (settings->top + rows - 1) % 2;

        if (rows < 2 || conversion.output.height < 2 || conversion.input.height <= 2)
            continue;

        g_autoptr(TestFrame) input = test_frame_new(&conversion.input, NULL, NULL);

        paint_fields(input, seeds);

        g_autoptr(TestFrame) output = convert(&conversion, input);
        g_autoptr(TestFrame) top =
            convert_colour(conversion.input, conversion.output, seeds[first]);
        g_autoptr(TestFrame) bottom =
            convert_colour(conversion.input, conversion.output, seeds[!first]);

        assert_fields(output, (TestFrame *[]){top, bottom},
                      (DelcoreRect){0, 0, conversion.output.width, conversion.output.height},
                      round);
    }
}

/* A still slope stays one slope only if each field's samples are taken at their true heights. */
static void test_fields_line_up(void)
{
    static const struct {
        DelcoreFormat from, to;
        gint32 height;
        DelcoreDirection direction;
    } cases[] = {
        {DELCORE_FORMAT_I420, DELCORE_FORMAT_Y444, 32, DELCORE_DIRECTION_IDENTITY},
        {DELCORE_FORMAT_M420, DELCORE_FORMAT_YUY2, 32, DELCORE_DIRECTION_VERTICAL},
        {DELCORE_FORMAT_NV12, DELCORE_FORMAT_I420, 64, DELCORE_DIRECTION_IDENTITY},
        {DELCORE_FORMAT_NV12, DELCORE_FORMAT_M420, 22, DELCORE_DIRECTION_180},
        {DELCORE_FORMAT_UYVY, DELCORE_FORMAT_NV12, 50, DELCORE_DIRECTION_IDENTITY},
        {DELCORE_FORMAT_I420, DELCORE_FORMAT_I422_10LE, 77, DELCORE_DIRECTION_IDENTITY},
    };
    const gint32 height = 32, slope = 7;

    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        Conversion conversion = plain_conversion(test_video(cases[i].from, 8, height),
                                                 test_video(cases[i].to, 8, cases[i].height));
        g_autoptr(TestFrame) input = test_frame_new(&conversion.input, NULL, NULL);

        conversion.settings.direction = cases[i].direction;
        for (gint c = 0; c < 3; c++)
            for (gint y = 0; y < test_frame_get_height(input, c); y++)
                for (gint x = 0; x < test_frame_get_width(input, c); x++)
                    test_frame_set(
                        input, c, x, y,
                        (gint)lround(slope * ldexp(y + 0.5, (gint)input->format->h_sub[c])));

        g_autoptr(TestFrame) output = convert(&conversion, input);

        for (gint c = 0; c < 3; c++) {
            for (gint y = 0; y < test_frame_get_height(output, c); y++) {
                const gdouble down =
                    ldexp(y + 0.5, (gint)output->format->h_sub[c]) * height / cases[i].height;
                const gdouble source =
                    cases[i].direction == DELCORE_DIRECTION_IDENTITY ? down : height - down;

                if (source > 4 && source < height - 4)
                    g_assert_cmpfloat_with_epsilon(
                        ldexp(test_frame_get(output, c, 1, y), 8 - (gint)output->format->depth[c]),
                        slope * source, 1.1);
            }
        }
    }
}

static void test_conversions_keep_the_invariant(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(2);

    for (guint round = 0; round < 150; round++) {
        Conversion conversion = random_conversion(rand);
        g_autofree char *description = g_strdup_printf("round %u", round);

        /* So that no random stride is too short for the tail of a row. */
        conversion.output.width = GST_ROUND_UP_8(conversion.output.width);
        if (g_rand_boolean(rand))
            conversion.input.width = conversion.output.width;
        if (round % 4 == 0)
            conversion.settings.picture =
                (DelcoreRect){0, g_rand_int_range(rand, -3, 6), conversion.output.width,
                              conversion.output.height};
        test_check_invariant(&(TestCase){description,
                                         1,
                                         {conversion.input},
                                         conversion.output,
                                         1,
                                         make_conversion,
                                         &conversion,
                                         FALSE},
                             rand);
    }
}

static TestFrame *convert_at_level(const Conversion *conversion, const TestFrame *input,
                                   const char *simd)
{
    g_autoptr(DelcoreStream) stream =
        test_stream_open((DelcoreStreamConfig){.backend = DELCORE_BACKEND_CPU, .threads = 1}, simd);
    g_autoptr(DelcoreOp) op = make_conversion(conversion);

    return test_run_op(stream, op, input, &conversion->output);
}

/* Fused loops need a wide picture that is not scaled, and each serves few pairs of formats, so
 * random conversions seldom reach them. */
static void test_fused_loops_suit_fields(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(5);

    for (guint i = 0; i < 2 * TEST_N_ALL_FORMATS * TEST_N_ALL_FORMATS; i++) {
        const DelcoreFormat from = i / 2 / TEST_N_ALL_FORMATS, to = i / 2 % TEST_N_ALL_FORMATS;

        if (!test_format_is_known(from) || !test_format_is_known(to))
            continue;

        Conversion made = plain_conversion(test_video(from, 48, 16), test_video(to, 48, 16));

        if (i % 2) {
            made.input.cosited_x = g_rand_boolean(rand);
            made.input.cosited_y = g_rand_boolean(rand);
            made.output.cosited_x = g_rand_boolean(rand);
            made.output.cosited_y = g_rand_boolean(rand);
            made.settings.chroma_resampler = g_rand_int_range(rand, 0, 3) > 0;
            made.settings.top = g_rand_int_range(rand, 0, 5);
            made.settings.bottom = g_rand_int_range(rand, 0, 3);
            made.output.height -= made.settings.top + made.settings.bottom;
        }

        g_autoptr(TestFrame) input = test_frame_new_noise(made.input);
        g_autoptr(TestFrame) expected = convert_at_level(&made, input, "none");
        g_autoptr(TestFrame) actual = convert_at_level(&made, input, "native");
        g_autofree char *name = g_strdup_printf(
            "case %u, %s to %s", i, delcore_format_get_name(from), delcore_format_get_name(to));

        test_frame_assert_identical(expected, actual, name);
    }
}

static void test_a_stride_without_room_is_refused(void)
{
    const Conversion conversion = plain_conversion(test_video(DELCORE_FORMAT_GRAY8, 6, 8),
                                                   test_video(DELCORE_FORMAT_GRAY8, 6, 4));
    g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_CPU);
    g_autoptr(DelcoreOp) op = make_conversion(&conversion);
    g_autoptr(TestFrame) input = test_frame_new_noise(conversion.input);
    g_autoptr(TestFrame) output = test_frame_new(&conversion.output, NULL, NULL);
    g_autoptr(GError) error = NULL;

    output->frame.planes[0].stride = 6;
    delcore_stream_run(stream, op, &input->frame, 1, &output->frame, &error);
    test_assert_invalid(error, "interlaced rows take 8 bytes");
}

typedef struct {
    DelcoreVideoInfo canvas;
    DelcoreLayer layers[3];
    guint n_layers;
} Wall;

static DelcoreOp *make_wall(gconstpointer data)
{
    const Wall *wall = data;
    DelcoreOp *op = delcore_op_new_compose(&wall->canvas, NULL);

    g_assert_true(
        delcore_compose_set(op, DELCORE_BACKGROUND_BLACK, wall->layers, wall->n_layers, NULL));
    return op;
}

static Wall random_wall(GRand *rand, guint n_layers)
{
    Wall wall = {test_random_video_info(rand, 70), .n_layers = n_layers};

    for (DelcoreLayer *layer = wall.layers; layer < wall.layers + n_layers; layer++) {
        DelcoreVideoInfo picture = random_picture(rand);

        picture.height = MAX(picture.height, 4);
        delcore_layer_init(layer, &picture);
        layer->interlaced = TRUE;
        layer->place.x = 2 * g_rand_int_range(rand, -3, 6);
        layer->place.y = g_rand_int_range(rand, -5, 12);
        if (g_rand_boolean(rand))
            layer->place.height = g_rand_int_range(rand, 2, 80);
    }
    return wall;
}

static void test_a_layer_keeps_its_fields(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(3);
    g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_CPU);

    for (guint round = 0; round < 400; round++) {
        Wall wall = random_wall(rand, 1);
        DelcoreLayer *layer = wall.layers;
        const guint32 seeds[] = {g_rand_int(rand), g_rand_int(rand)};
        g_autoptr(TestFrame) input = test_frame_new(&layer->info, NULL, NULL);

        wall.canvas.height = MAX(wall.canvas.height, 2);
        layer->blending = DELCORE_OPERATOR_SOURCE;
        paint_fields(input, seeds);

        g_autoptr(DelcoreOp) op = make_wall(&wall);
        g_autoptr(TestFrame) output = test_run_op(stream, op, input, &wall.canvas);
        g_autoptr(TestFrame) top = convert_colour(layer->info, wall.canvas, seeds[0]);
        g_autoptr(TestFrame) bottom = convert_colour(layer->info, wall.canvas, seeds[1]);
        const DelcoreRect place = layer->place;
        const gint32 y = GST_ROUND_UP_N(place.y, 2 << output->format->h_sub[1]);
        const gint32 left = MAX(place.x, 0), right = MIN(place.x + place.width, wall.canvas.width);
        const gint32 end = MIN(y + place.height, wall.canvas.height);

        assert_fields(output, (TestFrame *[]){top, bottom},
                      (DelcoreRect){left, MAX(y, 0), right - left, end - MAX(y, 0)}, round);
    }
}

static void test_compositions_keep_the_invariant(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(4);

    for (guint round = 0; round < 60; round++) {
        Wall wall = random_wall(rand, 3);
        g_autofree char *description = g_strdup_printf("round %u", round);
        TestCase test = {description, 3, .output = wall.canvas, .make_op = make_wall,
                         .data = &wall};

        for (guint i = 0; i < 3; i++) {
            test.inputs[i] = wall.layers[i].info;
            wall.layers[i].alpha = g_rand_boolean(rand) ? 1 : 0.6;
            wall.layers[i].interlaced = g_rand_int_range(rand, 0, 4) > 0;
        }
        test_check_invariant(&test, rand);
    }
}

static void test_an_overlay_refuses_an_interlaced_layer(void)
{
    const DelcoreVideoInfo info = test_video(DELCORE_FORMAT_NV12, 16, 16);
    g_autoptr(DelcoreOp) op = delcore_op_new_overlay(&info, NULL);
    g_autoptr(GError) error = NULL;
    DelcoreLayer layer;

    delcore_layer_init(&layer, &info);
    layer.interlaced = TRUE;
    delcore_overlay_set(op, NULL, 0, &layer, 1, &error);
    test_assert_invalid(error, "interlaced");
}

int main(int argc, char **argv)
{
    gst_init(NULL, NULL);
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/fields/never-blend", test_fields_never_blend);
    g_test_add_func("/fields/line-up", test_fields_line_up);
    g_test_add_func("/fields/invariant", test_conversions_keep_the_invariant);
    g_test_add_func("/fields/fused-loops", test_fused_loops_suit_fields);
    g_test_add_func("/fields/short-stride", test_a_stride_without_room_is_refused);
    g_test_add_func("/fields/layer", test_a_layer_keeps_its_fields);
    g_test_add_func("/fields/composition-invariant", test_compositions_keep_the_invariant);
    g_test_add_func("/fields/overlay-layer", test_an_overlay_refuses_an_interlaced_layer);
    return g_test_run();
}
