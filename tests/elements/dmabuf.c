/* memory:DMABuf and DMA_DRM caps, on every video filter of the plugin. Each case holds whether or
 * not the kernel gives the emulator true dma-bufs; the kernel rig runs them where it does. */
#include "tests/support/element.h"

#include <fcntl.h>
#include <gst/allocators/allocators.h>
#include <gst/base/gstbasetransform.h>
#include <sys/mman.h>
#include <unistd.h>

#define SIZE "width=64,height=48,framerate=30/1"
#define DMABUF "video/x-raw(memory:DMABuf)"
#define DRM(name) DMABUF ",format=DMA_DRM,drm-format=" name
#define PLAIN_NV12 "video/x-raw,format=NV12," SIZE
#define NV12_BYTES (64 * 48 * 3 / 2)

static const char *const nv12_forms[] = {
    DMABUF ",format=NV12," SIZE,
#if GST_CHECK_VERSION(1, 24, 0)
    DRM("NV12") "," SIZE,
#endif
};

static gboolean has_dmabufs(void)
{
    return access("/dev/dma_heap/system", R_OK) == 0 || access("/dev/udmabuf", R_OK | W_OK) == 0;
}

static gboolean is_dmabuf_caps(const GstCaps *caps)
{
    return gst_caps_features_contains(gst_caps_get_features(caps, 0), "memory:DMABuf");
}

/* The same noise each time. A memfd stands in for another device's dma-buf. */
static GstBuffer *new_input(void)
{
    g_autoptr(GstAllocator) allocator = gst_dmabuf_allocator_new();
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);
    const int fd = memfd_create("frame", MFD_CLOEXEC);
    GstBuffer *buffer = gst_buffer_new();
    guint8 bytes[NV12_BYTES];

    for (gsize i = 0; i < sizeof bytes; i++)
        bytes[i] = (guint8)g_rand_int(rand);
    ck_assert_int_eq(write(fd, bytes, sizeof bytes), sizeof bytes);
    gst_buffer_append_memory(buffer, gst_dmabuf_allocator_alloc(allocator, fd, sizeof bytes));
    return buffer;
}

static GstBuffer *process(GstHarness *harness)
{
    ck_assert_int_eq(gst_harness_push(harness, new_input()), GST_FLOW_OK);
    return gst_harness_pull(harness);
}

static void assert_same_bytes(GstBuffer *actual, GstBuffer *expected, const char *description)
{
    GstMapInfo map;

    fail_unless(gst_buffer_map(expected, &map, GST_MAP_READ));
    fail_unless(gst_buffer_get_size(actual) == map.size &&
                    gst_buffer_memcmp(actual, 0, map.data, map.size) == 0,
                "%s gives other pixels", description);
    gst_buffer_unmap(expected, &map);
}

static void assert_same_as_plain(GstBuffer *actual, const char *description, const char *output)
{
    g_autoptr(GstHarness) harness = test_harness_new(description, PLAIN_NV12, output);
    g_autoptr(GstBuffer) expected = process(harness);

    assert_same_bytes(actual, expected, description);
}

/* The transforms that take and give NV12 and need no setting. */
static GPtrArray *list_filters(void)
{
    GList *features = gst_registry_get_feature_list_by_plugin(gst_registry_get(), "delcore");
    g_autoptr(GstCaps) nv12 = gst_caps_from_string(PLAIN_NV12);
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);

    for (const GList *item = features; item; item = item->next) {
        if (!GST_IS_ELEMENT_FACTORY(item->data) ||
            !gst_element_factory_can_sink_any_caps(item->data, nv12) ||
            !gst_element_factory_can_src_any_caps(item->data, nv12) ||
            g_str_equal(GST_OBJECT_NAME(item->data), "delcorekernel"))
            continue;

        g_autoptr(GstElement) element =
            gst_object_ref_sink(gst_element_factory_create(item->data, NULL));

        if (GST_IS_BASE_TRANSFORM(element) &&
            g_object_class_find_property(G_OBJECT_GET_CLASS(element), "backend"))
            g_ptr_array_add(names, g_strdup(GST_OBJECT_NAME(item->data)));
    }
    gst_plugin_feature_list_free(features);
    ck_assert_int_ge(names->len, 2);
    return names;
}

GST_START_TEST(linear_input_gives_the_same_pixels)
{
    g_autoptr(GPtrArray) names = list_filters();

    for (guint i = 0; i < names->len; i++) {
        for (gsize k = 0; k < G_N_ELEMENTS(nv12_forms); k++) {
            g_autofree char *description =
                g_strdup_printf("%s backend=%s", (char *)names->pdata[i], test_backend_name(__i__));
            g_autoptr(GstHarness) harness = test_harness_new(description, nv12_forms[k], NULL);
            g_autoptr(GstBuffer) output = process(harness);
            g_autoptr(GstCaps) caps = gst_pad_get_current_caps(harness->sinkpad);

            fail_if(is_dmabuf_caps(caps), "%s gives a sink with ANY caps DMABuf", description);
            assert_same_as_plain(output, description, NULL);
        }
    }
}
GST_END_TEST

