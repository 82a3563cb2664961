/* The monitor, through the public API, on a clock of the test's own. */
#include "tests/link-health/cases.h"
#include "tests/link-health/tree.h"

#include <delcore/delcore.h>

/* "EVENT VERDICT" for each event of a sample at @seconds. */
static char *sample(DelcoreLinkMonitor *monitor, gdouble seconds)
{
    const GPtrArray *events = delcore_link_monitor_sample(monitor, (gint64)(seconds * 1e6));
    GString *text = g_string_new(NULL);

    for (guint i = 0; i < events->len; i++) {
        const DelcoreLinkEvent *event = events->pdata[i];

        g_string_append_printf(text, "%s%s %s", i ? ", " : "",
                               delcore_link_event_type_name(event->type),
                               delcore_link_verdict_name(event->link->verdict));
    }
    return g_string_free(text, FALSE);
}

#define expect_text(call, expected)                                                                \
    G_STMT_START                                                                                   \
    {                                                                                              \
        g_autofree char *found = call;                                                             \
        g_assert_cmpstr(found, ==, expected);                                                      \
    }                                                                                              \
    G_STMT_END
#define expect(seconds, events) expect_text(sample(monitor, seconds), events)
#define expect_links(links) expect_text(summarise(delcore_link_monitor_get_links(monitor)), links)

static const DelcoreLink *first_link(const DelcoreLinkMonitor *monitor)
{
    return delcore_link_monitor_get_links(monitor)->pdata[0];
}

static void test_bad_root(void)
{
    g_autoptr(GError) error = NULL;

    g_assert_null(delcore_link_monitor_new("/nonexistent", NULL, &error));
    g_assert_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID);
    g_assert_true(g_str_has_prefix(error->message, "/nonexistent has no sys"));
    delcore_link_monitor_free(NULL);
}

static void test_changes(void)
{
    g_autoptr(Tree) tree = tree_new();
    g_autoptr(DelcoreLinkMonitor) monitor = delcore_link_monitor_new(tree, NULL, NULL);

    expect(0, "");
    g_assert_cmpint(delcore_link_monitor_get_verdict(monitor), ==, DELCORE_LINK_UNKNOWN);
    tree_add_link(tree, GEN3_X4);
    tree_add_hca(tree);
    expect(1, "found healthy, found healthy");
    expect(2, "");
    tree_add_link(tree, "8.0 GT/s PCIe x2");
    expect(3, "changed degraded");
    g_assert_cmpint(delcore_link_monitor_get_verdict(monitor), ==, DELCORE_LINK_DEGRADED);
    tree_add_link(tree, "8.0 GT/s PCIe x1");
    expect(4, "changed degraded");
    expect(5, "");
    tree_add_link(tree, GEN3_X4);
    expect(6, "changed healthy");
}

static void test_vanishing(void)
{
    g_autoptr(Tree) tree = tree_new();
    g_autoptr(DelcoreLinkMonitor) monitor = delcore_link_monitor_new(tree, NULL, NULL);

    tree_add_function(tree, PORT, "0x060400", GEN3_X4, "2.5 GT/s PCIe x0");
    expect(0, "found healthy");
    tree_add_link(tree, GEN3_X4);
    expect(1, "found healthy");
    /* Its port stays behind, and must not pass for an empty slot. */
    tree_remove(tree, CARD);
    expect(2, "vanished down");
    expect(3, "");
    expect_links("0000:01:00.0 down vanished - -");
    tree_add_link(tree, GEN3_X4);
    expect(4, "found healthy, flapped healthy");
    tree_add_hca(tree);
    expect(5, "found healthy");
    tree_remove(tree, "class");
    tree_remove(tree, "devices");
    expect(6, "vanished down, vanished down");
}

static void test_port_becomes_readable(void)
{
    g_autoptr(Tree) tree = tree_new();
    g_autoptr(DelcoreLinkMonitor) monitor = delcore_link_monitor_new(tree, NULL, NULL);

    tree_add_function(tree, CARD, "0x040000", GEN3_X4, GEN3_X4);
    expect(0, "found healthy");
    tree_add_link(tree, GEN3_X4);
    expect(1, "");
    tree_remove(tree, PORT "/max_link_width");
    tree_remove(tree, PORT "/current_link_width");
    expect(2, "");
    expect_links("0000:01:00.0 healthy ok 4 8 GT/s");
}

