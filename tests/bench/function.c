/* Plain functions as contenders: another library's, or a copy of the same bytes. */
#include "tests/bench/tensor-rival.h"

#include <string.h>
#include <sys/mman.h>

#define HUGE_PAGE_SIZE (2u << 20)

typedef struct {
    Contender contender;
    const BenchRival *rival;
    GstVideoFrame inputs[BENCH_RING], outputs[BENCH_RING];
    guint frames;
} Caller;

static void call(Contender *contender)
{
    Caller *caller = (Caller *)contender;
    const guint i = caller->frames++ % BENCH_RING;

    caller->rival->run(&caller->inputs[i], &caller->outputs[i]);
}

static void free_caller(Contender *contender)
{
    Caller *caller = (Caller *)contender;

    for (guint i = 0; i < BENCH_RING; i++) {
        gst_video_frame_unmap(&caller->inputs[i]);
        gst_video_frame_unmap(&caller->outputs[i]);
    }
    g_free(caller);
}

/* In huge pages, like those of our pools. */
static void map_new_frame(GstVideoFrame *frame, GstVideoInfo *info)
{
    g_autoptr(GstBuffer) buffer = gst_buffer_new_allocate(
        NULL, info->size, &(GstAllocationParams){.align = HUGE_PAGE_SIZE - 1});

    gst_video_frame_map(frame, info, buffer, GST_MAP_READWRITE);
    madvise(frame->data[0], GST_ROUND_DOWN_N(info->size, HUGE_PAGE_SIZE), MADV_HUGEPAGE);
    memset(frame->data[0], 1, info->size);
}

static Caller *caller_new(const BenchRival *rival, GstVideoInfo *input, GstVideoInfo *output)
{
    Caller *caller = g_new0(Caller, 1);

    caller->contender = (Contender){call, free_caller};
    caller->rival = rival;
    for (guint i = 0; i < BENCH_RING; i++) {
        map_new_frame(&caller->inputs[i], input);
        map_new_frame(&caller->outputs[i], output);
    }
    return caller;
}

Contender *contender_new_rival(const BenchCase *test, GstCaps *output_caps)
{
    GstSample *const *content = bench_get_content(test->input);
    GstVideoInfo input, output;

    gst_video_info_from_caps(&input, gst_sample_get_caps(content[0]));
    if (gst_structure_has_name(gst_caps_get_structure(output_caps, 0), "other/tensors"))
        gst_video_info_set_format(&output, GST_VIDEO_FORMAT_GRAY8, TENSOR_SIDE * sizeof(gfloat),
                                  3 * TENSOR_SIDE);
    else
        gst_video_info_from_caps(&output, output_caps);

    Caller *caller = caller_new(test->rival, &input, &output);

    for (guint i = 0; i < BENCH_RING; i++)
        gst_buffer_extract(gst_sample_get_buffer(content[i]), 0, caller->inputs[i].data[0],
                           input.size);
    call(&caller->contender);
    return &caller->contender;
}

/* Reads all of the input and writes all of the output, which is the least that anyone can do. */
static void copy_bytes(const GstVideoFrame *input, GstVideoFrame *output)
{
    const gsize rows = input->info.height, from = input->info.stride[0],
                to = output->info.stride[0];

    for (gsize y = 0; y < rows; y++)
        for (gsize done = 0, n; done < MAX(from, to); done += n) {
            n = MIN(MIN(from, to), MAX(from, to) - done);
            memcpy((guint8 *)output->data[0] + y * to + (to > from ? done : 0),
                   (const guint8 *)input->data[0] + y * from + (to > from ? 0 : done), n);
        }
}

Contender *contender_new_copy(gsize input_size, gsize output_size)
{
    static const BenchRival copy = {"copy", copy_bytes};
    const guint rows = MAX(MIN(input_size, output_size) / 4096, 1);
    GstVideoInfo input, output;

    gst_video_info_set_format(&input, GST_VIDEO_FORMAT_GRAY8, MAX(input_size / rows, 1), rows);
    gst_video_info_set_format(&output, GST_VIDEO_FORMAT_GRAY8, MAX(output_size / rows, 1), rows);
    return &caller_new(&copy, &input, &output)->contender;
}
