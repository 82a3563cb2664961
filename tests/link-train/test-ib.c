/* Two InfiniBand ports and a subnet manager. */
#include "tests/link-train/suites.h"
#include "tests/link-train/timeline.h"

#define SMALL "widths=1 partner-widths=1 "
#define TRAINING "Polling.Active Config.Debounce Config.RcvrCfg Config.WaitRmt Config.Idle LinkUp"
#define RECOVERY " Recovery.Retrain Recovery.WaitRmt Recovery.Idle LinkUp"
#define BRING_UP "Initialize Armed Active"

static void expect_paths(const DelcoreTraining *run, const char *physical, const char *logical)
{
    for (DelcoreTrainingPort port = LOCAL; port <= PARTNER; port++) {
        g_autofree char *lower = path_of(run, port, DELCORE_TRAINING_STEP_PHYSICAL);
        g_autofree char *upper = path_of(run, port, DELCORE_TRAINING_STEP_LOGICAL);

        g_assert_cmpstr(lower, ==, physical);
        g_assert_cmpstr(upper, ==, logical);
    }
}

static void test_healthy_link(void)
{
    g_autoptr(DelcoreTraining) run = run_ib("fault=invert:3 fault=partner-invert:0");

    expect_paths(run, TRAINING, BRING_UP);
    g_assert_cmpuint(delcore_training_get_width(run), ==, 4);
    g_assert_cmpstr(delcore_training_get_speed(run), ==, "HDR");
    g_assert_cmpstr(delcore_training_get_logical_state(run, LOCAL), ==, "Active");
    g_assert_cmpint(detail_of(run, "lid"), ==, 2);
    g_assert_cmpint(detail_of(run, "symbol_error"), ==, 0);
    g_assert_cmpint(first_stay(run, LOCAL, "Config.Debounce"), ==, 100 * MS);
    g_assert_cmpuint(count_events(run, LOCAL, "polarity of lane 3"), ==, 1);
    g_assert_cmpuint(count_events(run, PARTNER, "polarity of lane 0"), ==, 1);
}

/* Fills two random lists from @names, and returns the last name that is in both. */
static const char *draw_sets(GRand *random, const char *const *names, GString *ours,
                             GString *theirs)
{
    const char *best = NULL;

    while (!ours->len || !theirs->len) {
        g_string_truncate(ours, 0);
        g_string_truncate(theirs, 0);
        for (const char *const *name = names; *name; name++) {
            gboolean we = g_rand_boolean(random), they = g_rand_boolean(random);

            if (we)
                g_string_append_printf(ours, ",%s", *name);
            if (they)
                g_string_append_printf(theirs, ",%s", *name);
            if (we && they)
                best = *name;
        }
    }
    return best;
}

static void test_best_of_what_both_enable(void)
{
    static const char *const widths[] = {"1", "2", "4", "8", "12", NULL};
    static const char *const speeds[] = {"SDR", "DDR", "QDR", "FDR10", "FDR",
                                         "EDR", "HDR", "NDR", "XDR",   NULL};
    g_autoptr(GRand) random = g_rand_new_with_seed(2);

    for (guint round = 0; round < 60; round++) {
        g_autoptr(GString) a = g_string_new(NULL);
        g_autoptr(GString) b = g_string_new(NULL);
        g_autoptr(GString) c = g_string_new(NULL);
        g_autoptr(GString) d = g_string_new(NULL);
        const char *width = draw_sets(random, widths, a, b),
                   *speed = draw_sets(random, speeds, c, d);
        g_autoptr(DelcoreTraining) run =
            run_ib("widths=%s partner-widths=%s speeds=%s partner-speeds=%s "
                   "debounce-time=2us config-timeout=10us duration=14us",
                   a->str + 1, b->str + 1, c->str + 1, d->str + 1);

        g_assert_cmpuint(delcore_training_get_width(run), ==,
                         width && speed ? g_ascii_strtoull(width, NULL, 10) : 0);
        g_assert_cmpstr(delcore_training_get_speed(run), ==, width ? speed : NULL);
        if (!width || !speed)
            assert_contains(delcore_training_get_summary(run),
                            width ? "no common speed" : "no common width");
    }
}

