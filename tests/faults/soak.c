/* Eight chains on one emulated device, under random changes and faults, with every frame checked.
 * Usage: soak MINUTES [SEED] */
#include "tests/faults/dress.h"
#include "tests/faults/run.h"

#include <malloc.h>
#include <stdio.h>
#include <unistd.h>

#define N_CHAINS 8
/* These are never stopped, so that what an element gathers while it plays shows. */
#define N_LASTING 2
#define N_SHAPES 5
#define FRAMES_PER_SHAPE 8
#define PERIOD (N_SHAPES * FRAMES_PER_SHAPE)
#define N_SAMPLES 200

typedef struct {
    Run *run;
    Shape shapes[N_SHAPES];
    guint64 digests[2][PERIOD]; /* with the usual setting, and with the changed one */
    guint setting;
    guint next;       /* the frame that is due */
    guint settled_at; /* earlier frames may be from before the last change of the setting */
    gboolean is_playing;
} Chain;

static struct {
    guint64 frames, unchecked, caps, settings, seeks, pauses, restarts, chains;
    guint64 jobs, fallbacks, injected, timeouts, given_up;
} totals;

static GRand *dice;

static guint roll(guint sides)
{
    return (guint)g_rand_int_range(dice, 0, (gint32)sides);
}

static void apply_setting(Run *run, guint setting)
{
    run_set(run, "subject0", setting ? run->which.subject->changed : run->which.subject->usual);
}

/* They take effect when the next element starts. A few lists take turns, as setenv keeps each. */
static void choose_faults(void)
{
    static const struct {
        const char *kind;
        gint32 range;
    } kinds[] = {{"error", 2000}, {"dma", 4000}, {"alloc", 400}, {"import", 200}};
    const guint list = roll(64);
    g_autoptr(GRand) rand = g_rand_new_with_seed(list);
    g_autoptr(GString) options = g_string_new(list % 16 ? "" : "fault=hang@100");

    for (gsize i = 0; i < 2 * G_N_ELEMENTS(kinds); i++)
        g_string_append_printf(options, ",fault=%s@%d", kinds[i / 2].kind,
                               g_rand_int_range(rand, 1, kinds[i / 2].range));
    set_emulator_options("%s", options->str);
}

static void check_records(Chain *chain)
{
    g_autoptr(GArray) records = run_take_records(chain->run);
    const Subject *subject = chain->run->which.subject;

    for (guint i = 0; i < records->len; i++, chain->next++) {
        const Record *record = RECORD(records, i);
        const guint place = chain->next % PERIOD;
        const gboolean is_settled = chain->next >= chain->settled_at;
        const gboolean is_right =
            record->digest == chain->digests[chain->setting][place] ||
            (!is_settled && record->digest == chain->digests[!chain->setting][place]);

        if (record->time != chain->next * FRAME_DURATION ||
            (!is_right && (is_settled || !(subject->traits & STATEFUL))))
            g_error("%s on %s: frame %u is wrong or missing (%s)", subject->element,
                    chain->run->which.backend, chain->next, gst_caps_to_string(record->caps));
        totals.frames++;
        totals.unchecked += !is_right;
        totals.caps += place % FRAMES_PER_SHAPE == 0;
    }
}

static void count_warnings(Run *run)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&run->lock);

    for (guint i = 0; i < run->warnings->len; i++) {
        const char *text = run->warnings->pdata[i];

        totals.given_up += strstr(text, "staying on the CPU") != NULL;
        if (strstr(text, "was injected"))
            totals.injected++;
        else if (strstr(text, "did not end within"))
            totals.timeouts++;
        else
            g_error("%s: %s", run->which.subject->element, text);
    }
    g_ptr_array_set_size(run->warnings, 0);
}

static void stop(Chain *chain)
{
    run_set_state(chain->run, GST_STATE_NULL);
    count_warnings(chain->run);
    totals.jobs += test_get_stat(chain->run->subject, "jobs");
    totals.fallbacks += test_get_stat(chain->run->subject, "fallbacks");
}

static void start(Chain *chain)
{
    choose_faults();
    chain->next = chain->settled_at = 0;
    chain->is_playing = TRUE;
    run_set_state(chain->run, GST_STATE_PLAYING);
}

/* A user's kernel that has timed out is rightly an error, which the chain is started again after.
 */
