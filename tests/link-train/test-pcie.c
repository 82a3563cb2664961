/* Two PCIe ports against each other. */
#include "tests/link-train/suites.h"
#include "tests/link-train/timeline.h"

static void expect_width(const char *settings, guint width)
{
    g_autoptr(DelcoreTraining) run = run_pcie("%s", settings);

    g_assert_cmpuint(delcore_training_get_width(run), ==, width);
    g_assert_cmpint(g_str_equal(delcore_training_get_state(run, LOCAL), "L0"), ==, width > 0);
}

static void test_healthy_link(void)
{
    g_autoptr(DelcoreTraining) run = run_pcie("lanes=8 partner-lanes=4 fault=invert:2");

    for (DelcoreTrainingPort port = LOCAL; port <= PARTNER; port++) {
        g_autofree char *path = path_of(run, port, DELCORE_TRAINING_STEP_PHYSICAL);

        g_assert_cmpstr(path, ==,
                        "Detect.Active Polling.Active Polling.Configuration "
                        "Configuration.Linkwidth.Start Configuration.Linkwidth.Accept "
                        "Configuration.Lanenum.Wait Configuration.Lanenum.Accept "
                        "Configuration.Complete Configuration.Idle L0");
        g_assert_cmpuint(count_events(run, port, "polarity"), ==, port == LOCAL);
    }
    g_assert_cmpuint(count_events(run, LOCAL, "polarity of lane 2"), ==, 1);
    g_assert_cmpuint(delcore_training_get_width(run), ==, 4);
    g_assert_cmpstr(delcore_training_get_speed(run), ==, "2.5 GT/s");
    g_assert_null(delcore_training_get_logical_state(run, LOCAL));
    /* 1024 TS1 take 65.536 us; settling and SKP ordered sets add a little. */
    g_assert_cmpint(first_stay(run, LOCAL, "Polling.Active"), >=, 65536);
    g_assert_cmpint(first_stay(run, LOCAL, "Polling.Active"), <, 66100);
}

static void test_widths(void)
{
    expect_width("lanes=1", 1);
    expect_width("lanes=12", 12);
    expect_width("lanes=32 fault=invert:31", 32);
    expect_width("lanes=2 partner-lanes=16", 2);
    expect_width("lanes=16 partner-lanes=1", 1);
    expect_width("lanes=12 partner-lanes=16", 8);
    expect_width("lanes=16 partner-lanes=12", 8);
    expect_width("lanes=8 partner-lanes=4 few-widths", 1);
    expect_width("lanes=4 few-widths", 4);
}

static void test_reversal(void)
{
    expect_width("fault=reverse", 0);
    expect_width("fault=reverse lane-reversal", 4);
    expect_width("lanes=8 partner-lanes=2 fault=reverse lane-reversal", 2);
    expect_width("lanes=2 partner-lanes=8 fault=reverse lane-reversal", 2);
    expect_width("fault=dead:0", 0);
    expect_width("fault=dead:0 lane-reversal", 2);
    expect_width("lanes=8 fault=dead:1 lane-reversal", 4);
}

/* Whatever else is wrong, the width is the largest power of two below the first broken lane. */
static void test_random_faults(void)
{
    static const char *const kinds[] = {"invert", "invert", "dead", "noise", "open"};
    g_autoptr(GRand) random = g_rand_new_with_seed(4);

    for (guint round = 0; round < 40; round++) {
        guint lanes = 2u << g_rand_int_range(random, 0, 3);
        guint partner_lanes = 2u << g_rand_int_range(random, 0, 3);
        guint common = MIN(lanes, partner_lanes), width = common;
        g_autoptr(GString) settings = g_string_new(NULL);

        g_string_printf(settings, "lanes=%u partner-lanes=%u", lanes, partner_lanes);
        for (guint i = 0; i < 1 + round % 3; i++) {
            const char *kind = kinds[g_rand_int_range(random, 0, G_N_ELEMENTS(kinds))];
            gboolean harmless = g_str_equal(kind, "invert");
            guint lane = g_rand_int_range(random, !harmless, common);

            g_string_append_printf(settings, " fault=%s%s:%u",
                                   g_rand_boolean(random) ? "partner-" : "", kind, lane);
            while (!harmless && width > lane)
                width /= 2;
        }
        expect_width(settings->str, width);
    }
}

static void test_dead_lane(void)
{
    g_autoptr(DelcoreTraining) narrow = run_pcie("fault=dead:2");
    g_autoptr(DelcoreTraining) looping = run_pcie("fault=dead:2 required-lanes=all duration=70ms");
    g_autofree char *path = path_of(looping, LOCAL, DELCORE_TRAINING_STEP_PHYSICAL);

    g_assert_cmpint(first_stay(narrow, LOCAL, "Polling.Active"), ==, 24 * MS);
    assert_contains(delcore_training_get_summary(narrow), "lane 2 did not train");
    g_assert_true(g_str_has_prefix(path, "Detect.Active Polling.Active Polling.Compliance "
                                         "Polling.Active Polling.Compliance"));
    assert_contains(delcore_training_get_summary(looping), "lane 2 had a receiver but never left");
    expect_width("fault=dead:2 required-lanes=0,1", 2);
    expect_width("fault=noise:2 required-lanes=all", 2);
}