GST_START_TEST(a_mosaic_gives_the_same_pixels)
{
#define MOSAIC ",format=rggb,width=64,height=72,framerate=30/1"
    g_autoptr(GstHarness) plain = test_harness_new("delcoredebayer", "video/x-bayer" MOSAIC, NULL);
    g_autoptr(GstHarness) other =
        test_harness_new("delcoredebayer", "video/x-bayer(memory:DMABuf)" MOSAIC, NULL);
    g_autoptr(GstBuffer) expected = process(plain);
    g_autoptr(GstBuffer) actual = process(other);

    assert_same_bytes(actual, expected, "delcoredebayer");
}
GST_END_TEST

#if GST_CHECK_VERSION(1, 16, 0)
/* One opaque input on a canvas of its size comes out as it went in. */
GST_START_TEST(the_compositor_takes_and_gives_every_form)
{
    g_autoptr(GstHarness) harness =
        gst_harness_new_with_padnames("delcorecompositor", "sink_0", "src");
    g_autoptr(GstBuffer) expected = new_input();
    GstBuffer *input = new_input();

    if (has_dmabufs())
        gst_harness_set_sink_caps_str(harness, nv12_forms[__i__]);
    gst_harness_set_src_caps_str(harness, nv12_forms[__i__]);
    GST_BUFFER_PTS(input) = 0;
    GST_BUFFER_DURATION(input) = GST_SECOND / 20;

    g_autoptr(GstBuffer) output = gst_harness_push_and_pull(harness, input);
    g_autoptr(GstCaps) caps = gst_pad_get_current_caps(harness->sinkpad);

    ck_assert_int_eq(is_dmabuf_caps(caps), has_dmabufs());
    ck_assert_int_eq(gst_is_dmabuf_memory(gst_buffer_peek_memory(output, 0)), has_dmabufs());
    assert_same_bytes(output, expected, "delcorecompositor");
}
GST_END_TEST
#endif

GST_START_TEST(tiled_input_is_refused)
{
    static const char *const tiled[] = {
        DMABUF ",format=NV12_64Z32," SIZE,
        DRM("NV12:0x0100000000000002") "," SIZE,
        DRM("NV12:0x00ffffffffffffff") "," SIZE,
    };
    static const char *const pass_opaque[] = {"delcoreconvert", "delcorebalance",
                                              "delcoredeinterlace", NULL};
    g_autoptr(GstCaps) opaque =
        gst_caps_from_string("video/x-raw(memory:GLMemory),format=NV12," SIZE);
    g_autoptr(GPtrArray) names = list_filters();

    for (guint i = 0; i < names->len; i++) {
        g_autoptr(GstHarness) harness = test_harness_new(names->pdata[i], NULL, NULL);

        /* The converter has GStreamer untile a format that is known by name. */
        for (gsize k = g_str_equal(names->pdata[i], "delcoreconvert"); k < G_N_ELEMENTS(tiled);
             k++) {
            g_autoptr(GstCaps) caps = gst_caps_from_string(tiled[k]);

            fail_if(gst_pad_peer_query_accept_caps(harness->srcpad, caps), "%s takes %s",
                    (char *)names->pdata[i], tiled[k]);
        }
        fail_unless(gst_pad_peer_query_accept_caps(harness->srcpad, opaque) ==
                        g_strv_contains(pass_opaque, names->pdata[i]),
                    "%s", (char *)names->pdata[i]);
    }
}
GST_END_TEST

static void check_output(const char *description, const char *form, const char *plain,
                         const char *lack)
{
    g_autoptr(GstHarness) harness = test_harness_new(description, NULL, form);
    g_autoptr(GstCaps) inputs = gst_pad_peer_query_caps(harness->srcpad, NULL);

    if (lack) {
        fail_unless(gst_caps_is_empty(inputs), "%s offers %s", description, form);
        test_assert_message(harness->element, GST_MESSAGE_WARNING, lack);
        return;
    }
    gst_harness_set_src_caps_str(harness, PLAIN_NV12);

    g_autoptr(GstBuffer) output = process(harness);
    g_autoptr(GstCaps) caps = gst_pad_get_current_caps(harness->sinkpad);
    GstMemory *memory = gst_buffer_peek_memory(output, 0);

    fail_unless(is_dmabuf_caps(caps) && gst_is_dmabuf_memory(memory));
    fail_unless(fcntl(gst_dmabuf_memory_get_fd(memory), F_GET_SEALS) < 0, "%s gives a memfd",
                description);
    fail_unless(!strstr(form, "DMA_DRM") || gst_buffer_get_video_meta(output));
    assert_same_as_plain(output, description, plain);
}

