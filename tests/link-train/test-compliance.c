/* Polling.Compliance: ways in, rates, de-emphasis, margin, patterns and ways out. */
#include "tests/link-train/bench.h"
#include "tests/link-train/suites.h"
#include "tests/link-train/timeline.h"

#define ACTIVE "Polling.Active"
#define COMPLIANCE "Polling.Compliance"

static const TrainSymbol eios[] = {COM, IDL, IDL, IDL};
static const TrainSymbol plain[] = {COM, D21_5, COM, D10_2, COM, D21_5, COM, D10_2};

static gboolean is_silent(const Bench *bench)
{
    return bench_symbol(bench, bench->probe->len - 1, 0) == SILENT;
}

/* Lets what is under way go out, and expects electrical idle for over 1 ms and at most 2. */
static void pass_rate_change(Bench *bench)
{
    for (guint i = 0; i < 64 && (i < 2 || !is_silent(bench)); i++)
        bench_wait(bench, SYMBOL_NS);

    gint64 start = bench->run->now;

    bench->run->now = start + MS;
    bench_wait(bench, SYMBOL_NS);
    g_assert_true(is_silent(bench));
    assert_state(bench, COMPLIANCE);
    bench->run->now = start + 2 * MS - 2 * SYMBOL_NS;
    bench_wait(bench, SYMBOL_NS);
    g_assert_false(is_silent(bench));
}

/* The pattern comes at @rate, and the timeline describes it with @words. */
static void expect_pattern(Bench *bench, PcieRate rate, const char *words)
{
    const DelcoreTrainingStep *step;
    const char *latest = "";

    assert_state(bench, COMPLIANCE);
    if (rate != PCIE_2_5_GT)
        pass_rate_change(bench);
    bench_wait(bench, 2 * SET_NS);
    g_assert_false(is_silent(bench));
    g_assert_cmpuint(g_array_index(bench->probe, Probed, bench->probe->len - 1).signal.rate, ==,
                     rate);
    for (guint i = 0; (step = delcore_training_get_step(bench->run, i)); i++) {
        if (g_str_has_prefix(step->reason, "sending"))
            latest = step->reason;
    }
    assert_contains(latest, words);
}

static Bench *enter_by_register(guint lanes, PcieRate top_rate, PcieControl control)
{
    Bench *bench = bench_new(lanes, top_rate);

    bench->port.control = control;
    bench->port.control.enter_compliance = TRUE;
    bench_pass_detect(bench);
    bench_wait(bench, SYMBOL_NS);
    assert_state(bench, COMPLIANCE);
    return bench;
}

static Bench *enter_by_request(PcieRate top_rate, guint8 rates, guint8 equalization,
                               gboolean inverted)
{
    Bench *bench = bench_polling(1, top_rate);

    bench->inverted = inverted;
    bench_drive(bench, 0x1);
    bench_send_sets(bench, TS(TS1, PAD, PAD, rates, 0x10, .equalization = equalization), 8);
    bench_expect_timeout(bench, 24 * MS, COMPLIANCE);
    return bench;
}

static void test_bit_set_before_entry(void)
{
    g_autoptr(Bench) bench =
        enter_by_register(1, PCIE_5_GT, (PcieControl){.target_rate = PCIE_5_GT});

    /* No TS1, and so no EIOS either. */
    bench_wait(bench, 10 * SET_NS);
    g_assert_cmpuint(bench_count(bench, 0, 0, (TrainSymbol[]){SILENT}, 1), ==, bench->probe->len);
    expect_pattern(bench, PCIE_5_GT, "the compliance pattern");
}

static void test_bit_set_while_polling(void)
{
    for (PcieRate rate = PCIE_2_5_GT; rate <= PCIE_5_GT; rate++) {
        g_autoptr(Bench) bench = bench_polling(1, rate);

        bench_wait(bench, 10 * SET_NS);
        assert_state(bench, ACTIVE);
        bench->port.control.enter_compliance = TRUE;
        bench_wait(bench, SYMBOL_NS);
        expect_pattern(bench, rate, "the compliance pattern");
        g_assert_cmpuint(bench_count(bench, 0, 0, eios, 4), ==, rate == PCIE_5_GT);
    }
}