static void test_forced_width(void)
{
    g_autoptr(DelcoreTraining) forced = run_ib("widths=4 partner-widths=1");
    g_autoptr(DelcoreTraining) mended = run_ib("widths=4 partner-widths=auto");
    g_autoptr(DelcoreTraining) narrow = run_ib("widths=1,4 partner-widths=1");
    g_autofree char *path = path_of(forced, LOCAL, DELCORE_TRAINING_STEP_PHYSICAL);

    /* The adapter never leaves Polling, while the switch trains and times out. */
    g_assert_cmpstr(path, ==, "Polling.Active");
    g_assert_cmpstr(delcore_training_get_state(forced, PARTNER), ==, "Config.RcvrCfg");
    g_assert_cmpint(first_stay(forced, PARTNER, "Config.RcvrCfg"), ==, 150 * MS);
    g_assert_cmpstr(delcore_training_get_logical_state(forced, LOCAL), ==, "Down");
    assert_contains(delcore_training_get_summary(forced),
                    "no common width: this port enables 4X, the other end 1X");
    g_assert_cmpuint(delcore_training_get_width(mended), ==, 4);
    g_assert_cmpuint(delcore_training_get_width(narrow), ==, 1);
    assert_contains(delcore_training_get_summary(narrow), "The partner limits the width");
}

static void test_broken_lanes(void)
{
    static const struct {
        const char *settings;
        guint width;
    } cases[] = {
        {"fault=dead:3", 1},
        {"fault=partner-noise:1", 1},
        {"widths=1,2,4 fault=dead:2", 2},
        {"widths=4 fault=dead:3", 0},
        {"fault=dead:0", 0},
        {"fault=no-ts2", 0},
    };

    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(DelcoreTraining) run = run_ib("duration=260ms %s", cases[i].settings);

        g_assert_cmpuint(delcore_training_get_width(run), ==, cases[i].width);
    }
}

/* A signal is not enough: only a TS1 ends Polling, and nothing leads to Disabled by itself. */
static void test_polling_goes_on(void)
{
    static const char *const faults[] = {"unplug", "partner-disable", "partner-phy-test",
                                         "noise:0"};

    for (guint i = 0; i < G_N_ELEMENTS(faults); i++) {
        g_autoptr(DelcoreTraining) run = run_ib(SMALL "duration=150ms fault=%s", faults[i]);
        g_autofree char *path = path_of(run, LOCAL, DELCORE_TRAINING_STEP_PHYSICAL);

        g_assert_cmpstr(path, ==, "Polling.Active Polling.Quiet Polling.Active Polling.Quiet");
        g_assert_cmpint(first_stay(run, LOCAL, "Polling.Active"), ==, 2 * MS);
        g_assert_cmpint(first_stay(run, LOCAL, "Polling.Quiet"), ==, 100 * MS);
    }
}

static void test_polling_timeout(void)
{
    g_autoptr(DelcoreTraining) off = run_ib(SMALL "polling-timeout=150ms fault=unplug@0-200ms");
    g_autoptr(DelcoreTraining) in_time = run_ib(SMALL "polling-timeout=150ms fault=unplug@0-90ms");
    g_autoptr(DelcoreTraining) enabled =
        run_ib(SMALL "polling-timeout=150ms fault=unplug@0-200ms "
                     "fault=disable@210ms-220ms fault=partner-disable@210ms-220ms");

    expect_paths(off, "Polling.Active Polling.Quiet Polling.Active Polling.Quiet Disabled", "");
    g_assert_cmpint(find_step(off, LOCAL, NULL, "Disabled")->time_ns, ==, 150 * MS);
    assert_ends_in(in_time, "LinkUp");
    assert_ends_in(enabled, "LinkUp");
}

