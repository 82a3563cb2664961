#include "libdelcore/stream/request.h"

DelcoreRequest *delcore_request_new(void)
{
    DelcoreRequest *request = g_new(DelcoreRequest, 1);

    request->inputs = g_array_new(FALSE, FALSE, sizeof(DelcoreFrame));
    request->outputs = g_array_new(FALSE, FALSE, sizeof(const DelcoreFrame *));
    request->output_frames = g_array_new(FALSE, FALSE, sizeof(DelcoreFrame));
    return request;
}

void delcore_request_free(DelcoreRequest *request)
{
    if (!request)
        return;
    g_array_unref(request->inputs);
    g_array_unref(request->outputs);
    g_array_unref(request->output_frames);
    g_free(request);
}

void delcore_request_clear(DelcoreRequest *request)
{
    g_array_set_size(request->inputs, 0);
    g_array_set_size(request->outputs, 0);
    g_array_set_size(request->output_frames, 0);
}

void delcore_request_add_input(DelcoreRequest *request, const DelcoreFrame *frame)
{
    g_array_append_vals(request->inputs, frame, 1);
}

void delcore_request_add_output(DelcoreRequest *request, const DelcoreFrame *frame)
{
    g_array_append_val(request->outputs, frame);
    if (frame)
        g_array_append_vals(request->output_frames, frame, 1);
    /* The copies may have moved. */
    for (guint i = 0, n_copies = 0; i < request->outputs->len; i++) {
        const DelcoreFrame **output = &g_array_index(request->outputs, const DelcoreFrame *, i);

        if (*output)
            *output = &g_array_index(request->output_frames, DelcoreFrame, n_copies++);
    }
}
