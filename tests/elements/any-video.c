/* Every format and every decoder's output, through the converter and the compositor. */
#include "tests/support/element.h"
#include "tests/support/log.h"

#include <stdio.h>
#include <string.h>

#define N_ELEMENTS (GST_CHECK_VERSION(1, 16, 0) ? 2 : 1)
#define SIZE "width=128,height=64"
/* Smooth, so that it does not matter who resamples its chroma. */
#define SOURCE                                                                                     \
    "videotestsrc num-buffers=2 pattern=gradient foreground-color=0xffe08040 "                     \
    "background-color=0xff2060c0 "

static const char *const elements[] = {"delcoreconvert", "delcorecompositor background=black"};

static GstSample *get_sample(GstElement *pipeline, const char *name)
{
    g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(pipeline), name);
    GstSample *sample;

    g_object_get(sink, "last-sample", &sample, NULL);
    fail_unless(sample != NULL);
    return sample;
}

static const char *get_field(GstSample *sample, const char *field)
{
    return gst_structure_get_string(gst_caps_get_structure(gst_sample_get_caps(sample), 0), field);
}

/* The mean difference between the bytes that the sinks "ours" and "stock" were last given. */
static gdouble compare_sinks(GstElement *pipeline)
{
    g_autoptr(GstSample) ours = get_sample(pipeline, "ours"), stock = get_sample(pipeline, "stock");
    GstMapInfo a, b;
    gdouble total = 0;

    gst_buffer_map(gst_sample_get_buffer(ours), &a, GST_MAP_READ);
    gst_buffer_map(gst_sample_get_buffer(stock), &b, GST_MAP_READ);
    ck_assert_uint_eq(a.size, b.size);
    for (gsize i = 0; i < a.size; i++)
        total += ABS(a.data[i] - b.data[i]);
    gst_buffer_unmap(gst_sample_get_buffer(ours), &a);
    gst_buffer_unmap(gst_sample_get_buffer(stock), &b);
    return total / (gdouble)a.size;
}

/* Both branches end as RGB, and must show the same picture. */
static GstElement *race(const char *source, const char *ours, const char *stock, gdouble tolerance)
{
#define TO_RGB "video/x-raw,format=RGB ! fakesink async=false name="
    GstElement *pipeline =
        test_play("%s ! tee name=t ! queue ! %s ! " TO_RGB "ours t. ! queue ! %s ! " TO_RGB "stock",
                  source, ours, stock);
#undef TO_RGB
    const gdouble difference = compare_sinks(pipeline);

    fail_unless(difference <= tolerance, "%s ! %s is off by %.2f", source, ours, difference);
    return pipeline;
}

GST_START_TEST(every_format_of_videoconvert_goes_in_and_comes_out)
{
    g_autoptr(GstElement) stock =
        gst_object_ref_sink(gst_element_factory_make("videoconvert", NULL));
    g_autoptr(GstCaps) caps = gst_pad_get_pad_template_caps(stock->sinkpads->data);
    const GValue *formats = gst_structure_get_value(gst_caps_get_structure(caps, 0), "format");

    ck_assert_uint_gt(gst_value_list_get_size(formats), 70);
    for (guint i = 0; i < gst_value_list_get_size(formats); i++) {
        const char *name = g_value_get_string(gst_value_list_get_value(formats, i));
        /* A mirror, so that nothing passes through. It leaves this picture as it is. */
        g_autofree char *in = g_strdup_printf(
            "%s name=it backend=%s%s", elements[__i__], test_backend_name((gint)i % 2),
            __i__ ? " sink_0::operator=source" : " video-direction=horiz");
        g_autofree char *given = g_strdup_printf(SOURCE "! video/x-raw,format=%s," SIZE, name);
        g_autofree char *out =
            g_strdup_printf("%s ! video/x-raw,format=%s ! videoconvert", in, name);
        g_autofree char *stock_out = g_strdup_printf(
            "videoconvert dither=none ! video/x-raw,format=%s ! videoconvert", name);

        test_stop(race(given, in, "videoconvert", 3));
        test_stop(race(SOURCE "! video/x-raw,format=Y444," SIZE, out, stock_out, 4));
    }
}
GST_END_TEST

