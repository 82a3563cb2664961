/* Every way of running a conversion gives the same bytes. */
#include "tests/ops/conversion.h"

static Conversion random_conversion(GRand *rand)
{
    const DelcoreVideoInfo input = test_random_video_info(rand, 200);
    Conversion conversion = conversion_of(input, test_random_video_info(rand, 200));
    DelcoreConvertSettings *settings = &conversion.settings;
    DelcoreVideoInfo *output = &conversion.output;

    if (g_rand_boolean(rand)) {
        settings->left = g_rand_int_range(rand, 0, input.width / 2 + 1);
        settings->right = g_rand_int_range(rand, 0, (input.width + 1) / 2);
        settings->top = g_rand_int_range(rand, 0, input.height / 2 + 1);
        settings->bottom = g_rand_int_range(rand, 0, (input.height + 1) / 2);
    }
    settings->direction = g_rand_boolean(rand) ? 0 : g_rand_int_range(rand, 0, 8);
    settings->method = methods[g_rand_int_range(rand, 0, G_N_ELEMENTS(methods))];
    settings->chroma_resampler = g_rand_int_range(rand, 0, 2);
    if (g_rand_int_range(rand, 0, 4) == 0)
        settings->balance = random_balance(rand);

    const gboolean transposed = delcore_direction_is_transposed(settings->direction);

    if (g_rand_boolean(rand))
        *(transposed ? &output->height : &output->width) =
            input.width - settings->left - settings->right;
    if (g_rand_boolean(rand))
        *(transposed ? &output->width : &output->height) =
            input.height - settings->top - settings->bottom;
    if (g_rand_int_range(rand, 0, 4) == 0) {
        settings->picture = (DelcoreRect){0, 0, output->width, output->height};
        settings->picture.x = g_rand_int_range(rand, -20, 20);
        settings->picture.y = g_rand_int_range(rand, -20, 20);
        settings->border_color = g_rand_int(rand);
    }
    return conversion;
}

static void check_invariant(const Conversion *conversion, const char *name, GRand *rand)
{
    const DelcoreVideoInfo *in = &conversion->input, *out = &conversion->output;
    g_autofree char *description = g_strdup_printf(
        "%s: %s %dx%d to %s %dx%d", name, delcore_format_get_name(in->format), in->width,
        in->height, delcore_format_get_name(out->format), out->width, out->height);

    test_check_invariant(
        &(TestCase){description,
                    1,
                    {*in},
                    *out,
                    1,
                    make_op,
                    conversion,
                    .may_not_fit = MAX(in->width, in->height) > 12 * MIN(out->width, out->height)},
        rand);
}

static void test_the_bytes_depend_only_on_the_parameters(void)
{
    for (guint32 i = 0; i < (g_test_thorough() ? 20000 : 250); i++) {
        g_autoptr(GRand) rand = g_rand_new_with_seed(i);
        g_autofree char *name = g_strdup_printf("case %u", i);
        const Conversion conversion = random_conversion(rand);

        check_invariant(&conversion, name, rand);
    }
}

static void test_every_format_and_levels_keep_the_invariant(void)
{
    for (guint32 i = 0; i < (g_test_thorough() ? 20000 : 250); i++) {
        g_autoptr(GRand) rand = g_rand_new_with_seed(i);
        g_autofree char *name = g_strdup_printf("any format %u", i);
        Conversion conversion = random_conversion(rand);

        conversion.input.format = random_format(rand, i % 3 == 1 ? 0 : TEST_N_FORMATS);
        conversion.output.format = random_format(rand, i % 3 == 2 ? TEST_N_FORMATS : 0);
        conversion.extras.alpha = (guint8)g_rand_int(rand);
        if (i % 5 == 0) {
            const gint32 end = 1 << MAX(delcore_format_get_depth(conversion.input.format), 8);

            conversion.extras.white = g_rand_int_range(rand, 1, end);
            conversion.extras.black = g_rand_int_range(rand, 0, (gint32)conversion.extras.white);
        }
        check_invariant(&conversion, name, rand);
    }
}

