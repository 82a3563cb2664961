/* PCIe Recovery: changes of speed, and the fall-back. */
#include "tests/link-train/suites.h"
#include "tests/link-train/timeline.h"

#define ASK " Recovery.RcvrLock Recovery.RcvrCfg Recovery.Speed"
#define EQUALISE " Recovery.RcvrLock Recovery.Equalization"
#define SETTLE " Recovery.RcvrLock Recovery.RcvrCfg Recovery.Idle L0"

static void expect_after_l0(const DelcoreTraining *run, const char *expected, const char *speed)
{
    for (DelcoreTrainingPort port = LOCAL; port <= PARTNER; port++) {
        g_autofree char *path = path_of(run, port, DELCORE_TRAINING_STEP_PHYSICAL);

        g_assert_cmpstr(strstr(path, "L0") + strlen("L0"), ==, expected);
    }
    g_assert_cmpstr(delcore_training_get_speed(run), ==, speed);
}

static void test_speed_change(void)
{
    g_autoptr(DelcoreTraining) unasked = run_pcie("lanes=1");
    g_autoptr(DelcoreTraining) to_5 = run_pcie("speed-change fault=invert:1");
    g_autoptr(DelcoreTraining) to_16 = run_pcie("speed-change max-speed=32 partner-max-speed=16");

    expect_after_l0(unasked, "", "2.5 GT/s");
    expect_after_l0(to_5, ASK SETTLE, "5 GT/s");
    expect_after_l0(to_16, ASK EQUALISE SETTLE ASK EQUALISE SETTLE, "16 GT/s");
    g_assert_cmpint(first_stay(to_5, LOCAL, "Recovery.Speed"), >=, 800);
    /* 32 TS2 of 64 ns each. */
    g_assert_cmpint(first_stay(to_5, LOCAL, "Recovery.RcvrCfg"), >=, 2048);
    g_assert_cmpuint(delcore_training_get_width(to_16), ==, 4);
}

static void test_fall_back(void)
{
    g_autoptr(DelcoreTraining) from_5 = run_pcie("lanes=1 channel-speed=2.5");
    g_autoptr(DelcoreTraining) from_8 =
        run_pcie("lanes=1 max-speed=8 partner-max-speed=8 channel-speed=5");

    expect_after_l0(from_5, ASK " Recovery.RcvrLock Recovery.Speed" SETTLE, "2.5 GT/s");
    assert_contains(find_step(from_5, LOCAL, "Recovery.RcvrLock", "Recovery.Speed")->reason,
                    "24 ms timeout: at 5 GT/s, bit lock but no symbol lock on lane 0");
    assert_contains(delcore_training_get_summary(from_5), "failed at 5 GT/s");
    expect_after_l0(from_8, ASK EQUALISE " Recovery.Speed" SETTLE ASK SETTLE, "5 GT/s");
    g_assert_cmpint(first_stay(from_8, LOCAL, "Recovery.Equalization"), ==, 24 * MS);
}

/* The link ends at the lowest of the two ends, the target and the channel. */
static void test_random_limits(void)
{
    static const char *const rates[] = {"2.5", "5", "8", "16", "32"};
    g_autoptr(GRand) random = g_rand_new_with_seed(18);

    for (guint round = 0; round < 24; round++) {
        guint limits[4], lowest = G_N_ELEMENTS(rates);

        for (guint i = 0; i < G_N_ELEMENTS(limits); i++) {
            limits[i] = g_rand_int_range(random, i == round % 4 ? 0 : 3, G_N_ELEMENTS(rates));
            lowest = MIN(lowest, limits[i]);
        }
        g_autofree char *expected = g_strconcat(rates[lowest], " GT/s", NULL);
        g_autoptr(DelcoreTraining) run =
            run_pcie("lanes=2 max-speed=%s partner-max-speed=%s target-speed=%s channel-speed=%s%s",
                     rates[limits[0]], rates[limits[1]], rates[limits[2]], rates[limits[3]],
                     round % 3 ? "" : " fault=reverse lane-reversal");

        assert_ends_in(run, "L0");
        g_assert_cmpstr(delcore_training_get_speed(run), ==, expected);
    }
}

static void test_lost_in_recovery(void)
{
    g_autoptr(DelcoreTraining) run = run_pcie("lanes=1 channel-speed=2.5 fault=unplug@20ms");

    g_assert_nonnull(find_step(run, LOCAL, "Recovery.RcvrLock", "Detect.Quiet"));
    g_assert_cmpuint(delcore_training_get_width(run), ==, 0);
}

void add_recovery_tests(void)
{
    g_test_add_func("/recovery/speed-change", test_speed_change);
    g_test_add_func("/recovery/fall-back", test_fall_back);
    g_test_add_func("/recovery/random-limits", test_random_limits);
    g_test_add_func("/recovery/lost", test_lost_in_recovery);
}