static gboolean is_foreign(const GstVideoFormatInfo *format)
{
    DelcoreFormat own;

    return format->unpack_func && format->pack_func &&
           !delcore_format_from_name(format->name, &own);
}

/* Of noise, whose caps are @from. The output is read back through GStreamer, which skips padding.
 */
static char *digest_conversion(const char *from, const char *to, const char *line,
                               gboolean skips_unused_alpha)
{
    g_autoptr(GstHarness) harness = test_harness_new(line, from, to);
    g_autoptr(GstCaps) caps = gst_caps_from_string(from);
    g_autoptr(GRand) rand = g_rand_new_with_seed(2);
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
    guint8 row[128 * 8];
    GstVideoFrame frame;
    GstVideoInfo info;

    fail_unless(gst_video_info_from_caps(&info, caps));

    guint8 *noise = g_malloc(info.size + sizeof row);

    for (gsize i = 0; i < info.size; i++)
        noise[i] = (guint8)g_rand_int(rand);

    g_autoptr(GstBuffer) result = gst_harness_push_and_pull(
        harness,
        gst_buffer_new_wrapped_full(0, noise, info.size + sizeof row, 0, info.size, noise, g_free));
    g_autoptr(GstCaps) result_caps = gst_pad_get_current_caps(harness->sinkpad);

    fail_unless(gst_video_info_from_caps(&info, result_caps));
    fail_unless(gst_video_frame_map(&frame, &info, result, GST_MAP_READ));

    const gsize pixel_size = gst_video_format_get_info(info.finfo->unpack_format)->pixel_stride[0];

    for (gint y = 0; y < info.height; y++) {
        memset(row, 0, sizeof row);
        info.finfo->unpack_func(
            info.finfo, GST_VIDEO_INFO_IS_INTERLACED(&info) ? GST_VIDEO_PACK_FLAG_INTERLACED : 0,
            row, frame.data, frame.info.stride, 0, y, info.width);
        for (gint x = 0; skips_unused_alpha && !GST_VIDEO_INFO_HAS_ALPHA(&info) && x < info.width;
             x++)
            memset(row + x * pixel_size, 0, pixel_size / 4);
        g_checksum_update(sum, row, sizeof row);
    }
    gst_video_frame_unmap(&frame);
    return g_strdup(g_checksum_get_string(sum));
}

/* Its converter takes a thread for each 200 rows at most. These parts start on odd rows. */
GST_START_TEST(threads_do_not_change_a_foreign_format)
{
    GEnumClass *all = g_type_class_ref(GST_TYPE_VIDEO_FORMAT);

    for (guint i = 0; i < 2 * all->n_values; i++) {
        const GstVideoFormatInfo *format = gst_video_format_get_info(all->values[i / 2].value);

        if (!is_foreign(format))
            continue;

        const char *shape = __i__ ? "width=128,height=412,framerate=1/1,interlace-mode=interleaved"
                                  : "width=128,height=410,framerate=1/1";
        g_autofree char *foreign = g_strdup_printf("video/x-raw,format=%s,%s", format->name, shape);
        g_autofree char *usual = g_strdup_printf("video/x-raw,format=AYUV,%s", shape);
        const char *from = i % 2 ? usual : foreign, *to = i % 2 ? foreign : usual;
        g_autofree char *alone =
            digest_conversion(from, to, "delcoreconvert backend=cpu n-threads=1", FALSE);
        g_autofree char *shared =
            digest_conversion(from, to, "delcoreconvert backend=cpu n-threads=3", FALSE);

        fail_unless(g_str_equal(alone, shared), "%s to %s", from, to);
    }
    g_type_class_unref(all);
}
GST_END_TEST