static void await_frame(Chain *chain)
{
    while (!run_wait(chain->run, 1)) {
        if (!(chain->run->which.subject->traits & USER_CODE) ||
            !strstr(chain->run->error, "did not end within"))
            g_error("%s: %s", chain->run->which.subject->element, chain->run->error);
        totals.timeouts++;
        stop(chain);
        start(chain);
    }
}

static void build(Chain *chain, Case which)
{
    /* Not RGBx: a frame that a neutral setting overtakes has its padding filled, not passed on. */
    static const char *const formats[N_SHAPES] = {"NV12", "I420", "ARGB", "Y444", "BGRA"};
    Script script = {PERIOD, SHAPES(chain->shapes), .frames_per_shape = FRAMES_PER_SHAPE};

    /* Large enough for the crops and masks among the settings. */
    for (guint i = 0; i < N_SHAPES; i++)
        chain->shapes[i] = (Shape){formats[i], 32 + (gint)roll(289), 16 + (gint)roll(225), NULL};
    for (guint setting = 0; setting < 2; setting++) {
        g_autoptr(Run) reference =
            run_new((Case){which.subject, "cpu", FALSE}, &(Scene){.script = script});

        apply_setting(reference, setting);
        run_set_state(reference, GST_STATE_PLAYING);
        if (!run_wait(reference, TO_THE_END))
            g_error("%s on cpu: %s", which.subject->element, reference->error);
        for (guint i = 0; i < PERIOD; i++)
            chain->digests[setting][i] = RECORD(reference->sinks[0].records, i)->digest;
    }
    script.n_frames = 0;
    script.dress = roll(4) ? NULL : dress_in_descriptor;
    chain->run = run_new(which, &(Scene){.properties = "timeout=2000000000",
                                         .script = script,
                                         .holds = roll(2),
                                         .max_ahead = 6});
    chain->setting = 0;
    totals.chains++;
    start(chain);
    await_frame(chain);
}

static Case find_emulated(const char *element)
{
    return case_of((gint)(subject_find(element) - subjects) * TEST_N_BACKENDS);
}

static Case choose_case(void)
{
    return case_of((gint)(roll(n_subjects) * TEST_N_BACKENDS + (roll(8) == 0)));
}

static void change_setting(Chain *chain)
{
    chain->settled_at = G_MAXUINT;
    apply_setting(chain->run, chain->setting = !chain->setting);
    check_records(chain);
    /* One more frame may be under way, and a filter remembers it until the caps change. */
    chain->settled_at = GST_ROUND_UP_N(chain->next + 2, FRAMES_PER_SHAPE);
    totals.settings++;
}

static void seek(Chain *chain)
{
    chain->next = FRAMES_PER_SHAPE * roll(1000);
    chain->settled_at = 0;
    run_seek(chain->run, chain->next);
    await_frame(chain);
    totals.seeks++;
}

static void step(Chain *chain, gboolean may_stop)
{
    const guint choice = roll(400);

    if (chain->is_playing)
        await_frame(chain);
    check_records(chain);
    count_warnings(chain->run);
    if (choice < 30) {
        change_setting(chain);
    } else if (choice < 60) {
        seek(chain);
    } else if (choice < (chain->is_playing ? 70 : 200)) {
        totals.pauses += chain->is_playing;
        chain->is_playing = !chain->is_playing;
        run_set_state(chain->run, chain->is_playing ? GST_STATE_PLAYING : GST_STATE_PAUSED);
    } else if (may_stop && choice >= 398) {
        stop(chain);
        run_free(chain->run);
        build(chain, choose_case());
    } else if (may_stop && choice >= 392) {
        stop(chain);
        start(chain);
        await_frame(chain);
        totals.restarts++;
    }
}

static guint measure_resident_kib(void)
{
    g_autofree char *text = NULL;

    g_assert_true(g_file_get_contents("/proc/self/statm", &text, NULL, NULL));
    return g_ascii_strtoull(strchr(text, ' '), NULL, 10) * (sysconf(_SC_PAGESIZE) / 1024);
}

static guint average_quarter(const guint *samples, guint quarter)
{
    guint64 sum = 0;

    for (guint i = 0; i < N_SAMPLES / 4; i++)
        sum += samples[quarter * N_SAMPLES / 4 + i];
    return sum / (N_SAMPLES / 4);
}

