/* Detect, Polling.Active and Polling.Configuration, on each side of every threshold. */
#include "tests/link-train/bench.h"
#include "tests/link-train/suites.h"

#define ACTIVE "Polling.Active"
#define COMPLIANCE "Polling.Compliance"
#define CONFIGURATION "Polling.Configuration"
#define QUIET "Detect.Quiet"
#define LINKWIDTH "Configuration.Linkwidth.Start"
/* Enough for 1024 TS1 and the SKP ordered sets between them. */
#define POLLING_NS (1040 * SET_NS)

static void test_quiet_lasts_12_ms(void)
{
    g_autoptr(Bench) bench = bench_new(1, PCIE_5_GT);

    bench_expect_timeout(bench, 12 * MS, "Detect.Active");
    g_assert_cmpuint(bench_count(bench, 0, 0, (TrainSymbol[]){SILENT}, 1), ==, bench->probe->len);
}

static void test_quiet_ends_on_any_signal(void)
{
    g_autoptr(Bench) bench = bench_new(4, PCIE_5_GT);

    bench_wait(bench, 100);
    assert_state(bench, QUIET);
    bench->driven = 0x8;
    bench_wait(bench, SYMBOL_NS);
    assert_state(bench, "Detect.Active");
}

static void test_detection(void)
{
    static const struct {
        TrainLanes first, second;
        const char *next;
    } cases[] = {
        {0xf, 0xf, ACTIVE}, {0x0, 0x0, QUIET}, {0x3, 0x3, ACTIVE},
        {0x3, 0x1, QUIET},  {0x3, 0xf, QUIET}, {0x3, 0x6, QUIET},
    };

    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Bench) bench = bench_new(4, PCIE_5_GT);

        bench->port.terminated = cases[i].first;
        bench_leap(bench, 12 * MS);
        bench_wait(bench, SYMBOL_NS);
        bench->port.terminated = cases[i].second;
        /* The 12 ms run from the first look, a symbol into the state. */
        if (cases[i].first == 0x3)
            bench_expect_timeout(bench, 12 * MS + SYMBOL_NS, cases[i].next);
        assert_state(bench, cases[i].next);
    }
}

static void test_timer_slack(void)
{
    g_autoptr(Bench) bench = bench_new(1, PCIE_5_GT);

    bench->port.design.timer_slack = 50;
    bench_pass_detect(bench);
    bench_expect_timeout(bench, 36 * MS, COMPLIANCE);
}

static void test_ts1_on_detected_lanes(void)
{
    g_autoptr(Bench) bench = bench_new(4, PCIE_2_5_GT);

    bench->port.terminated = 0x5;
    bench_leap(bench, 12 * MS);
    bench_wait(bench, SYMBOL_NS);
    bench_leap(bench, 12 * MS + SYMBOL_NS);
    bench_wait(bench, 10 * SET_NS);
    for (guint lane = 0; lane < 4; lane++) {
        g_assert_cmpuint(bench_count_sets(bench, lane, 0, PAD_TS1), ==, lane % 2 ? 0 : 10);
        g_assert_cmpint(bench_symbol(bench, bench->probe->len - 1, lane) == SILENT, ==, lane % 2);
    }
}

static void test_all_rates_are_advertised(void)
{
    static const guint8 identifiers[] = {0x02, 0x06, 0x0e, 0x1e};

    for (PcieRate rate = PCIE_2_5_GT; rate <= PCIE_16_GT; rate++) {
        g_autoptr(Bench) bench = bench_polling(1, rate);

        bench->port.control.target_rate = PCIE_2_5_GT;
        bench_pass_polling_active(bench);
        bench_wait(bench, 3 * SET_NS);
        g_assert_cmpuint(
            bench_count_sets(bench, 0, 0, TS(TS1, PAD, PAD, .rates = identifiers[rate])), ==, 1024);
        g_assert_cmpuint(
            bench_count_sets(bench, 0, 0, TS(TS2, PAD, PAD, .rates = identifiers[rate])), ==, 3);
    }
}

static void test_common_mode_settles_first(void)
{
    g_autoptr(Bench) bench = bench_new(1, PCIE_5_GT);

    bench->port.design.common_mode_time = 400;
    bench_pass_detect(bench);
    bench_wait(bench, 400 - SYMBOL_NS);
    g_assert_cmpuint(bench_count(bench, 0, 0, (TrainSymbol[]){SILENT}, 1), ==, bench->probe->len);
    bench_wait(bench, SYMBOL_NS);
    g_assert_cmphex(bench_symbol(bench, bench->probe->len - 1, 0), ==, COM);
}