/* The two mirrors put a job on each frame's way, and leave the picture as it is. */
GST_START_TEST(a_job_that_is_spared_would_have_changed_nothing)
{
    static const char *const usual[] = {"I420", "NV12", "Y42B", "Y444",
                                        "AYUV", "BGRx", "RGBA", "I420_10LE"};
    GEnumClass *all = g_type_class_ref(GST_TYPE_VIDEO_FORMAT);
    const char *shape = __i__ ? "width=128,height=412,framerate=1/1,interlace-mode=interleaved"
                              : "width=128,height=409,framerate=1/1";

    for (guint i = 0; i < 2 * all->n_values; i++) {
        const GstVideoFormatInfo *format = gst_video_format_get_info(all->values[i / 2].value);

        if (!is_foreign(format))
            continue;
        for (gsize k = 0; k < G_N_ELEMENTS(usual); k++) {
            const GstVideoFormatInfo *other =
                gst_video_format_get_info(gst_video_format_from_string(usual[k]));

            /* Otherwise mirrors would move chroma, or round. */
            if (GST_VIDEO_FORMAT_INFO_IS_RGB(other) != GST_VIDEO_FORMAT_INFO_IS_RGB(format) ||
                other->w_sub[1] != format->w_sub[1] || other->h_sub[1] != format->h_sub[1])
                continue;

            g_autofree char *foreign =
                g_strdup_printf("video/x-raw,format=%s,%s", format->name, shape);
            g_autofree char *ours = g_strdup_printf("video/x-raw,format=%s,%s", usual[k], shape);
            const char *from = i % 2 ? ours : foreign, *to = i % 2 ? foreign : ours;
            g_autofree char *mirrored =
                g_strdup_printf("delcoreconvert backend=cpu video-direction=horiz ! %s ! "
                                "delcoreconvert backend=cpu video-direction=horiz",
                                ours);
            g_autofree char *plain =
                digest_conversion(from, to, "delcoreconvert backend=cpu n-threads=3", TRUE);
            g_autofree char *with_jobs = digest_conversion(from, to, mirrored, TRUE);

            fail_unless(g_str_equal(plain, with_jobs), "%s to %s", from, to);
        }
    }
    g_type_class_unref(all);
}
GST_END_TEST

GST_START_TEST(a_job_runs_only_if_the_converter_leaves_it_work)
{
    static const struct {
        const char *from, *settings, *to;
        gboolean has_job;
    } cases[] = {
        {"NV12_64Z32", "", "NV12", FALSE},
        {"NV12_64Z32", "", "I420", FALSE},
        {"BGRx", "", "BGR16", FALSE},
        {"I420_10BE", "", "I420_10LE", FALSE},
        {"I420_10BE", "", "I420", TRUE},
        {"Y41B", "", "YUY2", TRUE},
        {"NV12_64Z32", "", "M420", TRUE},
        {"NV12_64Z32", "", "NV12,width=64", TRUE},
        {"NV12_64Z32", "", "NV12,colorimetry=bt709", TRUE},
        {"NV12_64Z32", "", "NV12,chroma-site=mpeg2", TRUE},
        {"NV12_64Z32", "video-direction=vert", "NV12", TRUE},
        {"NV12_64Z32", "left=2", "NV12,width=128", TRUE},
        {"NV12_64Z32", "invert=true", "NV12", TRUE},
        {"NV12_64Z32", "levels=<20,200>", "NV12", TRUE},
        {"BGR16", "alpha-value=0.5", "RGBA", TRUE},
    };

    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        GstElement *pipeline =
            test_play(SOURCE "! video/x-raw,format=%s," SIZE " ! delcoreconvert name=it "
                             "backend=emulator %s ! video/x-raw,format=%s ! fakesink",
                      cases[i].from, cases[i].settings, cases[i].to);

        fail_unless((test_get_stat_of(pipeline, "it", "jobs") > 0) == cases[i].has_job, "case %zu",
                    i);
        ck_assert_uint_eq(test_get_stat_of(pipeline, "it", "frames"), 2);
        test_stop(pipeline);
    }
}
GST_END_TEST