static void test_bit_error_test(void)
{
    static const char *const cases[][2] = {
        {"cable-speed=QDR", "QDR"},
        {"cable-speed=SDR fault=invert:0", "SDR"},
        {"cable-speed=QDR speeds=EDR,HDR", NULL},
        {"bert-threshold=3 fault=errors:3@100.5ms", "HDR"},
        {"bert-threshold=3 fault=errors:4@100.5ms", "EDR"},
    };
    g_autoptr(DelcoreTraining) clean = run_ib(SMALL "bert-time=1ms");
    g_autoptr(DelcoreTraining) untested = run_ib(SMALL "cable-speed=QDR");

    expect_paths(clean,
                 "Polling.Active Config.Debounce Config.RcvrCfg Config.TSBert "
                 "Config.WaitRmt Config.Idle LinkUp",
                 BRING_UP);
    g_assert_null(delcore_training_get_speed(untested));
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(DelcoreTraining) run = run_ib(SMALL "bert-time=1ms %s", cases[i][0]);

        g_assert_cmpstr(delcore_training_get_speed(run), ==, cases[i][1]);
    }
}

static void test_sleep(void)
{
    g_autoptr(DelcoreTraining) one = run_ib(SMALL "fault=sleep");
    g_autoptr(DelcoreTraining) both = run_ib(SMALL "fault=sleep fault=partner-sleep");
    g_autoptr(DelcoreTraining) failed =
        run_ib("widths=1 partner-widths=4 fault=sleep duration=300ms");

    assert_ends_in(one, "LinkUp");
    expect_paths(both, "Sleep.Delay Sleep.Quiet", "");
    g_assert_nonnull(find_step(failed, LOCAL, "Config.RcvrCfg", "Sleep.Delay"));
    assert_contains(delcore_training_get_summary(failed), "this port enables 1X");
}

static void test_disable(void)
{
    g_autoptr(DelcoreTraining) off = run_ib(SMALL "fault=disable@200ms");
    g_autoptr(DelcoreTraining) again = run_ib(SMALL "fault=disable@200ms-400ms");

    assert_ends_in(off, "Disabled");
    g_assert_true(g_str_has_prefix(delcore_training_get_state(off, PARTNER), "Polling"));
    g_assert_cmpint(find_step(off, LOCAL, "Active", "Down")->time_ns, ==, 200 * MS);
    g_assert_cmpstr(delcore_training_get_logical_state(again, LOCAL), ==, "Active");
}

static void test_subnet_manager(void)
{
    g_autoptr(DelcoreTraining) none = run_ib(SMALL "no-sm");
    g_autoptr(DelcoreTraining) late = run_ib(SMALL "fault=no-sm@0-1s");
    g_autoptr(DelcoreTraining) died = run_ib(SMALL "fault=no-sm@200ms");
    g_autoptr(DelcoreTraining) kept = run_ib(SMALL "fault=no-sm@200ms fault=unplug@300ms-500ms");
    g_autoptr(DelcoreTraining) retried = run_ib(SMALL "fault=errors:5@105ms");

    expect_paths(none, TRAINING, "Initialize");
    g_assert_cmpint(detail_of(none, "lid"), ==, 65535);
    assert_contains(delcore_training_get_summary(none), "subnet manager");
    g_assert_cmpint(find_step(late, LOCAL, NULL, "Armed")->time_ns, ==, 1010 * MS);
    expect_paths(died, TRAINING, BRING_UP);
    g_assert_cmpstr(delcore_training_get_logical_state(kept, LOCAL), ==, "Initialize");
    g_assert_cmpint(detail_of(kept, "lid"), ==, 2);
    expect_paths(retried, TRAINING RECOVERY, BRING_UP);
    g_assert_cmpint(find_step(retried, LOCAL, NULL, "Armed")->time_ns, >, 115 * MS);
}

static void test_error_threshold(void)
{
    static const struct {
        const char *settings;
        gboolean recovers;
        guint errors;
    } cases[] = {
        {"fault=errors:4@200ms", FALSE, 4},
        {"fault=errors:5@200ms", TRUE, 5},
        {"fault=errors:4@200ms fault=errors:1@200999996ns", TRUE, 5},
        {"fault=errors:4@200ms fault=errors:1@201ms", FALSE, 5},
        {"fault=errors:5@200ms fault=errors:4@200.1ms", TRUE, 9}, /* recovery clears the count */
        {"fault=errors:20@200ms error-threshold=20", FALSE, 20},
        {"fault=errors:1@200ms error-threshold=0", TRUE, 1},
    };

    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(DelcoreTraining) run = run_ib(SMALL "%s", cases[i].settings);

        if (cases[i].recovers)
            expect_paths(run, TRAINING RECOVERY, BRING_UP " ActiveDefer Active");
        else
            expect_paths(run, TRAINING, BRING_UP);
        g_assert_cmpint(detail_of(run, "symbol_error"), ==, cases[i].errors);
        g_assert_cmpint(detail_of(run, "link_error_recovery"), ==, cases[i].recovers);
        g_assert_cmpint(detail_of(run, "link_downed"), ==, 0);
    }
}