static void test_rate_by_register(void)
{
    static const struct {
        PcieRate top, target;
        guint preset;
        PcieRate rate;
        const char *words;
    } cases[] = {
        {PCIE_2_5_GT, PCIE_5_GT, 0, PCIE_2_5_GT, "2.5 GT/s, de-emphasis -3.5 dB"},
        {PCIE_16_GT, PCIE_2_5_GT, 0, PCIE_2_5_GT, "2.5 GT/s, de-emphasis -3.5 dB"},
        {PCIE_16_GT, PCIE_5_GT, 0, PCIE_5_GT, " 5 GT/s, de-emphasis -6 dB"},
        {PCIE_16_GT, PCIE_5_GT, 1, PCIE_5_GT, " 5 GT/s, de-emphasis -3.5 dB"},
        {PCIE_16_GT, PCIE_5_GT, 3, PCIE_5_GT, " 5 GT/s, de-emphasis -6 dB"},
        {PCIE_16_GT, PCIE_8_GT, 7, PCIE_8_GT, "8 GT/s, preset P7,"},
        {PCIE_16_GT, PCIE_16_GT, 10, PCIE_16_GT, "16 GT/s, preset P10,"},
        {PCIE_16_GT, PCIE_16_GT, 11, PCIE_16_GT, "16 GT/s, preset P4,"},
    };

    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Bench) bench = enter_by_register(
            1, cases[i].top,
            (PcieControl){.target_rate = cases[i].target, .preset = cases[i].preset});

        expect_pattern(bench, cases[i].rate, cases[i].words);
    }
}

static void test_rate_by_request(void)
{
    static const struct {
        PcieRate top;
        guint8 rates, equalization;
        PcieRate rate;
        const char *words;
    } cases[] = {
        {PCIE_2_5_GT, 0x1e, 0, PCIE_2_5_GT,
         "modified compliance pattern at 2.5 GT/s, de-emphasis -3.5"},
        {PCIE_16_GT, 0x02, 0, PCIE_2_5_GT,
         "modified compliance pattern at 2.5 GT/s, de-emphasis -3.5"},
        {PCIE_16_GT, 0x06, 0, PCIE_5_GT, " 5 GT/s, de-emphasis -6 dB"},
        {PCIE_16_GT, 0x46, 0, PCIE_5_GT, " 5 GT/s, de-emphasis -3.5 dB"},
        {PCIE_5_GT, 0x5e, 0, PCIE_5_GT, " 5 GT/s, de-emphasis -3.5 dB"},
        {PCIE_16_GT, 0x0e, 0xb8, PCIE_8_GT, "8 GT/s, preset P7,"},
        {PCIE_16_GT, 0x1e, 0x88, PCIE_16_GT, "16 GT/s, preset P1,"},
        {PCIE_16_GT, 0x1e, 0, PCIE_16_GT, "16 GT/s, preset P4,"},
    };

    /* Inversion turns 0x06 into 0x19, so these also show that the whole set is recovered. */
    for (guint i = 0; i < 2 * G_N_ELEMENTS(cases); i++) {
        g_autoptr(Bench) bench = enter_by_request(cases[i / 2].top, cases[i / 2].rates,
                                                  cases[i / 2].equalization, i % 2);

        expect_pattern(bench, cases[i / 2].rate, cases[i / 2].words);
    }
}

/* A blip on the last lane; from 2.5 GT/s the way back is immediate and needs no EIOS. */
static void leave_test_load(Bench *bench, PcieRate rate)
{
    gint64 start = bench->run->now;

    bench->driven = train_lane(bench->port.design.lanes - 1);
    bench_wait(bench, SYMBOL_NS);
    bench->driven = 0;
    if (rate != PCIE_2_5_GT)
        pass_rate_change(bench);
    assert_state(bench, ACTIVE);
    bench_wait(bench, 2 * SET_NS);
    g_assert_cmpuint(bench_count(bench, 0, start, eios, 4), ==, rate == PCIE_2_5_GT ? 0 : 8);
    g_assert_cmpuint(bench->port.phy.rate, ==, PCIE_2_5_GT);
}

static GPtrArray *list_settings(void)
{
    GPtrArray *list = g_ptr_array_new_with_free_func(g_free);

    g_ptr_array_add(list, g_strdup("2.5 GT/s, de-emphasis -3.5 dB"));
    g_ptr_array_add(list, g_strdup(" 5 GT/s, de-emphasis -3.5 dB"));
    g_ptr_array_add(list, g_strdup(" 5 GT/s, de-emphasis -6 dB"));
    for (guint i = 0; i < 22; i++)
        g_ptr_array_add(list, g_strdup_printf("%u GT/s, preset P%u,", i < 11 ? 8 : 16, i % 11));
    g_ptr_array_add(
        list, g_strdup("P4, transmit margin 0 (setting #26); the jitter pattern on lanes 0-15"));
    for (guint k = 0; k < 8; k++)
        g_ptr_array_add(
            list, g_strdup_printf(
                      "P4, transmit margin 0 (setting #%u); the jitter pattern on lanes %u, %u",
                      27 + k, k, k + 8));
    return list;
}