/* Words of 16 bits that hold 0x1230 and 0x89A0, which are whole numbers at 12 bits. */
GST_START_TEST(sixteen_bits_go_through_twelve_and_not_eight)
{
    g_autoptr(GstHarness) harness = test_harness_new(
        "delcoreconvert video-direction=horiz",
        "video/x-raw,format=v216,width=2,height=1,framerate=1/1", "video/x-raw,format=I422_12LE");
    const guint8 uyvy[] = {0x00, 0x80, 0x30, 0x12, 0x00, 0x80, 0xA0, 0x89};
    const guint8 luma[] = {0x9A, 0x08, 0x23, 0x01};
    GstBuffer *input = gst_buffer_new_allocate(NULL, 32, NULL);

    gst_buffer_memset(input, 0, 0, 32);

    gst_buffer_fill(input, 0, uyvy, sizeof uyvy);

    g_autoptr(GstBuffer) output = gst_harness_push_and_pull(harness, input);

    ck_assert_int_eq(gst_buffer_memcmp(output, 0, luma, sizeof luma), 0);
}
GST_END_TEST

GST_START_TEST(av12_keeps_its_alpha)
{
    guint8 alpha;

    if (gst_video_format_from_string("AV12") == GST_VIDEO_FORMAT_UNKNOWN) {
        printf("# SKIP this GStreamer has no AV12\n");
        return;
    }

    GstElement *pipeline =
        test_play("videotestsrc num-buffers=1 pattern=solid-color foreground-color=0x40ff0000 ! "
                  "video/x-raw,format=RGBA," SIZE " ! delcoreconvert ! video/x-raw,format=AV12 ! "
                  "delcoreconvert ! video/x-raw,format=RGBA ! fakesink name=sink");
    g_autoptr(GstSample) sample = get_sample(pipeline, "sink");

    gst_buffer_extract(gst_sample_get_buffer(sample), 3, &alpha, 1);
    ck_assert_uint_eq(alpha, 0x40);
    test_stop(pipeline);
}
GST_END_TEST

GST_START_TEST(a_palette_keeps_its_alpha)
{
    g_autoptr(GstHarness) harness = test_harness_new(
        "delcoreconvert video-direction=horiz",
        "video/x-raw,format=RGB8P,width=4,height=1,framerate=1/1", "video/x-raw,format=RGBA");
    const guint32 frame[1 + 256] = {GUINT32_TO_LE(0x00000100), 0xFF102030, 0x40506070};
    const guint8 expected[] = {0x10, 0x20, 0x30, 0xFF, 0x10, 0x20, 0x30, 0xFF,
                               0x50, 0x60, 0x70, 0x40, 0x10, 0x20, 0x30, 0xFF};
    GstBuffer *input = gst_buffer_new_allocate(NULL, sizeof frame, NULL);

    gst_buffer_fill(input, 0, frame, sizeof frame);

    g_autoptr(GstBuffer) output = gst_harness_push_and_pull(harness, input);

    gst_check_buffer_data(output, expected, sizeof expected);
}
GST_END_TEST

GST_START_TEST(a_setting_brings_the_job_back_while_playing)
{
    g_autoptr(GstHarness) harness =
        test_harness_new("delcoreconvert backend=emulator",
                         "video/x-raw,format=BGRx,framerate=1/1," SIZE, "video/x-raw,format=BGR16");

    for (guint i = 0; i < 4; i++) {
        const guint64 before = test_get_stat(harness->element, "jobs");

        g_object_set(harness->element, "invert", i % 2, NULL);
        gst_buffer_unref(
            gst_harness_push_and_pull(harness, gst_buffer_new_allocate(NULL, 128 * 64 * 4, NULL)));
        fail_unless((test_get_stat(harness->element, "jobs") > before) == (i % 2 == 1));
    }
}
GST_END_TEST