/* These have loops of their own, which few conversions drawn at random would reach. */
static void test_the_common_pairs_keep_the_invariant(void)
{
    static const DelcoreFormat yuv[] = {
        DELCORE_FORMAT_I420, DELCORE_FORMAT_YV12, DELCORE_FORMAT_NV12, DELCORE_FORMAT_NV21,
        DELCORE_FORMAT_NV16, DELCORE_FORMAT_Y42B, DELCORE_FORMAT_M420};
    static const DelcoreFormat packed[] = {
        DELCORE_FORMAT_BGRX, DELCORE_FORMAT_RGBA, DELCORE_FORMAT_XRGB, DELCORE_FORMAT_ABGR,
        DELCORE_FORMAT_YUY2, DELCORE_FORMAT_UYVY, DELCORE_FORMAT_YVYU, DELCORE_FORMAT_AYUV};

    for (guint32 i = 0; i < (g_test_thorough() ? 20000 : 7 * 8 * 6); i++) {
        g_autoptr(GRand) rand = g_rand_new_with_seed(i);
        g_autofree char *name = g_strdup_printf("pair %u", i);
        Conversion conversion = random_conversion(rand);
        DelcoreConvertSettings *settings = &conversion.settings;
        const gint32 odd = i % 5 == 0;

        *(i / 56 % 2 ? &conversion.input.format : &conversion.output.format) = yuv[i % 7];
        *(i / 56 % 2 ? &conversion.output.format : &conversion.input.format) = packed[i % 8];
        conversion.output.width = 2 * g_rand_int_range(rand, 16, 90);
        conversion.output.height = g_rand_int_range(rand, 1, 40);
        conversion.output.cosited_x = conversion.input.cosited_x;
        if (i % 3 > 0) {
            conversion.output.matrix = conversion.input.matrix;
            conversion.output.range = conversion.input.range;
        }
        *settings =
            (DelcoreConvertSettings){settings->left / 2 * 2 + odd,
                                     settings->right,
                                     settings->top,
                                     settings->bottom,
                                     .chroma_resampler = settings->chroma_resampler,
                                     .picture = settings->picture,
                                     .balance = {.contrast = 1, .saturation = 1, .gamma = 1}};
        settings->picture.width = settings->picture.width ? conversion.output.width : 0;
        settings->picture.height = conversion.output.height;
        conversion.input.width = conversion.output.width + settings->left + settings->right;
        conversion.input.height = conversion.output.height + settings->top + settings->bottom;
        check_invariant(&conversion, name, rand);
    }
}

/* These two have loops too. The last is wider than a piece of the one for A420. */
static void test_a420_and_nv24_keep_the_invariant(void)
{
    for (guint32 i = 0; i <= 60; i++) {
        g_autoptr(GRand) rand = g_rand_new_with_seed(i);
        g_autofree char *name = g_strdup_printf("A420 or NV24 %u", i);
        Conversion conversion =
            conversion_of(test_random_video_info(rand, 20), test_random_video_info(rand, 20));
        DelcoreVideoInfo *input = &conversion.input, *output = &conversion.output;

        *(i % 3 == 2 ? &output->format : &input->format) =
            i % 3 ? DELCORE_FORMAT_NV24 : DELCORE_FORMAT_A420;
        if (i % 3 == 0)
            output->format = DELCORE_FORMAT_RGBA + i / 3 % 4;
        conversion.settings.left = 2 * g_rand_int_range(rand, 0, 3);
        conversion.settings.top = g_rand_int_range(rand, 0, 3);
        conversion.settings.chroma_resampler =
            i % 5 < 4 ? DELCORE_CHROMA_LINEAR : DELCORE_CHROMA_NEAREST;
        output->width = i == 60 ? 2100 : 2 * g_rand_int_range(rand, 16, 90);
        output->matrix = input->matrix;
        output->range = input->range;
        input->width = output->width + conversion.settings.left;
        input->height = output->height + conversion.settings.top;
        check_invariant(&conversion, name, rand);
    }
}

