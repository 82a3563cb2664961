/* Released calls that have a successor, in terms of it. */
#include <delcore/delcore.h>

gboolean delcore_stream_run(DelcoreStream *stream, DelcoreOp *op, const DelcoreFrame *inputs,
                            guint n_inputs, const DelcoreFrame *output, GError **error)
{
    g_autoptr(DelcoreRequest) request = delcore_request_new();

    for (guint i = 0; i < n_inputs; i++)
        delcore_request_add_input(request, &inputs[i]);
    delcore_request_add_output(request, output);
    return delcore_stream_run_request(stream, op, request, error);
}

gboolean delcore_op_set_taps(DelcoreOp *op, const gdouble *taps, guint n_taps, GError **error)
{
    return delcore_fir_set(op, taps, n_taps, error);
}

gboolean delcore_op_set_sections(DelcoreOp *op, const DelcoreBiquad *sections, guint n_sections,
                                 GError **error)
{
    return delcore_biquad_set(op, sections, n_sections, error);
}

gboolean delcore_denoise_configure(DelcoreOp *op, const DelcoreDenoiseSettings *settings,
                                   GError **error)
{
    return delcore_denoise_set(op, settings, error);
}

gboolean delcore_motion_configure(DelcoreOp *op, const DelcoreMotionSettings *settings,
                                  GError **error)
{
    return delcore_motion_set(op, settings, error);
}

gboolean delcore_op_set_warp(DelcoreOp *op, const DelcoreWarpSettings *settings, GError **error)
{
    return delcore_warp_set(op, settings, error);
}