static void test_short_and_long_polling(void)
{
    g_autoptr(Tree) tree = tree_new();
    g_autoptr(DelcoreLinkMonitor) monitor = delcore_link_monitor_new(tree, NULL, NULL);

    tree_add_hca(tree);
    expect(0, "found healthy");
    tree_set_hca(tree, "1: DOWN", "2: Polling");
    expect(10, "changed unknown");
    tree_set_hca(tree, "2: INIT", "5: LinkUp");
    expect(14.999, "");
    tree_add_hca(tree);
    expect(15, "changed healthy, flapped healthy");

    tree_set_hca(tree, "1: DOWN", "2: Polling");
    expect(100, "changed unknown");
    expect(104.999, "");
    expect(105, "changed down, stuck down");
    expect(200, "");
    expect_links("hca_0/1 down polling - -");
}

static void test_polling_from_the_start(void)
{
    g_autoptr(Tree) tree = tree_new();
    g_autoptr(DelcoreLinkMonitor) monitor = delcore_link_monitor_new(tree, NULL, NULL);

    delcore_link_monitor_set_polling_limit(monitor, 2 * G_TIME_SPAN_SECOND);
    tree_set_hca(tree, "1: DOWN", "2: Polling");
    expect(0, "found down");
    expect(1, "");
    expect(2, "stuck down");
    /* Coming up for the first time is no flap. */
    tree_add_hca(tree);
    expect(3, "changed healthy");
}

static void test_recovery_must_last(void)
{
    static const char ltssm[] = "kernel/debug/dwc_pcie_a.pcie/ltssm_status";
    g_autoptr(Tree) tree = tree_new();
    g_autoptr(DelcoreLinkMonitor) monitor = delcore_link_monitor_new(tree, NULL, NULL);

    tree_write(tree, ltssm, "L0 (0x11)");
    expect(0, "found healthy");
    tree_write(tree, ltssm, "RCVRY_LOCK (0x0d)");
    expect(1, "");
    tree_write(tree, ltssm, "L1_IDLE (0x14)");
    expect(2, "");
    tree_write(tree, ltssm, "RCVRY_SPEED (0x0e)");
    expect(3, "");
    expect(8, "changed degraded, stuck degraded");
}

static void test_flaps(void)
{
    g_autoptr(Tree) tree = tree_new();
    g_autoptr(DelcoreLinkMonitor) monitor = delcore_link_monitor_new(tree, NULL, NULL);

    tree_add_hca(tree);
    tree_write(tree, HCA "/counters/link_downed", "7");
    expect(0, "found healthy");
    /* One outage that both the samples and the counter see, then two between samples. */
    tree_set_hca(tree, "1: DOWN", "3: Disabled");
    tree_write(tree, HCA "/counters/link_downed", "8");
    expect(1, "changed down");
    tree_add_hca(tree);
    expect(2, "changed healthy, flapped healthy");
    tree_write(tree, HCA "/counters/link_downed", "9");
    expect(3, "flapped healthy");
    tree_write(tree, HCA "/counters/link_downed", "10");
    expect(4, "changed degraded, flapped degraded");
    expect_links("hca_0/1 degraded flapping 4 EDR");
    expect(61.999, "");
    expect(62, "changed healthy");
    g_assert_cmpuint(first_link(monitor)->flaps, ==, 3);
}

static void test_counter_rates(void)
{
    g_autoptr(Tree) tree = tree_new();
    g_autoptr(DelcoreLinkMonitor) monitor = delcore_link_monitor_new(tree, NULL, NULL);

    tree_add_link(tree, GEN3_X4);
    tree_write(tree, PORT "/aer_dev_correctable", "TOTAL_ERR_COR 50");
    expect(0, "found healthy");
    tree_write(tree, PORT "/aer_dev_correctable", "TOTAL_ERR_COR 59");
    expect(2, "errors healthy");
    g_assert_cmpfloat(((DelcoreLinkCounter *)first_link(monitor)->counters->pdata[0])->rate, ==,
                      4.5);
    tree_write(tree, CARD "/aer_dev_correctable", "TOTAL_ERR_COR 1");
    expect(3, "changed degraded, errors degraded");
    expect(30, "");
    expect(62, "changed healthy");
}

static void test_saturated_and_reset_counters(void)
{
    g_autoptr(Tree) tree = tree_new();
    g_autoptr(DelcoreLinkMonitor) monitor = delcore_link_monitor_new(tree, NULL, NULL);

    tree_add_hca(tree);
    tree_write(tree, HCA "/counters/symbol_error", "65535");
    tree_write(tree, HCA "/counters/port_xmit_discards", "65534");
    tree_write(tree, HCA "/counters/port_xmit_data", "100");
    expect(0, "found degraded, saturated degraded");
    tree_write(tree, HCA "/counters/port_xmit_data", "90000");
    expect(1, "");
    tree_write(tree, HCA "/counters/symbol_error", "2");
    expect(2, "changed healthy, reset healthy");
    tree_write(tree, HCA "/counters/port_xmit_discards", "65535");
    expect(3, "errors healthy, saturated healthy");
    /* A failed read is no reset, and the next good one no growth. */
    tree_write(tree, HCA "/counters/symbol_error", "N/A (no PMA)");
    expect(4, "");
    tree_write(tree, HCA "/counters/symbol_error", "50");
    expect(5, "");
}