static void test_skp_interval(void)
{
    g_autoptr(Bench) bench = bench_polling(1, PCIE_5_GT);
    guint last = 0, count = 0;

    bench_wait(bench, POLLING_NS);
    for (guint i = 1; i < bench->probe->len; i++) {
        if (bench_symbol(bench, i - 1, 0) != COM || bench_symbol(bench, i, 0) != SKP)
            continue;
        g_assert_cmpuint(i - last, >=, 1180);
        g_assert_cmpuint(i - last, <=, 1538);
        last = i;
        count++;
    }
    g_assert_cmpuint(count, >=, 10);
}

/* What @count of @set lead to: Polling.Configuration early, the others at 24 ms. */
static void check_outcome(Ts set, guint count, gboolean inverted, const char *next)
{
    g_autoptr(Bench) bench = bench_polling(1, PCIE_5_GT);

    bench->inverted = inverted;
    bench_drive(bench, 0x1);
    bench_send_sets(bench, set, count);
    bench_wait(bench, POLLING_NS);
    if (!g_str_equal(next, CONFIGURATION))
        bench_expect_timeout(bench, 24 * MS, next);
    assert_state(bench, next);
}

static void test_kinds_of_set(void)
{
    static const struct {
        Ts set;
        const char *next;
    } cases[] = {
        {{TS1, PAD, PAD, .control = 0x00}, CONFIGURATION},
        {{TS1, PAD, PAD, .control = 0x04}, CONFIGURATION},
        {{TS1, PAD, PAD, .control = 0x14}, CONFIGURATION},
        {{TS1, PAD, PAD, .control = 0x20}, CONFIGURATION}, /* bit 5 is not Compliance Receive */
        {{TS2, PAD, PAD, .control = 0x00}, CONFIGURATION},
        {{TS2, PAD, PAD, .control = 0x10}, CONFIGURATION},
        {{TS1, PAD, PAD, .control = 0x10}, COMPLIANCE},
        {{TS1, 0, PAD, .control = 0x10}, QUIET},
        {{TS1, PAD, 0, .control = 0x10}, QUIET},
        {{TS1, 0, PAD, .control = 0x00}, QUIET},
        {{TS1, PAD, 0, .control = 0x00}, QUIET},
        {{TS2, 0, PAD, .control = 0x00}, QUIET},
        {{TS2, PAD, 0, .control = 0x00}, QUIET},
        {{0x4b, PAD, PAD, .control = 0x00}, QUIET},
    };

    for (guint i = 0; i < 2 * G_N_ELEMENTS(cases); i++) {
        check_outcome(cases[i / 2].set, 8, i % 2, cases[i / 2].next);
        check_outcome(cases[i / 2].set, 7, i % 2, QUIET);
    }
}

static void test_what_breaks_a_run(void)
{
    enum {
        BY_SKP,
        BY_OTHER_SET,
        BY_DATA,
        BY_ERROR,
        BY_SHORT_SET,
        BY_SILENCE,
        CASES
    };

    for (guint gap = 0; gap < CASES; gap++) {
        g_autoptr(Bench) bench = bench_polling(1, PCIE_5_GT);

        bench_drive(bench, 0x1);
        bench_send_sets(bench, PAD_TS1, 4);
        if (gap == BY_SKP)
            bench_send(bench, (TrainSymbol[]){COM, SKP, SKP, SKP}, 4);
        if (gap == BY_OTHER_SET)
            bench_send_sets(bench, PAD_TS2, 1);
        if (gap == BY_DATA)
            bench_wait(bench, SYMBOL_NS);
        if (gap == BY_ERROR)
            bench_send_word(bench, 0x3de);
        if (gap == BY_SHORT_SET)
            bench_send(bench, (TrainSymbol[]){COM, PAD, PAD}, 3);
        if (gap == BY_SILENCE) {
            bench_drive(bench, 0);
            bench_drive(bench, 0x1);
        }
        bench_send_sets(bench, PAD_TS1, 7);
        bench_wait(bench, POLLING_NS);
        assert_state(bench, gap == BY_SKP ? CONFIGURATION : ACTIVE);
    }
}

static void test_1024_count_from_entry(void)
{
    g_autoptr(Bench) bench = bench_polling(2, PCIE_5_GT);

    bench_wait(bench, POLLING_NS);
    bench_drive(bench, 0x3);
    bench_send_sets(bench, PAD_TS1, 7);
    assert_state(bench, ACTIVE);
    bench_send_sets(bench, PAD_TS1, 1);
    assert_state(bench, CONFIGURATION);
}

