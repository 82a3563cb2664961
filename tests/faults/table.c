/* Keeps the table of subjects complete. */
#include "tests/faults/subjects.h"

GST_START_TEST(every_element_that_processes_is_in_the_table)
{
    GList *features = gst_registry_get_feature_list_by_plugin(gst_registry_get(), "delcore");
    guint n_found = 0;

    for (const GList *item = features; item; item = item->next) {
        const char *name = GST_OBJECT_NAME(item->data);

        /* The link monitor has no back end, and leaves buffers alone. */
        if (!GST_IS_ELEMENT_FACTORY(item->data) || g_str_equal(name, "delcorelinkmon"))
            continue;
        fail_unless(subject_find(name), "%s needs a line in tests/faults/subjects.c", name);
        n_found++;
    }
    gst_plugin_feature_list_free(features);
    ck_assert_uint_gt(n_found, 0);
}
GST_END_TEST

static Suite *table_suite(void)
{
    Suite *suite = suite_create("table");

    tcase_add_test(test_suite_add_case(suite, "table"),
                   every_element_that_processes_is_in_the_table);
    return suite;
}

GST_CHECK_MAIN(table)
