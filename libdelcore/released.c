/* Released calls that had no room to grow, in terms of those that have. */
#include <delcore/stream.h>

gboolean delcore_stream_run(DelcoreStream *stream, DelcoreOp *op, const DelcoreFrame *inputs,
                            guint n_inputs, const DelcoreFrame *output, GError **error)
{
    g_autoptr(DelcoreRequest) request = delcore_request_new();

    for (guint i = 0; i < n_inputs; i++)
        delcore_request_add_input(request, &inputs[i]);
    delcore_request_add_output(request, output);
    return delcore_stream_run_request(stream, op, request, error);
}
