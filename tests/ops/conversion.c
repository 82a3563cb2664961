#include "tests/ops/conversion.h"

#include <math.h>

const DelcoreMethod methods[] = {
    DELCORE_METHOD_NEAREST,   DELCORE_METHOD_BILINEAR, DELCORE_METHOD_4_TAP, DELCORE_METHOD_LANCZOS,
    DELCORE_METHOD_BILINEAR2, DELCORE_METHOD_CATROM,   DELCORE_METHOD_SINC,  DELCORE_METHOD_HERMITE,
    DELCORE_METHOD_SPLINE,    DELCORE_METHOD_MITCHELL};

/* The scene is a function of relative position, so it can be drawn at the output's size too. */
Conversion conversion_of(DelcoreVideoInfo input, DelcoreVideoInfo output)
{
    Conversion conversion = {
        .input = input, .output = output, .extras = DELCORE_CONVERT_EXTRAS_INIT};

    delcore_convert_settings_init(&conversion.settings);
    return conversion;
}

DelcoreOp *make_op(gconstpointer data)
{
    const Conversion *conversion = data;
    g_autoptr(GError) error = NULL;
    DelcoreOp *op = delcore_op_new_convert_full(&conversion->input, &conversion->output,
                                                &conversion->settings, &conversion->extras, &error);

    g_assert_no_error(error);
    return op;
}

TestFrame *convert(DelcoreStream *stream, const Conversion *conversion, const TestFrame *input)
{
    g_autoptr(DelcoreOp) op = make_op(conversion);

    return test_run_op(stream, op, input, &conversion->output);
}

TestFrame *noise(const DelcoreVideoInfo *info)
{
    TestFrame *frame = test_frame_new(info, NULL, NULL);

    test_frame_fill_with_noise(frame, info->format);
    return frame;
}

DelcoreFormat random_format(GRand *rand, DelcoreFormat first)
{
    for (;;) {
        const DelcoreFormat format = g_rand_int_range(rand, first, TEST_N_ALL_FORMATS);

        if (test_format_is_known(format))
            return format;
    }
}

DelcoreBalance random_balance(GRand *rand)
{
    DelcoreBalance balance;

    balance.contrast = g_rand_boolean(rand) ? 1 : g_rand_double_range(rand, 0, 2);
    balance.brightness = g_rand_boolean(rand) ? 0 : g_rand_double_range(rand, -1, 1);
    balance.hue = g_rand_boolean(rand) ? 0 : g_rand_double_range(rand, -1, 1);
    balance.saturation = g_rand_boolean(rand) ? 1 : g_rand_double_range(rand, 0, 2);
    balance.gamma = g_rand_boolean(rand) ? 1 : g_rand_double_range(rand, 0.3, 3);
    balance.invert = g_rand_boolean(rand);
    return balance;
}
