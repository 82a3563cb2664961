/* What gst-inspect-1.0 shows of every element, and the errors that they share. */
#include "tests/inspect/listing.h"
#include "tests/support/element.h"

#include <string.h>

#define MUTABILITY (GST_PARAM_MUTABLE_READY | GST_PARAM_MUTABLE_PAUSED | GST_PARAM_MUTABLE_PLAYING)

static gboolean has_pad_for(GstElementClass *klass, const char *media)
{
    const GstPadTemplate *always = gst_element_class_get_pad_template(klass, "src");
    const GstCaps *caps =
        (always ? always : gst_element_class_get_pad_template(klass, "src_%u"))->caps;

    return gst_caps_get_size(caps) > 0 &&
           gst_structure_has_name(gst_caps_get_structure(caps, 0), media);
}

GST_START_TEST(metadata)
{
    g_autoptr(GPtrArray) factories = listing_get_factories();
    g_autoptr(GHashTable) descriptions = g_hash_table_new(g_str_hash, g_str_equal);

    for (guint i = 0; i < factories->len; i++) {
        GstElementFactory *factory = factories->pdata[i];
        GstElementClass *klass = listing_get_class(factory);
        const char *name = GST_OBJECT_NAME(factory);
        const char *kind = gst_element_class_get_metadata(klass, GST_ELEMENT_METADATA_KLASS);
        const char *text = gst_element_class_get_metadata(klass, GST_ELEMENT_METADATA_DESCRIPTION);
        const gboolean has_backend =
            !!g_object_class_find_property(G_OBJECT_CLASS(klass), "backend");

        fail_unless(g_str_has_prefix(name, "delcore"), "%s", name);
        fail_unless(gst_plugin_feature_get_rank(GST_PLUGIN_FEATURE(factory)) == GST_RANK_NONE,
                    "%s has a rank", name);
        fail_unless(!!strstr(kind, "Video") == has_pad_for(klass, "video/x-raw") &&
                        !!strstr(kind, "Audio") == has_pad_for(klass, "audio/x-raw") &&
                        !!strstr(kind, "Hardware") == has_backend,
                    "%s is no %s", name, kind);
        fail_unless(strchr(text, ' ') && g_hash_table_add(descriptions, (char *)text),
                    "%s needs a description of its own", name);
        ck_assert_str_eq(gst_element_class_get_metadata(klass, GST_ELEMENT_METADATA_AUTHOR),
                         "The gst-delcore authors");
    }
}
GST_END_TEST

static void check_properties(GObject *object)
{
    g_autoptr(GPtrArray) properties = listing_get_properties(G_OBJECT_TYPE(object));

    for (guint i = 0; i < properties->len; i++) {
        GParamSpec *pspec = properties->pdata[i];
        const char *blurb = g_param_spec_get_blurb(pspec);
        g_autofree char *name = g_strjoin(":", G_OBJECT_TYPE_NAME(object), pspec->name, NULL);
        g_auto(GValue) value = G_VALUE_INIT;

        fail_unless(blurb && strchr(blurb, ' ') &&
                        g_ascii_strcasecmp(blurb, g_param_spec_get_nick(pspec)) != 0,
                    "%s needs a blurb", name);
        if (!(pspec->flags & G_PARAM_WRITABLE))
            continue;
        fail_unless(pspec->flags & MUTABILITY, "%s does not say when it may change", name);
        fail_unless(!(pspec->flags & GST_PARAM_CONTROLLABLE) ||
                        pspec->flags & GST_PARAM_MUTABLE_PLAYING,
                    "%s is controllable, but not while playing", name);
        g_object_get_property(object, pspec->name, g_value_init(&value, pspec->value_type));
        fail_unless(pspec->value_type == GST_TYPE_ARRAY || g_param_value_defaults(pspec, &value),
                    "%s does not start at its default", name);
    }
}

GST_START_TEST(properties)
{
    g_autoptr(GPtrArray) factories = listing_get_factories();

    for (guint i = 0; i < factories->len; i++) {
        g_autoptr(GstElement) element =
            gst_object_ref_sink(gst_element_factory_create(factories->pdata[i], NULL));

        check_properties(G_OBJECT(element));
        for (const GList *link = gst_element_get_pad_template_list(element); link;
             link = link->next) {
            if (GST_PAD_TEMPLATE_PRESENCE(link->data) != GST_PAD_REQUEST)
                continue;

            g_autoptr(GstPad) pad = gst_element_request_pad(element, link->data, NULL, NULL);

            check_properties(G_OBJECT(pad));
            gst_element_release_request_pad(element, pad);
        }
    }
}
GST_END_TEST

static const struct {
    const char *emulator, *settings;
    GstResourceError code;
    const char *advice;
} failures[] = {
    {"", "backend=dsp device=absent", GST_RESOURCE_ERROR_NOT_FOUND, "emulator and cpu"},
    {"pl330", "", GST_RESOURCE_ERROR_NOT_FOUND, "delcore info"},
    {"fault=error@1", "", GST_RESOURCE_ERROR_FAILED, "delcore selftest"},
    {"fault=hang@1", "timeout=10000000", GST_RESOURCE_ERROR_FAILED, "raise timeout"},
    {"cma=4K", "", GST_RESOURCE_ERROR_NO_SPACE_LEFT, "raise cma="},
};

GST_START_TEST(errors_say_what_to_do)
{
    g_autofree char *description =
        g_strdup_printf("videotestsrc ! delcorebalance invert=true fallback=false %s ! fakesink",
                        failures[__i__].settings);
    g_autoptr(GError) error = NULL;

    g_setenv("DELCORE_EMULATOR", failures[__i__].emulator, TRUE);

    GstElement *pipeline = gst_parse_launch(description, NULL);

    gst_element_set_state(pipeline, GST_STATE_PLAYING);

    g_autoptr(GstMessage) message = gst_bus_timed_pop_filtered(
        GST_ELEMENT_BUS(pipeline), GST_CLOCK_TIME_NONE, GST_MESSAGE_ERROR);

    gst_message_parse_error(message, &error, NULL);
    g_assert_error(error, GST_RESOURCE_ERROR, (gint)failures[__i__].code);
    fail_unless(strstr(error->message, failures[__i__].advice), "%s", error->message);
    test_stop(pipeline);
}
GST_END_TEST

static Suite *inspection_suite(void)
{
    Suite *suite = suite_create("inspection");
    TCase *test_case = test_suite_add_case(suite, "inspection");

    tcase_add_test(test_case, metadata);
    tcase_add_test(test_case, properties);
    tcase_add_loop_test(test_case, errors_say_what_to_do, 0, G_N_ELEMENTS(failures));
    return suite;
}

GST_CHECK_MAIN(inspection)