static void test_load_cycles_through_settings(void)
{
    static const guint counts[] = {1, 3, 14, 34};
    g_autoptr(GPtrArray) settings = list_settings();

    for (PcieRate top = PCIE_2_5_GT; top <= PCIE_16_GT; top++) {
        g_autoptr(Bench) bench = bench_polling(16, top);

        for (guint entry = 0; entry < counts[top] + 2; entry++) {
            guint index = entry % counts[top];
            PcieRate rate = (index >= 1) + (index >= 3) + (index >= 14);

            bench_expect_timeout(bench, 24 * MS, COMPLIANCE);
            expect_pattern(bench, rate, settings->pdata[index]);
            bench_leap(bench, 1000 * MS);
            assert_state(bench, COMPLIANCE);
            leave_test_load(bench, rate);
        }
    }
}

static void test_only_configuration_restarts_the_cycle(void)
{
    for (guint trains = 0; trains < 2; trains++) {
        g_autoptr(Bench) bench = bench_polling(1, PCIE_5_GT);

        bench_expect_timeout(bench, 24 * MS, COMPLIANCE);
        leave_test_load(bench, PCIE_2_5_GT);
        if (trains)
            bench_pass_polling_active(bench);
        bench->driven = 0;
        pcie_port_enter(&bench->port, PCIE_DETECT_QUIET, "directed");
        bench_pass_detect(bench);
        bench_expect_timeout(bench, 24 * MS, COMPLIANCE);
        expect_pattern(bench, trains ? PCIE_2_5_GT : PCIE_5_GT, trains ? "#1)" : "#2)");
    }
}

static void test_undetected_lane_does_not_end_it(void)
{
    g_autoptr(Bench) bench = bench_new(2, PCIE_5_GT);

    bench->port.terminated = 0x1;
    bench_leap(bench, 12 * MS);
    bench_wait(bench, SYMBOL_NS);
    bench_leap(bench, 12 * MS + SYMBOL_NS);
    bench_drive(bench, 0x2);
    bench_expect_timeout(bench, 24 * MS, COMPLIANCE);
    bench_wait(bench, SET_NS);
    assert_state(bench, COMPLIANCE);
}

static void test_margin_is_sampled_on_entry(void)
{
    g_autoptr(Bench) bench = enter_by_register(1, PCIE_2_5_GT, (PcieControl){.margin = 6});

    bench->port.control.margin = 2;
    bench_leap(bench, 188);
    g_assert_cmpuint(bench->port.margin, ==, 0);
    bench_leap(bench, 192);
    g_assert_cmpuint(bench->port.margin, ==, 6);
    bench_leap(bench, 1000 * MS);
    g_assert_cmpuint(bench->port.margin, ==, 6);
    bench->port.control.enter_compliance = FALSE;
    pass_rate_change(bench);
    bench_leap(bench, 192);
    g_assert_cmpuint(bench->port.margin, ==, 0);
}

static void test_plain_pattern_bits(void)
{
    static const TrainWord words[] = {0x0fa, 0x2aa, 0x305, 0x155};

    /* Each of these TS1 flips the disparity, and the pattern must start negative after either. */
    for (guint sets = 1; sets <= 2; sets++) {
        g_autoptr(Bench) bench = bench_polling(1, PCIE_2_5_GT);

        bench_wait(bench, sets * SET_NS - SYMBOL_NS);
        bench->port.control.enter_compliance = TRUE;

        guint first = bench->probe->len;

        bench_wait(bench, 3000 * SYMBOL_NS);
        for (guint i = first; i < bench->probe->len; i++)
            g_assert_cmphex(g_array_index(bench->probe, Probed, i).signal.words[0], ==,
                            words[(i - first) % 4]);
    }
}

static void test_delay_moves_across_lanes(void)
{
    static const TrainSymbol delayed[] = {COM, COM, COM, D21_5, COM, D10_2, COM, COM};
    g_autoptr(Bench) bench = enter_by_register(16, PCIE_2_5_GT, (PcieControl){0});
    guint first = bench->probe->len - 1;

    bench_wait(bench, 160 * SYMBOL_NS);
    for (guint i = 0; i < 160; i++) {
        for (guint lane = 0; lane < 16; lane++)
            g_assert_cmphex(bench_symbol(bench, first + i, lane), ==,
                            (lane % 8 == i / 8 % 8 ? delayed : plain)[i % 8]);
    }
}

static void send_modified(Bench *bench, guint times)
{
    for (guint i = 0; i < times; i++)
        bench_send(bench, (TrainSymbol[]){COM, D21_5, COM, D10_2, 0, 0, COM, COM}, 8);
}

static void expect_status(Bench *bench, TrainSymbol status)
{
    const TrainSymbol pattern[] = {COM, D21_5, COM, D10_2, status, status, COM, COM};
    gint64 start = bench->run->now;

    bench_wait(bench, 16 * SYMBOL_NS);
    g_assert_cmpuint(bench_count(bench, 0, start, pattern, 8), >=, 1);
}

