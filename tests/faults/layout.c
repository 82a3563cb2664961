/* Layouts, sizes and colours that trip accelerated elements up. */
#include "tests/faults/dress.h"
#include "tests/faults/run.h"

static void assert_dress_changes_nothing(Case which, const Run *expected, Script script,
                                         const char *name)
{
    g_autoptr(Run) run = run_play(which, &(Scene){.script = script});

    run_assert_same(expected, run, name);
}

GST_START_TEST(padded_input_gives_the_same_bytes)
{
    const Case which = case_of(__i__);
    const Shape shapes[] = {{"NV12", 1918, (gint)case_count(which, 1080, 24), NULL},
                            {"I420", 70, 50, NULL}};
    Script script = {.n_frames = 4, SHAPES(shapes), .frames_per_shape = 2};
    g_autoptr(Run) expected = run_play_reference(which, &script, NULL);

#define CHECK(way)                                                                                 \
    (script.dress = (way), assert_dress_changes_nothing(which, expected, script, #way))
    CHECK(dress_with_offset);
    CHECK(dress_in_halves);
    if (which.subject->traits & PICTURES) {
        CHECK(dress_padded);
        CHECK(dress_padded_in_descriptor);
        CHECK(dress_in_planes);
    }
#undef CHECK
}
GST_END_TEST

GST_START_TEST(a_sink_without_metas_gets_the_default_layout)
{
    static const Shape shapes[] = {{"I420", 404, 300, NULL}};
    const Case which = case_of(__i__);
    GstBuffer *(*const ways[])(GstBuffer *, const GstVideoInfo *) = {NULL, dress_padded};

    /* Upstream may pad only if the subject has said that it takes that, as one in place does not.
     */
    for (guint i = 0; i < (which.subject->traits & IN_PLACE ? 1 : 2); i++) {
        g_autoptr(Run) run = run_play_and_compare(
            which,
            &(Scene){.script = {.n_frames = 1, SHAPES(shapes), .dress = ways[i]}, .holds = TRUE});
        const Record *record = RECORD(run->sinks[0].records, 0);
        g_autoptr(GstBuffer) bare = gst_buffer_copy(record->buffer);
        GstVideoMeta *meta = gst_buffer_get_video_meta(bare);

        if (meta)
            gst_buffer_remove_meta(bare, &meta->meta);
        ck_assert_uint_eq(digest_buffer(bare, record->caps), record->digest);
        if ((which.subject->traits & (VIDEO | TENSORS)) == VIDEO && !which.subject->output)
            ck_assert_uint_eq(record->size, 182400);
    }
}
GST_END_TEST

/* The reference's buffers come back with one poison and these with another. */
static void assert_all_is_written(Case which, const Shape *shapes, guint n_shapes)
{
    const Script script = {
        .n_frames = 3 * n_shapes, .shapes = shapes, .n_shapes = n_shapes, .frames_per_shape = 3};

    run_free(run_play_and_compare(which, &(Scene){.script = script, .poison = 0xEE}));
}

GST_START_TEST(odd_sizes_are_written_whole)
{
    static const Shape shapes[] = {
        {"I420", 321, 241, NULL}, {"I420", 1, 1, NULL}, {"NV12", 320, 1, NULL},
        {"RGBx", 1, 240, NULL},   {"NV12", 3, 5, NULL}, {"GRAY8", 33, 7, NULL},
    };

    assert_all_is_written(case_of(__i__), shapes, G_N_ELEMENTS(shapes));
}
GST_END_TEST

GST_START_TEST(alpha_and_x_bytes_are_written_on_every_frame)
{
    static const Shape shapes[] = {
        {"BGRA", 50, 30, NULL}, {"xRGB", 50, 30, NULL}, {"AYUV", 30, 50, NULL}};

    assert_all_is_written(case_of(__i__), shapes, G_N_ELEMENTS(shapes));
}
GST_END_TEST

GST_START_TEST(red_of_an_odd_size_is_red_to_the_last_sample)
{
    static const gint sizes[][2] = {{321, 241}, {1, 1}, {320, 1}, {1, 240}};
    static const gint red[] = {81, 90, 240}; /* by BT.601 */

    for (gsize i = 0; i < G_N_ELEMENTS(sizes); i++) {
        const DelcoreVideoInfo info = {
            .format = DELCORE_FORMAT_I420, .width = sizes[i][0], .height = sizes[i][1]};
        g_autofree char *graph = g_strdup_printf(
            "videotestsrc pattern=red num-buffers=1 ! video/x-raw,format=RGBx,width=%d,height=%d ! "
            "delcoreconvert backend=%s ! video/x-raw,format=I420,colorimetry=bt601 ! SINK",
            info.width, info.height, test_backend_name(__i__));
        g_autoptr(Run) run =
            run_play(case_of(__i__), &(Scene){graph, .script.n_frames = 1, .holds = TRUE});
        g_autoptr(TestFrame) frame =
            test_frame_from_buffer(&info, RECORD(run->sinks[0].records, 0)->buffer);

        for (gint c = 0; c < 3; c++)
            for (gint y = 0; y < test_frame_get_height(frame, c); y++)
                for (gint x = 0; x < test_frame_get_width(frame, c); x++)
                    g_assert_cmpint(ABS(test_frame_get(frame, c, x, y) - red[c]), <=, 1);
    }
}
GST_END_TEST

static void assert_no_seam(Case which, const Shape *shapes, guint n_shapes)
{
    const guint each = which.subject->traits & STATEFUL ? 2 : 1;
    const Script script = {.n_frames = each * n_shapes,
                           .shapes = shapes,
                           .n_shapes = n_shapes,
                           .frames_per_shape = each};

    run_free(run_play_and_compare(which, &(Scene){.properties = "n-threads=3", .script = script}));
}

/* Jobs and the CPU cut a frame in different places. */
GST_START_TEST(tiles_leave_no_seam)
{
    const Case which = case_of(__i__);
    const Shape shapes[] = {
        {"NV12", 255, 66, NULL},  {"NV12", 256, 65, NULL},
        {"I420", 257, 64, NULL},  {"RGBx", 511, 33, NULL},
        {"NV12", 513, 63, NULL},  {"I420", 1023, 31, NULL},
        {"NV12", 1025, 32, NULL}, {"NV12", 2592, (gint)case_count(which, 1944, 70), NULL},
        {"NV12", 18, 4320, NULL}, {"NV12", 7680, (gint)case_count(which, 4320, 20), NULL},
    };

    assert_no_seam(which, shapes, G_N_ELEMENTS(shapes));
}
GST_END_TEST

GST_START_TEST(a_crop_upstream_is_made_exactly_once)
{
#define CROP "SOURCE ! videocrop left=17 right=15 top=48 bottom=48 ! "
    static const Shape shapes[] = {{"RGBx", 128, 160, NULL}};
    const Case which = case_of(__i__);
    Scene scene = {CROP "identity drop-allocation=true ! SUBJECT ! SINK",
                   .script = {.n_frames = 3, SHAPES(shapes)}};
    g_autoptr(Run) expected = run_play(which, &scene);

    scene.graph = CROP "SUBJECT ! SINK";
    scene.takes_metas = scene.holds = TRUE;

    g_autoptr(Run) run = run_play(which, &scene);

    run_assert_same(expected, run, "after videocrop");
    for (guint i = 0; i < 3; i++)
        fail_if(gst_buffer_get_video_crop_meta(RECORD(run->sinks[0].records, i)->buffer));
#undef CROP
}
GST_END_TEST

GST_START_TEST(any_colorimetry_negotiates_and_is_kept)
{
    static const char *const names[] = {"bt601",   "bt709",   "bt2020",
                                        "1:4:5:4", "1:3:5:1", "0:3:0:0"};
    const Case which = case_of(__i__);
    g_autoptr(GStringChunk) texts = g_string_chunk_new(256);
    Shape shapes[G_N_ELEMENTS(names)];

    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *field = g_strconcat("colorimetry=(string)", names[i], NULL);

        shapes[i] = (Shape){"NV12", 32, 16, g_string_chunk_insert(texts, field)};
    }

    g_autoptr(Run) run = run_play_and_compare(
        which, &(Scene){.script = {.n_frames = G_N_ELEMENTS(shapes), SHAPES(shapes)}});

    if (which.subject->traits & TENSORS)
        return;
    /* An element may fill in what the last one leaves unknown. */
    for (guint i = 0; !which.subject->output && i + 1 < G_N_ELEMENTS(names); i++) {
        GstVideoColorimetry wanted;
        GstVideoInfo info;

        gst_video_colorimetry_from_string(&wanted, names[i]);
        gst_video_info_from_caps(&info, RECORD(run->sinks[0].records, i)->caps);
        fail_unless(info.colorimetry.matrix == wanted.matrix &&
                        info.colorimetry.range == wanted.range,
                    "%s is lost", names[i]);
    }
}
GST_END_TEST

static const Shape interlaced_shapes[] = {{"NV12", 32, 16, "interlace-mode=interleaved"},
                                          {"NV12", 32, 16, "interlace-mode=mixed"}};

GST_START_TEST(interlaced_video_is_refused_with_the_remedy)
{
    const Case which = case_of(__i__);

    for (gsize i = 0; i < G_N_ELEMENTS(interlaced_shapes); i++) {
        g_autoptr(Run) run =
            run_try(which, &(Scene){.script = {.n_frames = 9, .shapes = &interlaced_shapes[i]}});

        run_assert_error(run, "not-negotiated");
        ck_assert_uint_eq(run->sinks[0].records->len, 0);
        ck_assert_uint_eq(run_count_warnings(run, "put delcoredeinterlace before it"),
                          (which.subject->traits & VIDEO) != 0);
    }
}
GST_END_TEST

#define FIELD_FLAGS (GST_VIDEO_BUFFER_FLAG_INTERLACED | GST_VIDEO_BUFFER_FLAG_TFF)

/* The top field is white, and every sample of the bottom one is @level. */
static GstBuffer *paint_fields(GstBuffer *buffer, const GstVideoInfo *layout, guint8 level)
{
    buffer = dress_in_plain_memory(buffer, layout);
    for (gint y = 0; y < layout->height * 3 / 2; y++)
        gst_buffer_memset(buffer, (gsize)y * layout->stride[0],
                          y % 2 ? level : (y < layout->height ? 235 : 128), layout->width);
    GST_BUFFER_FLAG_SET(buffer, FIELD_FLAGS);
    return buffer;
}

static GstBuffer *darken_bottom_field(GstBuffer *buffer, const GstVideoInfo *layout)
{
    return paint_fields(buffer, layout, 16);
}

static GstBuffer *brighten_bottom_field(GstBuffer *buffer, const GstVideoInfo *layout)
{
    return paint_fields(buffer, layout, 200);
}

/* A bit for each field of 4:2:0 in which the two differ. */
static guint compare_fields(const Record *first, const Record *second)
{
    GstVideoFrame a, b;
    GstVideoInfo info;
    guint fields = 0;

    fail_unless(gst_video_info_from_caps(&info, first->caps) &&
                gst_video_frame_map(&a, &info, first->buffer, GST_MAP_READ) &&
                gst_video_frame_map(&b, &info, second->buffer, GST_MAP_READ));
    for (gint plane = 0; plane < 2; plane++)
        for (gsize y = 0; y < (gsize)info.height >> plane; y++)
            if (memcmp((guint8 *)a.data[plane] + y * a.info.stride[plane],
                       (guint8 *)b.data[plane] + y * b.info.stride[plane],
                       (gsize)GST_VIDEO_INFO_COMP_WIDTH(&info, plane) *
                           GST_VIDEO_INFO_COMP_PSTRIDE(&info, plane)) != 0)
                fields |= 1 << y % 2;
    gst_video_frame_unmap(&b);
    gst_video_frame_unmap(&a);
    return fields;
}

GST_START_TEST(fields_are_not_blended_and_flags_are_kept)
{
    Case which = case_of(__i__);
    Subject subject = *which.subject;

    /* Pixelation is meant to blend. */
    if (strstr(subject.usual, "pixelate"))
        subject.usual = subject.changed;
    which.subject = &subject;
    for (gsize i = 0; i < G_N_ELEMENTS(interlaced_shapes); i++) {
        Scene scene = {.script = {.n_frames = 1,
                                  .shapes = &interlaced_shapes[i],
                                  .dress = darken_bottom_field},
                       .holds = TRUE};
        g_autoptr(Run) dark = run_play(which, &scene);

        scene.script.dress = brighten_bottom_field;

        g_autoptr(Run) bright = run_play(which, &scene);
        const Record *record = RECORD(dark->sinks[0].records, 0);

        ck_assert_str_eq(
            gst_structure_get_string(gst_caps_get_structure(record->caps, 0), "interlace-mode"),
            i ? "mixed" : "interleaved");
        ck_assert_uint_eq(GST_BUFFER_FLAGS(record->buffer) & FIELD_FLAGS, FIELD_FLAGS);
        /* A quarter turn leaves no fields. */
        if (strstr(which.subject->settings, "90r"))
            continue;
        ck_assert_uint_eq(compare_fields(record, RECORD(bright->sinks[0].records, 0)),
                          strstr(which.subject->usual, "=180") ? 1 : 2);
    }
}
GST_END_TEST

static GstBuffer *cut_short(GstBuffer *buffer, const GstVideoInfo *layout)
{
    buffer = dress_in_descriptor(buffer, layout);
    gst_buffer_set_size(buffer, (gssize)layout->size - 1);
    return buffer;
}

static GstBuffer *cut_short_with_meta(GstBuffer *buffer, const GstVideoInfo *layout)
{
    buffer = dress_padded_in_descriptor(buffer, layout);
    gst_buffer_set_size(buffer, (gssize)gst_buffer_get_size(buffer) - 256);
    return buffer;
}

GST_START_TEST(a_buffer_smaller_than_its_caps_is_an_error)
{
    const Case which = case_of(__i__);
    const gboolean is_audio = (which.subject->traits & AUDIO) != 0;

    for (guint i = 0; i < (is_audio ? 1 : 2); i++) {
        g_autoptr(Run) run = run_try(
            which,
            &(Scene){.script = {.n_frames = 2, .dress = i ? cut_short_with_meta : cut_short}});

        run_assert_error(run, is_audio ? "whole" : "too small");
    }
}
GST_END_TEST

static Suite *layout_suite(void)
{
    Cases *all = cases_new("layout");

    ADD_FOR_SUBJECTS(all, padded_input_gives_the_same_bytes, ANY_MEDIUM, 0, ON_BOTH);
    ADD_FOR_SUBJECTS(all, a_sink_without_metas_gets_the_default_layout, PICTURES, 0, ON_BOTH);
    ADD_FOR_SUBJECTS(all, odd_sizes_are_written_whole, ANY_MEDIUM, 0, ON_BOTH);
    ADD_FOR_SUBJECTS(all, alpha_and_x_bytes_are_written_on_every_frame, PICTURES, 0, ON_BOTH);
    ADD_FOR_SUBJECTS(all, tiles_leave_no_seam, PICTURES, 0, ON_BOTH);
    ADD_FOR_SUBJECTS(all, a_crop_upstream_is_made_exactly_once, VIDEO, 0, ON_BOTH);
    ADD_FOR_SUBJECTS(all, any_colorimetry_negotiates_and_is_kept, VIDEO, 0, ON_BOTH);
    ADD_FOR_SUBJECTS(all, interlaced_video_is_refused_with_the_remedy, PICTURES,
                     KEEPS_FIELDS | DEINTERLACES | TENSORS, ON_BOTH);
    ADD_FOR_SUBJECTS(all, fields_are_not_blended_and_flags_are_kept, KEEPS_FIELDS, 0, ON_BOTH);
    ADD_FOR_SUBJECTS(all, a_buffer_smaller_than_its_caps_is_an_error, ANY_MEDIUM, 0, ON_BOTH);
    tcase_add_loop_test(test_suite_add_case(all->suite, "red"),
                        red_of_an_odd_size_is_red_to_the_last_sample, 0, TEST_N_BACKENDS);
    return cases_finish(all);
}

GST_CHECK_MAIN(layout)