GST_START_TEST(a_short_buffer_is_an_error_without_a_job_too)
{
    g_autoptr(GstHarness) harness =
        test_harness_new("delcoreconvert", "video/x-raw,format=BGRx,framerate=1/1," SIZE,
                         "video/x-raw,format=BGR16");

    ck_assert_int_eq(
        gst_harness_push(harness, gst_buffer_new_allocate(NULL, 128 * 64 * 4 - 1, NULL)),
        GST_FLOW_ERROR);
    test_assert_message(harness->element, GST_MESSAGE_ERROR,
                        "too small for its caps: BGRx at 128x64");
}
GST_END_TEST

/* What decoders give for H.264 and MPEG-2 with fields, HEVC Main 10, ProRes, DV, a 16-bit PNG,
 * WebM with alpha and RGB H.264. */
static const char *const decoded[] = {
    "format=I420,interlace-mode=interleaved,field-order=top-field-first",
    "format=I420,interlace-mode=mixed",
    "format=I420_10LE",
    "format=I422_10LE",
    "format=A444_10LE",
    "format=Y41B,interlace-mode=interleaved,field-order=bottom-field-first",
    "format=GRAY16_BE",
    "format=A420",
    "format=GBR",
    "format=GBR_12LE",
};

GST_START_TEST(what_decoders_give_plays_with_nothing_asked)
{
    for (gsize i = 0; i < G_N_ELEMENTS(decoded); i++) {
        g_autofree char *source =
            g_strdup_printf(SOURCE "! video/x-raw,%s," SIZE " ! decodebin", decoded[i]);
        g_autofree char *ours = g_strconcat(elements[__i__], " ! videoconvert", NULL);

        test_stop(race(source, ours, "videoconvert", 3));
    }
}
GST_END_TEST

GST_START_TEST(encoded_streams_play)
{
    static const char *const streams[][2] = {
        {"format=GRAY16_BE," SIZE, "pngenc"},
        {"format=I422_10LE," SIZE, "avenc_prores_ks"},
        {"format=Y41B,width=720,height=480,framerate=30000/1001,interlace-mode=interleaved",
         "avenc_dvvideo"},
    };

    for (gsize i = 0; i < G_N_ELEMENTS(streams); i++) {
        g_autofree char *source = g_strdup_printf(SOURCE "! video/x-raw,%s ! %s ! decodebin",
                                                  streams[i][0], streams[i][1]);

        if (test_has_stock(streams[i][1]))
            test_stop(race(source, elements[__i__], __i__ ? "compositor" : "videoconvert", 3));
    }
}
GST_END_TEST

GST_START_TEST(a_foreign_format_is_one_counted_copy_with_its_reason)
{
    static const char *const cases[][3] = {
        {"Y41B", "Y42B", "cannot read Y41B, so GStreamer's converter turns it into Y42B"},
        {"I420_10BE", "NV12",
         "cannot read I420_10BE, so GStreamer's converter turns it into I420_10LE"},
        {"NV12", "ARGB64", "cannot write ARGB64, so GStreamer's converter makes it from RGBA"},
    };

    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *log = NULL;

        test_ignore_leaks(TRUE);
        gst_debug_remove_log_function(gst_debug_log_default);
        gst_debug_add_ring_buffer_logger(1 << 16, 0);
        test_ignore_leaks(FALSE);
        gst_debug_set_threshold_for_name("delcore", GST_LEVEL_INFO);

        GstElement *pipeline = test_play(SOURCE "! video/x-raw,format=%s ! delcoreconvert name=it "
                                                "backend=%s ! video/x-raw,format=%s ! fakesink",
                                         cases[i][0], test_backend_name(__i__), cases[i][1]);
        g_auto(GStrv) logs = gst_debug_ring_buffer_logger_get_logs();

        ck_assert_uint_eq(test_get_stat_of(pipeline, "it", "copies"), 2);
        ck_assert_uint_eq(test_get_stat_of(pipeline, "it", "frames"), 2);
        test_stop(pipeline);
        test_ignore_leaks(TRUE);
        gst_debug_remove_ring_buffer_logger();
        test_ignore_leaks(FALSE);
        log = g_strjoinv("", logs);
        fail_unless(strstr(log, cases[i][2]), "%s", log);
    }
}
GST_END_TEST

