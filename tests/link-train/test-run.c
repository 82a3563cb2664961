/* Skipping time, the limits of a run, and its settings. */
#include "link/train/run.h"
#include "tests/link-train/suites.h"
#include "tests/link-train/timeline.h"

static void expect_same(const DelcoreTraining *a, const DelcoreTraining *b)
{
    g_assert_cmpuint(a->steps->len, ==, b->steps->len);
    for (guint i = 0; i < a->steps->len; i++) {
        const DelcoreTrainingStep *ours = delcore_training_get_step(a, i);
        const DelcoreTrainingStep *theirs = delcore_training_get_step(b, i);

        g_assert_cmpstr(ours->reason, ==, theirs->reason);
        g_assert_cmpint(ours->time_ns, ==, theirs->time_ns);
        g_assert_cmpint(ours->port, ==, theirs->port);
    }
    g_assert_cmpstr(a->summary->str, ==, b->summary->str);
}

static void test_skipping_changes_nothing_on_pcie(void)
{
    static const char *const cases[] = {
        "lanes=2 fault=pulse@0 fault=noise:1@0-700us fault=no-ts2@0-1ms",
        "lanes=2 fault=pulse@0 fault=dead:1@0-333us fault=partner-invert:0",
        "lanes=1 fault=pulse@0 fault=modified-compliance@20us-400us max-speed=2.5",
        "lanes=1 fault=pulse@0 fault=no-ts2@0-300us speed-change max-speed=8 partner-max-speed=8",
    };

    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(DelcoreTraining) fast = run_pcie("%s", cases[i]);
        g_autoptr(DelcoreTraining) slow = run_pcie("%s every-symbol", cases[i]);

        assert_ends_in(fast, "L0");
        expect_same(fast, slow);
        g_assert_cmpuint(slow->ticks, ==, slow->now / 4);
        g_assert_cmpuint(fast->ticks, <, slow->ticks);
    }
}

static void test_skipping_changes_nothing_on_ib(void)
{
    static const char *const faults[] = {"unplug", "dead:1",  "partner-noise:0", "noise:1",
                                         "no-ts2", "disable", "invert:0",        "no-sm"};
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    guint64 fast_ticks = 0, slow_ticks = 0;

    for (guint round = 0; round < G_N_ELEMENTS(faults); round++) {
        guint from = g_rand_int_range(random, 0, 600000);
        g_autofree char *settings = g_strdup_printf(
            "widths=1,2 partner-widths=1,2 debounce-time=200us config-timeout=300us "
            "recovery-timeout=250us poll-time=150us quiet-time=100us sm-delay=150us "
            "bert-time=50us cable-speed=EDR defer-timeout=170us duration=1.5ms fault=%s@%uns-%uns "
            "fault=errors:5@%uns",
            faults[round], from, from + g_rand_int_range(random, 100, 600000),
            g_rand_int_range(random, 0, 1400000));
        g_autoptr(DelcoreTraining) fast = run_ib("%s", settings);
        g_autoptr(DelcoreTraining) slow = run_ib("%s every-symbol", settings);

        expect_same(fast, slow);
        fast_ticks += fast->ticks;
        slow_ticks += slow->ticks;
    }
    g_assert_cmpuint(fast_ticks, <, slow_ticks);
}

static void test_timeout_is_mostly_skipped(void)
{
    g_autoptr(DelcoreTraining) run =
        run_pcie("lanes=16 fault=no-ts2 fault=noise:9@12ms duration=90ms");

    g_assert_cmpint(first_stay(run, LOCAL, "Polling.Configuration"), ==, 48 * MS);
    g_assert_cmpuint(run->ticks, <, 90 * MS / 4 / 100);
}

static void test_runs_end(void)
{
    g_autoptr(DelcoreTraining) usual = run_pcie("partner-lanes=0 fault=noise:0");
    g_autoptr(DelcoreTraining) endless =
        run_pcie("partner-lanes=0 fault=noise:0 detect-time=0 duration=10s");
    g_autoptr(DelcoreTraining) instant = run_pcie("duration=0");
    g_autoptr(DelcoreTraining) defaults = delcore_training_run(DELCORE_TRAINING_PCIE, NULL, NULL);

    g_assert_cmpuint(usual->steps->len, <, 20);
    assert_contains(delcore_training_get_summary(endless), "limit of 10000 steps");
    assert_ends_in(instant, "Detect.Quiet");
    assert_ends_in(defaults, "L0");
    delcore_training_free(NULL);
}