static void test_timeout_counts_1024_from_the_first_set(void)
{
    for (guint wanted = 1023; wanted <= 1024; wanted++) {
        g_autoptr(Bench) bench = bench_polling(2, PCIE_2_5_GT);

        bench_wait(bench, POLLING_NS);
        bench->garbled = 0x2;
        bench_drive(bench, 0x3);
        bench_send_sets(bench, PAD_TS1, 1);

        gint64 heard = bench->run->now - SYMBOL_NS;

        bench_send_sets(bench, PAD_TS1, 7);
        bench_wait(bench, 1015 * SET_NS);
        while (bench_count_sets(bench, 0, heard, PAD_TS1) < wanted)
            bench_wait(bench, SET_NS / 2);
        bench_expect_timeout(bench, 24 * MS, wanted == 1024 ? CONFIGURATION : QUIET);
    }
}

static void test_lanes_at_the_timeout(void)
{
    static const struct {
        TrainLanes required, driven, garbled;
        const char *next;
    } cases[] = {
        {0xf, 0x0, 0x0, COMPLIANCE},    {0xf, 0x7, 0x0, COMPLIANCE},
        {0xf, 0xf, 0x8, CONFIGURATION}, {0xf, 0xf, 0xe, CONFIGURATION},
        {0xf, 0xf, 0xf, QUIET},         {0x3, 0x3, 0x0, CONFIGURATION},
        {0x3, 0xd, 0x0, COMPLIANCE},    {0x3, 0x3, 0x3, QUIET},
        {0x0, 0x0, 0x0, COMPLIANCE},    {0x0, 0x4, 0x0, CONFIGURATION},
        {0x0, 0x4, 0x4, QUIET},         {0xff, 0xf, 0x1, CONFIGURATION},
    };

    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Bench) bench = bench_polling(4, PCIE_5_GT);

        bench->port.design.required_lanes = cases[i].required;
        bench->garbled = cases[i].garbled;
        bench_drive(bench, cases[i].driven);
        bench_send_sets(bench, PAD_TS1, 8);
        /* Having left electrical idle once is enough. */
        bench->driven = 0;
        bench_wait(bench, POLLING_NS);
        assert_state(bench, ACTIVE);
        bench_expect_timeout(bench, 24 * MS, cases[i].next);
    }
}

static void test_configuration_comes_before_compliance(void)
{
    for (guint good = 7; good <= 8; good++) {
        g_autoptr(Bench) bench = bench_polling(2, PCIE_5_GT);

        bench_drive(bench, 0x3);
        bench->garbled = 0x1;
        bench_send_sets(bench, TS(TS1, PAD, PAD, .control = 0x10), 8);
        bench->garbled = 0x2;
        bench_send_sets(bench, PAD_TS1, good);
        bench_wait(bench, POLLING_NS);
        bench_expect_timeout(bench, 24 * MS, good == 8 ? CONFIGURATION : COMPLIANCE);
    }
}

static void test_polarity_is_corrected_in_configuration(void)
{
    g_autoptr(Bench) bench = bench_polling(4, PCIE_5_GT);

    bench->inverted = 0x6;
    bench_drive(bench, 0xf);
    bench_send_sets(bench, PAD_TS1, 8);
    g_assert_cmphex(bench->port.phy.receivers[1].symbol, ==, D21_5);
    g_assert_cmphex(bench->port.phy.status.inverted, ==, 0);
    bench_pass_polling_active(bench);
    g_assert_cmphex(bench->port.phy.status.inverted, ==, 0x6);
    bench_send_sets(bench, PAD_TS2, 2);
    for (guint lane = 0; lane < 4; lane++)
        g_assert_cmphex(bench->port.phy.receivers[lane].symbol, ==, TS2);
    bench_expect_timeout(bench, 48 * MS, QUIET);
    g_assert_cmphex(bench->port.phy.status.inverted, ==, 0);
}

static void test_polarity_of_a_late_lane(void)
{
    g_autoptr(Bench) bench = bench_polling(2, PCIE_5_GT);

    bench->inverted = bench->garbled = 0x2;
    bench_drive(bench, 0x3);
    bench_send_sets(bench, PAD_TS1, 8);
    bench_wait(bench, POLLING_NS);
    bench_expect_timeout(bench, 24 * MS, CONFIGURATION);
    g_assert_cmphex(bench->port.phy.status.inverted, ==, 0);
    bench->garbled = 0;
    bench_send_sets(bench, PAD_TS2, 6);
    g_assert_cmphex(bench->port.phy.status.inverted, ==, 0x2);
}