GST_START_TEST(our_formats_come_first)
{
    static const struct {
        guint element;
        const char *given, *allowed, *chosen;
    } cases[] = {
        {0, "format=Y42B", "format={Y41B,RGB16}", "RGB16"},
        {0, "format=Y41B", "", "Y41B"}, /* it passes through */
        {0, "format=Y41B", "width=64", "Y42B"},
        {0, "format=I420_10BE", "width=64", "I420_10LE"},
        {0, "format={Y41B,NV12}", "", "NV12"},
        {1, "format=Y42B", "format={Y41B,v210,RGB16}", "RGB16"},
        {1, "format=I420_10LE", "", "I420"},
        {1, "format=A420", "", "AYUV"},
        {1, "format=NV61", "", "NV16"},
    };

    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        if (cases[i].element >= N_ELEMENTS)
            continue;

        GstElement *pipeline = test_play(SOURCE "! video/x-raw,%s," SIZE
                                                " ! %s ! video/x-raw%s%s ! fakesink name=ours",
                                         cases[i].given, elements[cases[i].element],
                                         *cases[i].allowed ? "," : "", cases[i].allowed);
        g_autoptr(GstSample) sample = get_sample(pipeline, "ours");

        ck_assert_str_eq(get_field(sample, "format"), cases[i].chosen);
        ck_assert_str_eq(get_field(sample, "interlace-mode"), "progressive");
        test_stop(pipeline);
    }
}
GST_END_TEST

GST_START_TEST(a_foreign_frame_follows_its_crop_meta)
{
    g_autofree char *ours = g_strconcat("videocrop left=8 top=40 ! ", elements[__i__], NULL);
    g_autoptr(GstElementFactory) crop = gst_element_factory_find("videocrop");
    g_autoptr(GstCaps) caps = gst_caps_from_string("video/x-raw,format=I422_10BE");

    if (!gst_element_factory_can_sink_any_caps(crop, caps)) {
        printf("# SKIP this GStreamer's videocrop does not take I422_10BE\n");
        return;
    }
    test_stop(
        race(SOURCE "! video/x-raw,format=I422_10BE," SIZE, ours,
             "videoconvert ! video/x-raw,format=AYUV ! videocrop left=8 top=40 ! videoconvert", 4));
}
GST_END_TEST

GST_START_TEST(a_short_foreign_buffer_is_an_error)
{
    g_autoptr(GstHarness) harness = test_harness_new(
        "delcoreconvert", "video/x-raw,format=Y41B,framerate=1/1," SIZE, "video/x-raw,format=NV12");
    GstBuffer *buffer = gst_buffer_new_allocate(NULL, 128 * 64 * 3 / 2 - 1, NULL);

    if (__i__)
        gst_buffer_add_video_meta(buffer, GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_FORMAT_Y41B, 128,
                                  64);
    ck_assert_int_eq(gst_harness_push(harness, buffer), GST_FLOW_ERROR);
    test_assert_message(harness->element, GST_MESSAGE_ERROR,
                        "too small for its caps: Y41B at 128x64");
}
GST_END_TEST

