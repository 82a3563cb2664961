/* The rules by which `auto` chooses, on made-up times. */
#include "libdelcore/stream/choice.h"

#define MS ((gint64)1000000)
#define INTERVAL (40 * MS)
#define CODE 1

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DelcoreChoice, delcore_choice_free)

typedef struct {
    gint64 dsp_ms, cpu_ms, others_ms;
} Costs;

/* Returns how often the two were weighed. */
static guint run_frames(DelcoreChoice *choice, guint count, Costs costs)
{
    guint n_weighings = 0;

    for (guint i = 0; i < count; i++) {
        const gboolean on_dsp = choice->state == DELCORE_CHOICE_DSP;
        const DelcoreFrameTimes times = {(on_dsp ? costs.dsp_ms : costs.cpu_ms) * MS,
                                         costs.others_ms * MS, INTERVAL, on_dsp};

        n_weighings += delcore_choice_end_frame(choice, &times);
    }
    return n_weighings;
}

static void test_the_rate_then_the_faster(void)
{
    static const struct {
        Costs costs;
        DelcoreChoiceState state;
        guint n_weighings;
    } cases[] = {
        {{39, 1, 0}, DELCORE_CHOICE_DSP, 0},  {{41, 1, 0}, DELCORE_CHOICE_CPU, 1},
        {{90, 80, 0}, DELCORE_CHOICE_CPU, 1}, {{80, 90, 0}, DELCORE_CHOICE_DSP, 1},
        {{25, 1, 25}, DELCORE_CHOICE_CPU, 1}, {{25, 30, 25}, DELCORE_CHOICE_DSP, 1},
    };

    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(DelcoreChoice) choice = delcore_choice_new();

        g_assert_cmpuint(run_frames(choice, 100, cases[i].costs), ==, cases[i].n_weighings);
        g_assert_cmpint(choice->state, ==, cases[i].state);
    }
}

static void test_pauses_decide_nothing(void)
{
    g_autoptr(DelcoreChoice) choice = delcore_choice_new();

    for (guint i = 0; i < 20; i++) {
        run_frames(choice, 2, (Costs){5000, 1, 0});
        run_frames(choice, 5, (Costs){10, 1, 0});
    }
    g_assert_cmpint(choice->state, ==, DELCORE_CHOICE_DSP);
}

static void test_one_of_two_rivals_leaves(void)
{
    g_autoptr(DelcoreChoice) first = delcore_choice_new();
    g_autoptr(DelcoreChoice) second = delcore_choice_new();

    for (guint i = 0; i < 50; i++) {
        run_frames(first, 1, (Costs){25, 1, second->state == DELCORE_CHOICE_DSP ? 25 : 0});
        run_frames(second, 1, (Costs){25, 1, i < 7 || first->state == DELCORE_CHOICE_DSP ? 25 : 0});
    }
    g_assert_cmpint(first->state, ==, DELCORE_CHOICE_CPU);
    g_assert_cmpint(second->state, ==, DELCORE_CHOICE_DSP);
}

static void test_a_lower_rate_returns_to_the_dsp(void)
{
    g_autoptr(DelcoreChoice) choice = delcore_choice_new();

    run_frames(choice, 20, (Costs){100, 1, 0});
    g_assert_cmpint(choice->state, ==, DELCORE_CHOICE_CPU);
    delcore_choice_end_frame(choice, &(DelcoreFrameTimes){MS, 0, 1000 * MS, FALSE});
    g_assert_cmpint(choice->state, ==, DELCORE_CHOICE_DSP);
}

static gboolean offer(DelcoreChoice *choice, guint64 code, guint64 settings)
{
    const gboolean is_wanted = delcore_choice_wants_proof(choice, code, settings);

    if (is_wanted)
        delcore_choice_add_proof(choice, code, settings, MS, INTERVAL);
    run_frames(choice, 1, (Costs){1, 1, 0});
    return is_wanted;
}

static void test_what_is_proven(void)
{
    g_autoptr(DelcoreChoice) choice = delcore_choice_new();
    guint n_proofs = 0;

    g_assert_true(offer(choice, CODE, 10));
    g_assert_false(offer(choice, CODE, 10));
    g_assert_true(offer(choice, CODE, 11));
    g_assert_false(offer(choice, CODE, 10));
    for (guint zoom = 100; zoom < 400; zoom++)
        n_proofs += offer(choice, CODE, zoom);
    g_assert_cmpuint(n_proofs, >=, 4);
    g_assert_cmpuint(n_proofs, <=, 7);
    g_assert_true(offer(choice, CODE + 1, 12));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/choice/the-rate-then-the-faster", test_the_rate_then_the_faster);
    g_test_add_func("/choice/pauses-decide-nothing", test_pauses_decide_nothing);
    g_test_add_func("/choice/one-of-two-rivals-leaves", test_one_of_two_rivals_leaves);
    g_test_add_func("/choice/a-lower-rate-returns-to-the-dsp",
                    test_a_lower_rate_returns_to_the_dsp);
    g_test_add_func("/choice/what-is-proven", test_what_is_proven);
    return g_test_run();
}