static void test_slower_than_before(void)
{
    g_autoptr(Tree) tree = tree_new();
    g_autoptr(DelcoreLinkMonitor) monitor = delcore_link_monitor_new(tree, NULL, NULL);

    tree_add_hca(tree);
    expect(0, "found healthy");
    tree_write(tree, HCA "/rate", "56 Gb/sec (4X FDR)");
    expect(1, "changed degraded");
    expect_links("hca_0/1 degraded slower-than-before 4 FDR");
}

static void test_choosing_links(void)
{
    static const char card[] = "0000:01:00.0 healthy ok 4 8 GT/s",
                      hca[] = "hca_0/1 healthy ok 4 EDR";
    static const char *const cases[][2] = {
        {"0000:01:00.0", card},
        {"01:00.0", card},
        {"00:01.0", card},
        {"hca_0", hca},
        {"hca_0/1", hca},
        {" hca_0:1 ,, hca_*", hca},
        {"0A:00.0,0a:00.0", "0a:00.0 unknown missing - -"},
    };
    g_autoptr(Tree) tree = tree_new();

    tree_add_link(tree, GEN3_X4);
    tree_add_hca(tree);
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(DelcoreLinkMonitor) monitor = delcore_link_monitor_new(tree, cases[i][0], NULL);

        delcore_link_monitor_sample(monitor, 0);
        expect_links(cases[i][1]);
    }
}

static void test_links_above(void)
{
    g_autoptr(Tree) tree = tree_new();
    g_autoptr(DelcoreLinkMonitor) monitor = delcore_link_monitor_new(tree, "hca_0", NULL);

    tree_add_switch(tree, "8.0 GT/s PCIe x8");
    tree_add_hca(tree);
    tree_plug_hca(tree, FAR_CARD);
    tree_write(tree, HCA "/rate", "40 Gb/sec (4X QDR)");
    expect(0, "found healthy, found healthy, found healthy");
    tree_add_switch(tree, "2.5 GT/s PCIe x1");
    expect(1, "changed degraded, changed degraded, changed degraded");
    expect_links(
        "0000:01:00.0 degraded narrow 1 2.5 GT/s; 0000:03:00.0 degraded upstream 8 8 GT/s; "
        "hca_0/1 degraded host-limited 4 QDR");
    tree_add_switch(tree, "8.0 GT/s PCIe x8");
    expect(2, "changed healthy, changed healthy, changed healthy");
}

static void test_chosen_link_comes_late(void)
{
    g_autoptr(Tree) tree = tree_new();
    g_autoptr(DelcoreLinkMonitor) monitor = delcore_link_monitor_new(tree, "hca_0", NULL);

    expect(0, "found unknown");
    expect(1, "");
    tree_add_hca(tree);
    expect(2, "found healthy");
    tree_remove(tree, "class");
    expect(3, "vanished down");
    expect_links("hca_0/1 down vanished - -");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    /* A test that fails still removes its tree. */
    g_test_set_nonfatal_assertions();
    g_test_add_func("/monitor/bad-root", test_bad_root);
    g_test_add_func("/monitor/changes", test_changes);
    g_test_add_func("/monitor/vanishing", test_vanishing);
    g_test_add_func("/monitor/short-and-long-polling", test_short_and_long_polling);
    g_test_add_func("/monitor/polling-from-the-start", test_polling_from_the_start);
    g_test_add_func("/monitor/recovery-must-last", test_recovery_must_last);
    g_test_add_func("/monitor/port-becomes-readable", test_port_becomes_readable);
    g_test_add_func("/monitor/flaps", test_flaps);
    g_test_add_func("/monitor/counter-rates", test_counter_rates);
    g_test_add_func("/monitor/saturated-and-reset-counters", test_saturated_and_reset_counters);
    g_test_add_func("/monitor/slower-than-before", test_slower_than_before);
    g_test_add_func("/monitor/choosing-links", test_choosing_links);
    g_test_add_func("/monitor/links-above", test_links_above);
    g_test_add_func("/monitor/chosen-link-comes-late", test_chosen_link_comes_late);
    return g_test_run();
}