static void test_modified_pattern_status(void)
{
    for (guint inverted = 0; inverted < 2; inverted++) {
        g_autoptr(Bench) bench =
            enter_by_register(1, PCIE_2_5_GT, (PcieControl){.enter_modified_compliance = TRUE});

        bench->inverted = inverted;
        bench_drive(bench, 0x1);
        /* Neither the plain pattern nor errors before the lock count. */
        for (guint i = 0; i < 4; i++)
            bench_send(bench, plain, 8);
        bench_send_word(bench, 0x3de);
        expect_status(bench, 0x00);
        send_modified(bench, 2);
        expect_status(bench, 0x80);
        g_assert_cmphex(bench->port.phy.status.inverted, ==, inverted);
        for (guint errors = 1; errors <= 129; errors++) {
            bench_send_word(bench, 0x3de);
            send_modified(bench, 1);
            expect_status(bench, 0x80 + MIN(errors, 127));
        }
    }
}

static void test_exit_by_register(void)
{
    for (guint i = 0; i < 4; i++) {
        PcieControl control = {.enter_modified_compliance = i % 2, .target_rate = i / 2};
        g_autoptr(Bench) bench = enter_by_register(1, PCIE_5_GT, control);

        expect_pattern(bench, control.target_rate, i % 2 ? "the modified" : "the compliance");
        /* Neither a signal nor an EIOS moves a downstream port. */
        bench_drive(bench, 0x1);
        bench_send(bench, eios, 4);
        bench_leap(bench, 1000 * MS);
        bench_wait(bench, 4 * SET_NS);
        g_assert_false(is_silent(bench));
        bench->port.control.enter_compliance = FALSE;
        pass_rate_change(bench);
        assert_state(bench, ACTIVE);
        g_assert_cmpuint(bench_count(bench, 0, 0, eios, 4), ==, 8);
        g_assert_cmpuint(bench->port.phy.rate, ==, PCIE_2_5_GT);
    }
}

static void test_eios_frees_an_upstream_port(void)
{
    g_autoptr(Bench) bench = bench_new_upstream(1, PCIE_2_5_GT);

    bench->port.control.enter_compliance = TRUE;
    bench_pass_detect(bench);
    bench_drive(bench, 0x1);
    bench_send(bench, eios, 3);
    bench_wait(bench, SET_NS);
    g_assert_true(bench->port.control.enter_compliance);
    bench_send(bench, eios, 4);
    g_assert_false(bench->port.control.enter_compliance);
    pass_rate_change(bench);
    assert_state(bench, ACTIVE);
}

static void test_request_ends_only_when_directed(void)
{
    for (PcieRate rate = PCIE_2_5_GT; rate <= PCIE_5_GT; rate++) {
        g_autoptr(Bench) bench = enter_by_request(rate, 0x06, 0, FALSE);

        expect_pattern(bench, rate, "the modified");
        bench_send(bench, eios, 4);
        bench_send_sets(bench, PAD_TS1, 20);
        bench_leap(bench, 1000 * MS);
        g_assert_false(is_silent(bench));
        assert_state(bench, COMPLIANCE);

        /* The signal ends Detect.Quiet at once, unless the rate has to change first. */
        pcie_port_enter(&bench->port, PCIE_DETECT_QUIET, "directed");
        if (rate == PCIE_2_5_GT)
            bench_wait(bench, SYMBOL_NS);
        else
            bench_expect_timeout(bench, MS, "Detect.Active");
        assert_state(bench, "Detect.Active");
        g_assert_cmpuint(bench->port.phy.rate, ==, PCIE_2_5_GT);
    }
}

void add_compliance_tests(void)
{
    g_test_add_func("/compliance/bit-set-before-entry", test_bit_set_before_entry);
    g_test_add_func("/compliance/bit-set-while-polling", test_bit_set_while_polling);
    g_test_add_func("/compliance/rate-by-register", test_rate_by_register);
    g_test_add_func("/compliance/rate-by-request", test_rate_by_request);
    g_test_add_func("/compliance/load-cycles-through-settings", test_load_cycles_through_settings);
    g_test_add_func("/compliance/cycle-restarts", test_only_configuration_restarts_the_cycle);
    g_test_add_func("/compliance/undetected-lane", test_undetected_lane_does_not_end_it);
    g_test_add_func("/compliance/margin-is-sampled-on-entry", test_margin_is_sampled_on_entry);
    g_test_add_func("/compliance/plain-pattern-bits", test_plain_pattern_bits);
    g_test_add_func("/compliance/delay-moves-across-lanes", test_delay_moves_across_lanes);
    g_test_add_func("/compliance/modified-pattern-status", test_modified_pattern_status);
    g_test_add_func("/compliance/exit-by-register", test_exit_by_register);
    g_test_add_func("/compliance/eios-frees-an-upstream-port", test_eios_frees_an_upstream_port);
    g_test_add_func("/compliance/request-ends-when-directed", test_request_ends_only_when_directed);
}