static void test_scaled_rgb_keeps_the_invariant(void)
{
    for (guint32 i = 0; i < (g_test_thorough() ? 20000 : 100); i++) {
        g_autoptr(GRand) rand = g_rand_new_with_seed(i);
        g_autofree char *name = g_strdup_printf("scaled RGB %u", i);
        Conversion conversion = random_conversion(rand);

        conversion.input.format = g_rand_int_range(rand, 0, DELCORE_FORMAT_AYUV);
        conversion.output.format = DELCORE_FORMAT_RGBX + g_rand_int_range(rand, 0, 8);
        conversion.output.width = 2 * g_rand_int_range(rand, 16, 90);
        check_invariant(&conversion, name, rand);
    }
}

static void test_every_pair_keeps_the_invariant_at_one_size(void)
{
    const guint32 n_formats = TEST_N_ALL_FORMATS, n_pairs = n_formats * n_formats;

    for (guint32 i = 0; i < (g_test_thorough() ? 40 : 1) * n_pairs; i++) {
        g_autoptr(GRand) rand = g_rand_new_with_seed(i);
        g_autofree char *name = g_strdup_printf("unscaled %u", i);
        const Conversion drawn = random_conversion(rand);
        Conversion conversion = conversion_of(drawn.input, drawn.output);
        DelcoreConvertSettings *settings = &conversion.settings;

        conversion.input.format = i % n_formats;
        conversion.output.format = i / n_formats % n_formats;
        /* Of the unusual formats' many pairs, a quick run takes a sample. */
        if (MAX(conversion.input.format, conversion.output.format) >= TEST_N_FORMATS &&
            i % 7 != 0 && !g_test_thorough())
            continue;
        if (!test_format_is_known(conversion.input.format) ||
            !test_format_is_known(conversion.output.format))
            continue;
        if (g_rand_int_range(rand, 0, 5) > 0) {
            conversion.output.matrix = conversion.input.matrix;
            conversion.output.range = conversion.input.range;
        }
        settings->chroma_resampler = g_rand_int_range(rand, 0, 4) > 0;
        settings->left = g_rand_boolean(rand) ? 0 : g_rand_int_range(rand, 0, 7);
        settings->right = g_rand_int_range(rand, 0, 3);
        settings->top = g_rand_int_range(rand, 0, 3);
        conversion.output.width = 2 * g_rand_int_range(rand, 16, 70);
        conversion.output.height = g_rand_int_range(rand, 1, 9);
        conversion.input.width = conversion.output.width + settings->left + settings->right;
        conversion.input.height = conversion.output.height + settings->top;
        check_invariant(&conversion, name, rand);
    }
}

static void test_reordering_keeps_the_invariant(void)
{
    for (guint32 i = 0; i < (g_test_thorough() ? 20000 : 150); i++) {
        g_autoptr(GRand) rand = g_rand_new_with_seed(i);
        g_autofree char *name = g_strdup_printf("reordering %u", i);
        Conversion conversion = random_conversion(rand);
        const DelcoreFormat first = i % 2 ? DELCORE_FORMAT_RGBX : DELCORE_FORMAT_YUY2;
        const DelcoreVideoInfo output = conversion.output;

        conversion.input.format = first + g_rand_int_range(rand, 0, i % 2 ? 8 : 4);
        conversion.output = conversion.input;
        conversion.output.format = first + g_rand_int_range(rand, 0, i % 2 ? 8 : 4);
        conversion.output.width = output.width;
        conversion.output.height = output.height;
        conversion.settings.method = DELCORE_METHOD_NEAREST;
        check_invariant(&conversion, name, rand);
    }
}

/* The last few are wider than a piece of the loop. */
static void test_picking_words_keeps_the_invariant(void)
{
    static const DelcoreFormat formats[] = {DELCORE_FORMAT_RGB16, DELCORE_FORMAT_GRAY16_LE,
                                            DELCORE_FORMAT_GRAY16_BE, DELCORE_FORMAT_Y444_10LE};

    for (guint32 i = 0; i < (g_test_thorough() ? 20000 : 160); i++) {
        g_autoptr(GRand) rand = g_rand_new_with_seed(i);
        g_autofree char *name = g_strdup_printf("words %u", i);
        Conversion conversion = random_conversion(rand);

        conversion.input.format = conversion.output.format = formats[i % 4];
        if (i % 5 > 0) {
            conversion.output.matrix = conversion.input.matrix;
            conversion.output.range = conversion.input.range;
        }
        if (i % 160 >= 148) {
            conversion.output = conversion.input;
            conversion.output.width = g_rand_int_range(rand, 2049, 2090);
            conversion.input.width = g_rand_int_range(rand, 900, 4300);
            conversion.input.height = conversion.output.height = 3;
            conversion = conversion_of(conversion.input, conversion.output);
            conversion.settings.direction =
                i % 3 ? DELCORE_DIRECTION_IDENTITY : DELCORE_DIRECTION_180;
        }
        conversion.settings.method = DELCORE_METHOD_NEAREST;
        check_invariant(&conversion, name, rand);
    }
}