/* The first quarter is for warming up. Chains of other sizes come and go, hence the tenth. */
static gboolean report_level(const char *name, const guint *samples)
{
    printf("# %s, by quarter of the run: %u, %u, %u, %u\n", name, average_quarter(samples, 0),
           average_quarter(samples, 1), average_quarter(samples, 2), average_quarter(samples, 3));
    return average_quarter(samples, 3) <= average_quarter(samples, 1) * 11 / 10;
}

static void report_totals(void)
{
#define REPORT(member, text) printf("# %9" G_GUINT64_FORMAT " " text "\n", totals.member)
    REPORT(frames, "frames, none lost");
    REPORT(unchecked, "of them with no reference: a filter's memory spans a change of setting");
    REPORT(jobs, "jobs");
    REPORT(caps, "changes of caps");
    REPORT(settings, "changes of a setting");
    REPORT(seeks, "seeks");
    REPORT(pauses, "pauses");
    REPORT(restarts, "stops and starts");
    REPORT(chains, "chains built");
    REPORT(injected, "warnings of a failed job, transfer, allocation or import");
    REPORT(timeouts, "timeouts");
    REPORT(fallbacks, "frames redone on the CPU");
    REPORT(given_up, "times that an element stayed on the CPU");
#undef REPORT
    printf("# %9ld seconds of CPU\n", (long)(clock() / CLOCKS_PER_SEC));
}

int main(int argc, char **argv)
{
    static guint resident[N_SAMPLES], descriptors[N_SAMPLES];
    static Chain chains[N_CHAINS];
    char *end = NULL;
    const gdouble minutes = argc > 1 ? g_ascii_strtod(argv[1], &end) : 0;

    if (argc > 3 || !(minutes > 0 && minutes < 1e6) || *end) {
        fprintf(stderr, "Usage: soak MINUTES [SEED]\n");
        return 2;
    }
    /* Threads come and go, and each of malloc's arenas keeps its own peak, which hides a leak. */
    mallopt(M_ARENA_MAX, 1);
    dice = g_rand_new_with_seed(argc > 2 ? g_ascii_strtoull(argv[2], NULL, 10) : 1);
    g_log_set_always_fatal(G_LOG_LEVEL_WARNING | G_LOG_LEVEL_CRITICAL);
    gst_init(NULL, NULL);
    subjects_prepare();
    /* A user's kernel keeps a descriptor once it is loaded. */
    for (guint i = 0; i < n_subjects; i++)
        run_free(run_try(case_of((gint)i * TEST_N_BACKENDS + 1), &(Scene){.script.n_frames = 1}));

    const guint descriptors_before = count_descriptors();

    build(&chains[0], find_emulated("delcoreconvert"));
    build(&chains[1], find_emulated("delcoredenoise"));
    for (guint i = N_LASTING; i < N_CHAINS; i++)
        build(&chains[i], choose_case());

    const gint64 began = g_get_monotonic_time();

    for (guint sample = 0; sample < N_SAMPLES; sample++) {
        do {
            const guint i = roll(N_CHAINS);

            step(&chains[i], i >= N_LASTING);
        } while ((gdouble)(g_get_monotonic_time() - began) <
                 minutes * G_TIME_SPAN_MINUTE * (sample + 1) / N_SAMPLES);
        resident[sample] = measure_resident_kib();
        descriptors[sample] = count_descriptors();
    }
    for (guint i = 0; i < N_CHAINS; i++)
        stop(&chains[i]);
    for (guint i = 0; i < N_CHAINS; i++)
        run_free(chains[i].run);

    const guint descriptors_after = count_descriptors();

    report_totals();
    printf("# descriptors before and after: %u, %u\n", descriptors_before, descriptors_after);

    const gboolean keeps_descriptors = report_level("descriptors", descriptors);
    const gboolean keeps_memory = report_level("resident KiB", resident);
    /* A short run is all warming up. */
    const gboolean passed = descriptors_after == descriptors_before &&
                            (minutes < 5 || (keeps_descriptors && keeps_memory));

    printf("1..1\n%s 1 - soak\n", passed ? "ok" : "not ok");
    g_rand_free(dice);
    gst_deinit();
    return !passed;
}