static void test_spellings(void)
{
    g_autoptr(DelcoreTraining) ib = run_ib("widths=4X,x2 partner-widths=2x speeds=edr,Fdr10");
    g_autoptr(DelcoreTraining) pcie =
        run_pcie("lanes=x1 max-speed=8.0GT/s fault=enter-compliance duration=0.013s");

    g_assert_cmpuint(delcore_training_get_width(ib), ==, 2);
    g_assert_cmpstr(delcore_training_get_speed(ib), ==, "EDR");
    g_assert_cmpstr(delcore_training_get_speed(pcie), ==, "8 GT/s");
    g_assert_cmpint(pcie->now, ==, 13 * MS);
}

static void expect_refusal(DelcoreTrainingModel model, const char *const *settings,
                           const char *cause)
{
    g_autoptr(GError) error = NULL;

    g_assert_null(delcore_training_run(model, settings, &error));
    g_assert_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID);
    assert_contains(error->message, cause);
}

static void test_bad_settings(void)
{
    static const char *const pcie[][2] = {
        {"lanes=3", "lanes=3: \"3\" is not one of 1, 2, 4"},
        {"lanes=0", "not one of"},
        {"lanes", "needs a value"},
        {"lane-reversal=no", "takes no value"},
        {"widths=4", "no such setting"},
        {"margin=8", "from 0 to 7"},
        {"timer-slack=51", "from 0 to 50"},
        {"duration=5", "not a time"},
        {"duration=-1ms", "not a time"},
        {"duration=10.1s", "limit of 10s"},
        {"duration=1e999s", "limit of 10s"},
        {"required-lanes=", "empty"},
        {"fault=", "there are invert:LANE, dead:LANE"},
        {"fault=sleep", "no such fault"},
        {"fault=dead", "write it as dead:LANE"},
        {"fault=no-ts2:1", "write it as no-ts2"},
        {"fault=dead:-1", "not a number"},
        {"fault=dead:4", "no lane 4; the local port has 4"},
        {"fault=partner-dead:4", "the partner has 4"},
        {"fault=partner-unplug", "whole link"},
        {"fault=pulse", "pulse@TIME"},
        {"fault=pulse@1ms-2ms", "takes no end"},
        {"fault=test-load@1ms", "takes no time"},
        {"fault=dead:1@2ms-2ms", "end after it begins"},
    };
    static const char *const ib[][2] = {
        {"widths=4,16", "\"16\" is not one of 1X"},
        {"speeds=GDR", "not one of SDR"},
        {"speeds=SDR,", "not one of SDR"},
        {"fault=test-load", "no such fault"},
        {"fault=invert:4", "no lane 4"},
    };
    const char *many[258] = {0};

    for (guint i = 0; i < G_N_ELEMENTS(pcie); i++)
        expect_refusal(DELCORE_TRAINING_PCIE, (const char *[]){pcie[i][0], NULL}, pcie[i][1]);
    for (guint i = 0; i < G_N_ELEMENTS(ib); i++)
        expect_refusal(DELCORE_TRAINING_INFINIBAND, (const char *[]){ib[i][0], NULL}, ib[i][1]);
    for (guint i = 0; i < 257; i++)
        many[i] = "fault=unplug";
    expect_refusal(DELCORE_TRAINING_PCIE, many, "limit of 256 faults");
}

void add_run_tests(void)
{
    g_test_add_func("/run/skipping-changes-nothing/pcie", test_skipping_changes_nothing_on_pcie);
    g_test_add_func("/run/skipping-changes-nothing/ib", test_skipping_changes_nothing_on_ib);
    g_test_add_func("/run/timeout-is-mostly-skipped", test_timeout_is_mostly_skipped);
    g_test_add_func("/run/runs-end", test_runs_end);
    g_test_add_func("/settings/spellings", test_spellings);
    g_test_add_func("/settings/bad", test_bad_settings);
}
