/* The substates of Configuration, for a downstream and an upstream port. */
#include "tests/link-train/bench.h"
#include "tests/link-train/suites.h"

static const char *const substates[] = {
    "Configuration.Linkwidth.Start",
    "Configuration.Linkwidth.Accept",
    "Configuration.Lanenum.Wait",
    "Configuration.Lanenum.Accept",
    "Configuration.Complete",
    "Configuration.Idle",
    "L0",
};

enum {
    START,
    WIDTH_ACCEPT,
    WAIT,
    NUMBER_ACCEPT,
    COMPLETE,
    IDLE,
    L0
};

/* Zeros as scrambled after a COM. */
static const TrainSymbol idle[] = {0xff, 0x17, 0xc0, 0x14, 0xb2, 0xe7, 0x02, 0x82};

/* The downstream model offers link number 0; the script, in that role, offers 7. */
static TrainSymbol link_number(const Bench *bench)
{
    return bench->port.side == DELCORE_TRAINING_LOCAL ? 0 : 7;
}

static Ts awaited_set(const Bench *bench, guint substate)
{
    gboolean upstream = bench->port.side == DELCORE_TRAINING_PARTNER;
    gboolean numbered = substate >= (upstream ? WIDTH_ACCEPT : WAIT);

    return TS(substate >= (upstream ? WAIT : COMPLETE) ? TS2 : TS1, link_number(bench),
              numbered ? 0 : PAD, .rates = 0x02, .numbered = numbered);
}

static guint needed(guint substate)
{
    return substate >= COMPLETE ? 8 : 2;
}

static void answer(Bench *bench, guint substate, guint count)
{
    if (substate == IDLE) {
        bench_send(bench, (TrainSymbol[]){COM, SKP, SKP, SKP}, 4);
        bench_send(bench, idle, count);
    } else {
        bench_send_sets(bench, awaited_set(bench, substate), count);
    }
    bench_wait_while_in(bench, substates[substate], 20 * SET_NS);
}

static Bench *reach(guint lanes, DelcoreTrainingPort side, guint substate)
{
    Bench *bench =
        (side == DELCORE_TRAINING_LOCAL ? bench_new : bench_new_upstream)(lanes, PCIE_2_5_GT);

    bench_pass_detect(bench);
    bench_pass_polling_active(bench);
    bench_send_sets(bench, PAD_TS2, 8);
    bench_wait_while_in(bench, "Polling.Configuration", 20 * SET_NS);
    for (guint passed = START; passed < substate; passed++)
        answer(bench, passed, needed(passed));
    assert_state(bench, substates[substate]);
    return bench;
}

static void test_thresholds_and_timeouts(void)
{
    for (guint i = 0; i < 4 * L0; i++) {
        guint substate = i / 4, enough = i % 2;
        g_autoptr(Bench) bench = reach(2, i / 2 % 2, substate);

        answer(bench, substate, needed(substate) - !enough);
        assert_state(bench, substates[substate + enough]);
        if (!enough)
            bench_expect_timeout(bench, (substate == START ? 24 : 2) * MS, "Detect.Quiet");
    }
}

static void test_wrong_numbers_are_ignored(void)
{
    for (guint i = 0; i < 4 * (IDLE - WAIT); i++) {
        guint substate = WAIT + i / 4;
        g_autoptr(Bench) bench = reach(2, i / 2 % 2, substate);
        Ts set = awaited_set(bench, substate);

        if (i % 2)
            set.link++;
        else
            set.lane++;
        bench_send_sets(bench, set, 30);
        assert_state(bench, substates[substate]);
    }
}

static void test_link_number_is_offered_and_echoed(void)
{
    g_autoptr(Bench) down = reach(2, DELCORE_TRAINING_LOCAL, START);
    g_autoptr(Bench) up = reach(2, DELCORE_TRAINING_PARTNER, START);
    Ts echo = TS(TS1, 7, PAD, .rates = 0x02);

    bench_send_sets(down, echo, 10);
    assert_state(down, substates[START]);
    g_assert_cmpuint(bench_count_sets(down, 1, 0, TS(TS1, 0, PAD, .rates = 0x02)), >=, 9);

    up->garbled = 0x2;
    bench_send_sets(up, echo, 2);
    g_assert_cmpuint(bench_count_sets(up, 0, 0, echo), ==, 0);
    bench_wait(up, 3 * SET_NS);
    g_assert_cmpuint(bench_count_sets(up, 0, 0, echo), >=, 1);
    g_assert_cmpuint(bench_count_sets(up, 1, 0, echo), ==, 0);
}