static void test_noise(void)
{
    g_autoptr(DelcoreTraining) run = run_pcie("lanes=1 fault=noise:0 duration=30ms");

    g_assert_cmpint(first_stay(run, LOCAL, "Polling.Active"), ==, 24 * MS);
    assert_contains(find_step(run, LOCAL, "Polling.Active", "Detect.Quiet")->reason,
                    "bit lock but no symbol lock on lane 0");
}

static void test_empty_slot(void)
{
    g_autoptr(DelcoreTraining) run = run_pcie("partner-lanes=0");

    assert_ends_in(run, "Detect.Quiet");
    g_assert_null(find_step(run, LOCAL, NULL, "Polling.Active"));
    g_assert_null(delcore_training_get_state(run, PARTNER));
    g_assert_null(delcore_training_get_speed(run));
    expect_width("fault=unplug@0-500ms", 4);
}

static void test_test_load(void)
{
    g_autoptr(DelcoreTraining) run = run_pcie("fault=test-load");
    g_autoptr(DelcoreTraining) pulsed =
        run_pcie("fault=test-load fault=pulse@40ms fault=pulse@70ms");

    assert_ends_in(run, "Polling.Compliance");
    g_assert_cmpint(first_stay(run, LOCAL, "Polling.Active"), ==, 24 * MS);
    g_assert_cmpstr(delcore_training_get_speed(run), ==, "2.5 GT/s");
    g_assert_cmpuint(count_events(pulsed, LOCAL, "-6 dB, transmit margin 0 (setting #3)"), ==, 1);
    g_assert_cmpstr(delcore_training_get_speed(pulsed), ==, "5 GT/s");
}

static void test_no_ts2(void)
{
    g_autoptr(DelcoreTraining) run = run_pcie("lanes=1 fault=no-ts2");

    g_assert_cmpint(first_stay(run, LOCAL, "Polling.Configuration"), ==, 48 * MS);
    g_assert_cmpstr(find_step(run, LOCAL, "Polling.Configuration", NULL)->to, ==, "Detect.Quiet");
    g_assert_null(find_step(run, PARTNER, NULL, "Configuration.Linkwidth.Start"));
    expect_width("lanes=1 fault=no-ts2@0-70ms", 1);
}

static void test_enter_compliance(void)
{
    g_autoptr(DelcoreTraining) run =
        run_pcie("lanes=1 fault=enter-compliance max-speed=8 preset=7 margin=3 duration=20ms");
    g_autoptr(DelcoreTraining) freed =
        run_pcie("fault=enter-compliance@0-20ms fault=partner-enter-compliance");

    assert_ends_in(run, "Polling.Compliance");
    g_assert_cmpstr(delcore_training_get_speed(run), ==, "8 GT/s");
    g_assert_cmpint(detail_of(run, "preset"), ==, 7);
    g_assert_cmpint(detail_of(run, "transmit_margin"), ==, 3);
    /* The partner listens at 2.5 GT/s. */
    g_assert_cmpuint(count_events(run, PARTNER, "bit lock and symbol lock"), ==, 0);
    assert_ends_in(freed, "L0");
    assert_contains(find_step(freed, PARTNER, "Polling.Compliance", NULL)->reason, "an EIOS came");
}

static void test_compliance_receive(void)
{
    g_autoptr(DelcoreTraining) run =
        run_pcie("lanes=1 fault=compliance-receive fault=invert:0 max-speed=16 preset=1");

    assert_ends_in(run, "Polling.Compliance");
    g_assert_cmpint(first_stay(run, LOCAL, "Polling.Active"), ==, 24 * MS);
    g_assert_cmpuint(
        count_events(run, LOCAL, "modified compliance pattern at 5 GT/s, de-emphasis -3.5"), ==, 1);
    g_assert_cmpuint(count_events(run, LOCAL, "pattern lock on lane 0"), ==, 1);
    g_assert_cmpuint(count_events(run, PARTNER, "pattern lock on lane 0"), ==, 1);
    expect_width(
        "lanes=1 fault=compliance-receive@0-50ms fault=detect@50ms fault=partner-detect@50ms", 1);
}

/* The same TS1 without their Loopback bit lead to Polling.Compliance, as above. */
static void test_loopback_bit(void)
{
    g_autoptr(DelcoreTraining) run = run_pcie("lanes=1 fault=loopback");
    g_autoptr(DelcoreTraining) tested = run_pcie("lanes=1 fault=loopback fault=compliance-receive");

    assert_contains(find_step(run, LOCAL, "Polling.Active", "Polling.Configuration")->reason,
                    "Loopback bit");
    assert_ends_in(run, "L0");
    g_assert_cmpstr(find_step(tested, LOCAL, "Polling.Active", NULL)->to, ==,
                    "Polling.Configuration");
}

void add_pcie_tests(void)
{
    g_test_add_func("/pcie/healthy-link", test_healthy_link);
    g_test_add_func("/pcie/widths", test_widths);
    g_test_add_func("/pcie/reversal", test_reversal);
    g_test_add_func("/pcie/random-faults", test_random_faults);
    g_test_add_func("/pcie/dead-lane", test_dead_lane);
    g_test_add_func("/pcie/noise", test_noise);
    g_test_add_func("/pcie/empty-slot", test_empty_slot);
    g_test_add_func("/pcie/test-load", test_test_load);
    g_test_add_func("/pcie/no-ts2", test_no_ts2);
    g_test_add_func("/pcie/enter-compliance", test_enter_compliance);
    g_test_add_func("/pcie/compliance-receive", test_compliance_receive);
    g_test_add_func("/pcie/loopback-bit", test_loopback_bit);
}