static void test_margin_is_default_then_reset(void)
{
    g_autoptr(Bench) bench = bench_new(1, PCIE_5_GT);

    bench->port.control.margin = bench->port.margin = 5;
    bench_pass_detect(bench);
    bench_leap(bench, 188);
    g_assert_cmpuint(bench->port.margin, ==, 5);
    bench_leap(bench, 192);
    g_assert_cmpuint(bench->port.margin, ==, 0);
    g_assert_cmpuint(bench->port.control.margin, ==, 5);
    bench_pass_polling_active(bench);
    g_assert_cmpuint(bench->port.control.margin, ==, 0);
    g_assert_cmpuint(bench->port.margin, ==, 0);
}

static void test_eight_ts2_on_any_lane(void)
{
    static const struct {
        Ts set;
        guint count;
        gboolean advances;
    } cases[] = {
        {{TS2, PAD, PAD, .rates = 2}, 8, TRUE},   {{TS2, PAD, PAD, .rates = 2}, 7, FALSE},
        {{TS1, PAD, PAD, .rates = 2}, 20, FALSE}, {{TS2, 0, PAD, .rates = 2}, 20, FALSE},
        {{TS2, PAD, 0, .rates = 2}, 20, FALSE},
    };

    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Bench) bench = bench_polling(2, PCIE_2_5_GT);

        bench_pass_polling_active(bench);
        bench->garbled = 0x1;
        bench_send_sets(bench, cases[i].set, cases[i].count);
        bench_wait(bench, 20 * SET_NS);
        g_assert_cmpuint(bench_count_sets(bench, 0, 0, PAD_TS2), >=, 16);
        g_assert_cmpuint(bench_count_sets(bench, 1, 0, PAD_TS2), >=, 16);
        assert_state(bench, cases[i].advances ? LINKWIDTH : CONFIGURATION);
        if (!cases[i].advances)
            bench_expect_timeout(bench, 48 * MS, QUIET);
    }
}

static void test_sixteen_ts2_after_the_first_received(void)
{
    g_autoptr(Bench) bench = bench_polling(1, PCIE_2_5_GT);

    bench_pass_polling_active(bench);
    bench_wait(bench, 30 * SET_NS + 20);
    bench_send_sets(bench, PAD_TS2, 1);

    gint64 heard = bench->run->now - SYMBOL_NS;

    bench_send_sets(bench, PAD_TS2, 7);
    bench_wait_while_in(bench, CONFIGURATION, 20 * SET_NS);
    assert_state(bench, LINKWIDTH);
    g_assert_cmpuint(bench_count_sets(bench, 0, heard, PAD_TS2), ==, 16);
}

void add_polling_tests(void)
{
    g_test_add_func("/detect/quiet-lasts-12-ms", test_quiet_lasts_12_ms);
    g_test_add_func("/detect/quiet-ends-on-any-signal", test_quiet_ends_on_any_signal);
    g_test_add_func("/detect/all-none-or-some", test_detection);
    g_test_add_func("/polling/timer-slack", test_timer_slack);
    g_test_add_func("/polling/ts1-on-detected-lanes", test_ts1_on_detected_lanes);
    g_test_add_func("/polling/1024-ts1-with-all-rates", test_all_rates_are_advertised);
    g_test_add_func("/polling/common-mode-settles-first", test_common_mode_settles_first);
    g_test_add_func("/polling/skp-interval", test_skp_interval);
    g_test_add_func("/polling/kinds-of-set", test_kinds_of_set);
    g_test_add_func("/polling/what-breaks-a-run", test_what_breaks_a_run);
    g_test_add_func("/polling/1024-count-from-entry", test_1024_count_from_entry);
    g_test_add_func("/polling/timeout-counts-1024-from-the-first-set",
                    test_timeout_counts_1024_from_the_first_set);
    g_test_add_func("/polling/lanes-at-the-timeout", test_lanes_at_the_timeout);
    g_test_add_func("/polling/configuration-comes-before-compliance",
                    test_configuration_comes_before_compliance);
    g_test_add_func("/polling/polarity", test_polarity_is_corrected_in_configuration);
    g_test_add_func("/polling/late-polarity", test_polarity_of_a_late_lane);
    g_test_add_func("/polling/margin-is-default-then-reset", test_margin_is_default_then_reset);
    g_test_add_func("/polling/eight-ts2-on-any-lane", test_eight_ts2_on_any_lane);
    g_test_add_func("/polling/sixteen-ts2", test_sixteen_ts2_after_the_first_received);
}