static void test_signal_loss(void)
{
    static const struct {
        const char *until, *physical, *logical;
        guint link_downs;
    } cases[] = {
        {"209.9ms", TRAINING RECOVERY, BRING_UP " ActiveDefer Active", 0},
        {"210.1ms", TRAINING RECOVERY, BRING_UP " ActiveDefer Down " BRING_UP, 0},
        {"299.9ms", TRAINING RECOVERY, BRING_UP " ActiveDefer Down " BRING_UP, 0},
        {"300.1ms", TRAINING " Recovery.Retrain " TRAINING, BRING_UP " ActiveDefer Down " BRING_UP,
         1},
    };

    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(DelcoreTraining) run = run_ib(SMALL "fault=unplug@200ms-%s", cases[i].until);

        expect_paths(run, cases[i].physical, cases[i].logical);
        g_assert_cmpint(find_step(run, LOCAL, "LinkUp", NULL)->time_ns, ==, 200 * MS + 10 * US);
        g_assert_cmpint(detail_of(run, "link_downed"), ==, cases[i].link_downs);
    }
}

static void test_signal_loss_in_training(void)
{
    g_autoptr(DelcoreTraining) brief = run_ib(SMALL "fault=unplug@50ms-50.010ms");
    g_autoptr(DelcoreTraining) longer = run_ib(SMALL "fault=unplug@50ms-50.011ms");

    expect_paths(brief, TRAINING, BRING_UP);
    expect_paths(longer, "Polling.Active Config.Debounce " TRAINING, BRING_UP);
}

static void test_lane_fails_in_service(void)
{
    g_autoptr(DelcoreTraining) run = run_ib("partner-widths=1,4 fault=dead:2@200ms");

    assert_contains(find_step(run, LOCAL, "LinkUp", NULL)->reason, "lost on lane 2");
    g_assert_cmpuint(delcore_training_get_width(run), ==, 1);
    g_assert_cmpstr(delcore_training_get_logical_state(run, LOCAL), ==, "Active");
    g_assert_cmpint(detail_of(run, "link_downed"), ==, 1);
}

static void test_counters_stick(void)
{
    g_autoptr(GString) settings = g_string_new(SMALL "debounce-time=2us error-threshold=0 no-sm");

    for (guint i = 0; i < 256; i++)
        g_string_append_printf(settings, " fault=errors:1@%uus", 20 + 6 * i);

    g_autoptr(DelcoreTraining) run = run_ib("%s", settings->str);

    g_assert_cmpint(detail_of(run, "symbol_error"), ==, 256);
    g_assert_cmpint(detail_of(run, "link_error_recovery"), ==, 255);
}

void add_ib_tests(void)
{
    g_test_add_func("/ib/healthy-link", test_healthy_link);
    g_test_add_func("/ib/best-of-what-both-enable", test_best_of_what_both_enable);
    g_test_add_func("/ib/forced-width", test_forced_width);
    g_test_add_func("/ib/broken-lanes", test_broken_lanes);
    g_test_add_func("/ib/polling-goes-on", test_polling_goes_on);
    g_test_add_func("/ib/polling-timeout", test_polling_timeout);
    g_test_add_func("/ib/bit-error-test", test_bit_error_test);
    g_test_add_func("/ib/sleep", test_sleep);
    g_test_add_func("/ib/disable", test_disable);
    g_test_add_func("/ib/subnet-manager", test_subnet_manager);
    g_test_add_func("/ib/error-threshold", test_error_threshold);
    g_test_add_func("/ib/signal-loss", test_signal_loss);
    g_test_add_func("/ib/signal-loss-in-training", test_signal_loss_in_training);
    g_test_add_func("/ib/lane-fails-in-service", test_lane_fails_in_service);
    g_test_add_func("/ib/counters-stick", test_counters_stick);
}