GST_START_TEST(only_dmabufs_go_out_as_dmabufs)
{
    const char *lack = has_dmabufs() ? NULL : "/dev/udmabuf";
    g_autoptr(GPtrArray) names = list_filters();

    for (gsize k = 0; k < G_N_ELEMENTS(nv12_forms); k++) {
        for (guint i = 0; i < names->len; i++)
            check_output(names->pdata[i], nv12_forms[k], PLAIN_NV12, lack);
        check_output("delcorebalance hue=0.5", nv12_forms[k], PLAIN_NV12, lack);
        check_output("delcoreconvert backend=cpu", nv12_forms[k], NULL, "cpu back end");
        check_output("delcorebalance output-memory=system", nv12_forms[k], NULL, "output-memory");
    }
    check_output("delcoreconvert", DMABUF ",format=BGRx,width=32",
                 "video/x-raw,format=BGRx,width=32", lack);
#if GST_CHECK_VERSION(1, 24, 0)
    check_output("delcoreconvert", DRM("{NV12:0x0100000000000002,XR24}"), "video/x-raw,format=BGRx",
                 lack);
#endif
}
GST_END_TEST

GST_START_TEST(plain_caps_are_preferred)
{
    g_autoptr(GstHarness) harness =
        test_harness_new("delcoreconvert", nv12_forms[0], DMABUF "; video/x-raw");
    g_autoptr(GstBuffer) output = process(harness);
    g_autoptr(GstCaps) caps = gst_pad_get_current_caps(harness->sinkpad);

    fail_if(is_dmabuf_caps(caps));
    ck_assert_int_eq(gst_buffer_get_size(output), NV12_BYTES);
}
GST_END_TEST

GST_START_TEST(only_dmabufs_are_proposed_as_dmabufs)
{
    g_autofree char *description =
        g_strdup_printf("delcorebalance hue=0.5 backend=%s", test_backend_name(__i__));
    const guint n_offers = __i__ == 0 && has_dmabufs();

    for (gsize k = 0; k < G_N_ELEMENTS(nv12_forms); k++) {
        g_autoptr(GstHarness) harness = test_harness_new(description, nv12_forms[k], NULL);
        g_autoptr(GstCaps) caps = gst_caps_from_string(nv12_forms[k]);
        g_autoptr(GstQuery) query = gst_query_new_allocation(caps, TRUE);
        g_autoptr(GstBufferPool) pool = NULL;
        g_autoptr(GstBuffer) buffer = NULL;

        fail_unless(gst_pad_peer_query(harness->srcpad, query));
        fail_unless(gst_query_find_allocation_meta(query, GST_VIDEO_META_API_TYPE, NULL));
        ck_assert_int_eq(gst_query_get_n_allocation_pools(query), n_offers);
        ck_assert_int_eq(gst_query_get_n_allocation_params(query), n_offers);
        if (!n_offers)
            continue;
        gst_query_parse_nth_allocation_pool(query, 0, &pool, NULL, NULL, NULL);
        fail_unless(gst_buffer_pool_set_active(pool, TRUE));
        ck_assert_int_eq(gst_buffer_pool_acquire_buffer(pool, &buffer, NULL), GST_FLOW_OK);
        fail_unless(gst_is_dmabuf_memory(gst_buffer_peek_memory(buffer, 0)));
        ck_assert_int_eq(gst_buffer_get_size(buffer), NV12_BYTES);
        gst_buffer_pool_set_active(pool, FALSE);
    }
}
GST_END_TEST

GST_START_TEST(system_memory_never_goes_out_as_dmabufs)
{
    g_setenv("DELCORE_EMULATOR", "cma=1M", TRUE);

    g_autoptr(GstHarness) harness =
        test_harness_new("delcoreconvert", PLAIN_NV12, DMABUF ",format=BGRx,width=1024,height=768");

    ck_assert_int_eq(gst_harness_push(harness, new_input()),
                     has_dmabufs() ? GST_FLOW_ERROR : GST_FLOW_NOT_NEGOTIATED);
    ck_assert_int_eq(gst_harness_buffers_received(harness), 0);
    if (has_dmabufs())
        test_assert_message(harness->element, GST_MESSAGE_ERROR, "3145728 bytes");
}
GST_END_TEST

static Suite *dmabuf_suite(void)
{
    Suite *suite = suite_create("dmabuf");
    TCase *test_case = test_suite_add_case(suite, "caps");

    tcase_add_loop_test(test_case, linear_input_gives_the_same_pixels, 0, TEST_N_BACKENDS);
    tcase_add_test(test_case, a_mosaic_gives_the_same_pixels);
#if GST_CHECK_VERSION(1, 16, 0)
    tcase_add_loop_test(test_case, the_compositor_takes_and_gives_every_form, 0,
                        G_N_ELEMENTS(nv12_forms));
#endif
    tcase_add_test(test_case, tiled_input_is_refused);
    tcase_add_test(test_case, only_dmabufs_go_out_as_dmabufs);
    tcase_add_test(test_case, plain_caps_are_preferred);
    tcase_add_loop_test(test_case, only_dmabufs_are_proposed_as_dmabufs, 0, TEST_N_BACKENDS);
    tcase_add_test(test_case, system_memory_never_goes_out_as_dmabufs);
    return suite;
}

GST_CHECK_MAIN(dmabuf)