static void test_unused_lanes_send_pad_then_idle(void)
{
    g_autoptr(Bench) bench = reach(4, DELCORE_TRAINING_LOCAL, WIDTH_ACCEPT);

    bench->garbled = 0x8;
    answer(bench, WIDTH_ACCEPT, 2);

    gint64 start = bench->run->now;

    bench_wait(bench, 3 * SET_NS);
    for (guint lane = 0; lane < 4; lane++) {
        Ts set = lane < 2 ? TS(TS1, 0, lane, .rates = 0x02) : PAD_TS1;

        g_assert_cmpuint(bench_count_sets(bench, lane, start, set), >=, 1);
    }
    for (guint substate = WAIT; substate < L0; substate++)
        answer(bench, substate, needed(substate));
    assert_state(bench, "L0");
    for (guint lane = 0; lane < 4; lane++)
        g_assert_cmpint(bench_symbol(bench, bench->probe->len - 1, lane) == SILENT, ==, lane >= 2);
}

static void test_every_lane_must_finish(void)
{
    for (guint substate = COMPLETE; substate <= IDLE; substate++) {
        g_autoptr(Bench) bench = reach(2, DELCORE_TRAINING_LOCAL, substate);

        bench->garbled = 0x2;
        answer(bench, substate, 8);
        assert_state(bench, substates[substate]);
    }
}

static void test_polarity_cannot_change_now(void)
{
    g_autoptr(Bench) bench = reach(1, DELCORE_TRAINING_LOCAL, START);

    bench->inverted = 0x1;
    answer(bench, START, 10);
    assert_state(bench, substates[START]);
}

static void test_sixteen_are_sent_in_answer(void)
{
    g_autoptr(Bench) bench = reach(1, DELCORE_TRAINING_LOCAL, COMPLETE);

    bench_wait(bench, 20 * SET_NS);

    gint64 heard = bench->run->now + SET_NS - SYMBOL_NS;

    answer(bench, COMPLETE, 8);
    g_assert_cmpuint(bench_count_sets(bench, 0, heard, TS(TS2, 0, 0, .rates = 0x02)), ==, 16);

    bench_wait(bench, 2 * SET_NS);
    heard = bench->run->now + 4 * SYMBOL_NS;
    answer(bench, IDLE, 8);
    assert_state(bench, "L0");
    g_assert_cmpint(bench_entered(bench) - heard, ==, 16 * SYMBOL_NS);
}

static void expect_status(const Bench *bench, PcieStatus expected)
{
    PcieStatus status = pcie_port_status(&bench->port);

    g_assert_cmpmem(&status, sizeof status, &expected, sizeof expected);
}

static void test_what_software_sees(void)
{
    g_autoptr(Bench) early = bench_new(2, PCIE_5_GT);

    expect_status(early, (PcieStatus){0});
    bench_pass_detect(early);
    expect_status(early, (PcieStatus){.present = TRUE});
    bench_pass_polling_active(early);
    expect_status(early, (PcieStatus){.present = TRUE});
    for (guint substate = START; substate <= L0; substate++) {
        g_autoptr(Bench) bench = reach(2, DELCORE_TRAINING_LOCAL, substate);

        expect_status(bench, (PcieStatus){.training = substate < L0,
                                          .present = TRUE,
                                          .link_up = substate >= IDLE,
                                          .width = substate >= WAIT ? 2 : 0});
        pcie_port_enter(&bench->port, PCIE_DETECT_QUIET, "directed");
        expect_status(bench, (PcieStatus){0});
    }
}

void add_configuration_tests(void)
{
    g_test_add_func("/configuration/thresholds-and-timeouts", test_thresholds_and_timeouts);
    g_test_add_func("/configuration/wrong-numbers-are-ignored", test_wrong_numbers_are_ignored);
    g_test_add_func("/configuration/link-number", test_link_number_is_offered_and_echoed);
    g_test_add_func("/configuration/unused-lanes", test_unused_lanes_send_pad_then_idle);
    g_test_add_func("/configuration/every-lane-must-finish", test_every_lane_must_finish);
    g_test_add_func("/configuration/polarity-cannot-change", test_polarity_cannot_change_now);
    g_test_add_func("/configuration/sixteen-are-sent-in-answer", test_sixteen_are_sent_in_answer);
    g_test_add_func("/configuration/what-software-sees", test_what_software_sees);
}