/* Large frames are written past the cache, in rows of whole lines and in ragged ones. */
static void test_large_frames_keep_the_invariant(void)
{
    static const DelcoreFormat pairs[][2] = {
        {DELCORE_FORMAT_NV12, DELCORE_FORMAT_BGRX}, {DELCORE_FORMAT_BGRX, DELCORE_FORMAT_NV12},
        {DELCORE_FORMAT_YUY2, DELCORE_FORMAT_NV12}, {DELCORE_FORMAT_UYVY, DELCORE_FORMAT_AYUV},
        {DELCORE_FORMAT_AYUV, DELCORE_FORMAT_Y444}, {DELCORE_FORMAT_I420, DELCORE_FORMAT_YUY2},
        {DELCORE_FORMAT_RGBA, DELCORE_FORMAT_XBGR}, {DELCORE_FORMAT_Y42B, DELCORE_FORMAT_I420}};

    for (gsize i = 0; i < 2 * G_N_ELEMENTS(pairs); i++) {
        const gint32 width = i % 2 ? 2054 : 1920, height = i % 2 ? 1200 : 800;
        g_autoptr(DelcoreStream) stream = test_stream_new(DELCORE_BACKEND_CPU);
        const Conversion conversion = conversion_of(test_video(pairs[i / 2][0], width, height),
                                                    test_video(pairs[i / 2][1], width, height));
        g_autoptr(TestFrame) input = noise(&conversion.input);
        g_autoptr(TestFrame) tuned = convert(stream, &conversion, input);
        g_autoptr(DelcoreStream) staged_stream =
            test_stream_open((DelcoreStreamConfig){.backend = DELCORE_BACKEND_CPU}, "orc");
        g_autoptr(TestFrame) staged = convert(staged_stream, &conversion, input);

        test_frame_assert_identical(staged, tuned, "a large frame");
    }
}

static void test_the_longest_sides(void)
{
    static const gint32 sizes[][4] = {{8192, 3, 8192, 3},
                                      {3, 8192, 3, 8192},
                                      {8192, 2, 1, 1},
                                      {1, 1, 8192, 2},
                                      {2, 8192, 5, 8191}};
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);

    for (gsize i = 0; i < G_N_ELEMENTS(sizes); i++) {
        Conversion conversion =
            conversion_of(test_video(DELCORE_FORMAT_YUY2, sizes[i][0], sizes[i][1]),
                          test_video(DELCORE_FORMAT_RGBA, sizes[i][2], sizes[i][3]));

        conversion.settings.method = DELCORE_METHOD_LANCZOS;
        check_invariant(&conversion, "longest", rand);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/convert/a420-and-nv24-keep-the-invariant",
                    test_a420_and_nv24_keep_the_invariant);
    g_test_add_func("/convert/every-format-and-levels-keep-the-invariant",
                    test_every_format_and_levels_keep_the_invariant);
    g_test_add_func("/convert/invariant", test_the_bytes_depend_only_on_the_parameters);
    g_test_add_func("/convert/common-pairs", test_the_common_pairs_keep_the_invariant);
    g_test_add_func("/convert/reordering", test_reordering_keeps_the_invariant);
    g_test_add_func("/convert/picking-words", test_picking_words_keeps_the_invariant);
    g_test_add_func("/convert/large-frames", test_large_frames_keep_the_invariant);
    g_test_add_func("/convert/the-longest-sides", test_the_longest_sides);
    g_test_add_func("/convert/scaled-rgb", test_scaled_rgb_keeps_the_invariant);
    g_test_add_func("/convert/every-pair-at-one-size",
                    test_every_pair_keeps_the_invariant_at_one_size);
    return g_test_run();
}