GST_START_TEST(a_filter_names_the_element_that_is_missing)
{
    static const char *const cases[][3] = {
        {"format=I420_10LE", "", "cannot take I420_10LE video; put delcoreconvert before it"},
        {"format=I420_10LE", "identity !", "put delcoreconvert before it"},
        {"format=NV12,interlace-mode=mixed", "",
         "interlaced (mixed) video; put delcoredeinterlace before it"},
        {"format=NV12,interlace-mode=interleaved", "delcoreconvert !",
         "put delcoredeinterlace before it"},
        {"format=Y41B,interlace-mode=interleaved", "",
         "put delcoreconvert ! delcoredeinterlace before it"},
        {"format=Y41B", "delcoreconvert !", NULL},
        {"format=Y41B", "videoconvert !", NULL},
    };
    const char *const *test = cases[__i__];
    g_autofree char *line = g_strdup_printf("identity ! %s delcoreblur name=it", test[1]);
    g_autofree char *caps = g_strdup_printf("video/x-raw,framerate=1/1,%s," SIZE, test[0]);
    g_autoptr(GstElement) bin =
        gst_object_ref_sink(gst_parse_bin_from_description(line, TRUE, NULL));
    g_autoptr(GstBus) bus = gst_bus_new();

    gst_element_set_bus(bin, bus);

    g_autoptr(GstHarness) harness = gst_harness_new_with_element(bin, "sink", "src");
    g_autoptr(GstCaps) given = gst_caps_from_string(caps);
    GstSegment segment;

    gst_segment_init(&segment, GST_FORMAT_TIME);
    /* A decoder may begin with other caps than its frames turn out to need. */
    if (__i__ % 2)
        gst_harness_set_src_caps_str(harness, "video/x-raw,format=I420,framerate=1/1," SIZE);
    gst_harness_push_event(harness, gst_event_new_caps(given));
    gst_harness_push_event(harness, gst_event_new_segment(&segment));
    ck_assert_int_eq(gst_harness_push(harness, gst_buffer_new_allocate(NULL, 1 << 16, NULL)),
                     test[2] ? GST_FLOW_NOT_NEGOTIATED : GST_FLOW_OK);
    if (test[2])
        test_assert_message(bin, GST_MESSAGE_WARNING, test[2]);
    for (GstMessage *message; (message = gst_bus_pop_filtered(bus, GST_MESSAGE_WARNING));) {
        fail_if(g_str_equal(GST_MESSAGE_SRC_NAME(message), "it"), "a warning too many");
        gst_message_unref(message);
    }
}
GST_END_TEST

static Suite *any_video_suite(void)
{
    Suite *suite = suite_create("any-video");
    TCase *tests = test_suite_add_case(suite, "any-video");

    test_ignore_leaks(FALSE);
    tcase_add_loop_test(tests, every_format_of_videoconvert_goes_in_and_comes_out, 0, N_ELEMENTS);
    tcase_add_loop_test(tests, threads_do_not_change_a_foreign_format, 0, 2);
    tcase_add_loop_test(tests, what_decoders_give_plays_with_nothing_asked, 0, N_ELEMENTS);
    tcase_add_loop_test(tests, encoded_streams_play, 0, N_ELEMENTS);
    tcase_add_loop_test(tests, a_foreign_format_is_one_counted_copy_with_its_reason, 0,
                        TEST_N_BACKENDS);
    tcase_add_loop_test(tests, a_job_that_is_spared_would_have_changed_nothing, 0, 2);
    tcase_add_test(tests, a_job_runs_only_if_the_converter_leaves_it_work);
    tcase_add_test(tests, a_short_buffer_is_an_error_without_a_job_too);
    tcase_add_test(tests, sixteen_bits_go_through_twelve_and_not_eight);
    tcase_add_test(tests, a_setting_brings_the_job_back_while_playing);
    tcase_add_test(tests, av12_keeps_its_alpha);
    tcase_add_test(tests, a_palette_keeps_its_alpha);
    tcase_add_test(tests, our_formats_come_first);
    tcase_add_loop_test(tests, a_foreign_frame_follows_its_crop_meta, 0, N_ELEMENTS);
    tcase_add_loop_test(tests, a_short_foreign_buffer_is_an_error, 0, 2);
    tcase_add_loop_test(tests, a_filter_names_the_element_that_is_missing, 0, 7);
    return suite;
}

GST_CHECK_MAIN(any_video)
