#include "tests/link-train/timeline.h"

#include "link/train/run.h"

static void check_consistent(const DelcoreTraining *run)
{
    const char *states[2][2] = {0};
    const DelcoreTrainingStep *step;
    gint64 time = 0;

    for (guint i = 0; (step = delcore_training_get_step(run, i)); i++) {
        g_assert_cmpint(step->time_ns, >=, time);
        g_assert_cmpuint(strlen(step->reason), >, 8);
        time = step->time_ns;
        if (step->kind == DELCORE_TRAINING_STEP_EVENT)
            continue;
        if (states[step->kind][step->port])
            g_assert_cmpstr(step->from, ==, states[step->kind][step->port]);
        g_assert_cmpstr(step->from, !=, step->to);
        states[step->kind][step->port] = step->to;
    }
    if (states[DELCORE_TRAINING_STEP_PHYSICAL][LOCAL])
        assert_ends_in(run, states[DELCORE_TRAINING_STEP_PHYSICAL][LOCAL]);
}

static G_GNUC_PRINTF(2, 0) DelcoreTraining *run_model(DelcoreTrainingModel model,
                                                      const char *format, va_list args)
{
    g_autofree char *text = g_strdup_vprintf(format, args);
    g_auto(GStrv) settings = g_strsplit(g_strstrip(text), " ", -1);
    g_autoptr(GError) error = NULL;
    DelcoreTraining *run = delcore_training_run(model, (const char *const *)settings, &error);

    g_test_message("settings: %s", text);
    g_assert_no_error(error);
    check_consistent(run);
    return run;
}

DelcoreTraining *run_pcie(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    DelcoreTraining *run = run_model(DELCORE_TRAINING_PCIE, format, args);
    va_end(args);
    return run;
}

DelcoreTraining *run_ib(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    DelcoreTraining *run = run_model(DELCORE_TRAINING_INFINIBAND, format, args);
    va_end(args);
    return run;
}

const DelcoreTrainingStep *find_step(const DelcoreTraining *run, DelcoreTrainingPort port,
                                     const char *from, const char *to)
{
    const DelcoreTrainingStep *step;

    for (guint i = 0; (step = delcore_training_get_step(run, i)); i++) {
        if (step->port == port && step->to && (!from || g_str_equal(step->from, from)) &&
            (!to || g_str_equal(step->to, to)))
            return step;
    }
    return NULL;
}

gint64 first_stay(const DelcoreTraining *run, DelcoreTrainingPort port, const char *state)
{
    const DelcoreTrainingStep *in = find_step(run, port, NULL, state);
    const DelcoreTrainingStep *out = find_step(run, port, state, NULL);

    return in && out ? out->time_ns - in->time_ns : -1;
}

char *path_of(const DelcoreTraining *run, DelcoreTrainingPort port, DelcoreTrainingStepKind kind)
{
    GString *path = g_string_new(NULL);
    const DelcoreTrainingStep *step;

    for (guint i = 0; (step = delcore_training_get_step(run, i)); i++) {
        if (step->port == port && step->kind == kind)
            g_string_append_printf(path, "%s%s", path->len ? " " : "", step->to);
    }
    return g_string_free(path, FALSE);
}

guint count_events(const DelcoreTraining *run, DelcoreTrainingPort port, const char *part)
{
    const DelcoreTrainingStep *step;
    guint count = 0;

    for (guint i = 0; (step = delcore_training_get_step(run, i)); i++)
        count += step->port == port && !step->to && strstr(step->reason, part);
    return count;
}

gint64 detail_of(const DelcoreTraining *run, const char *name)
{
    for (guint i = 0; i < run->details->len; i++) {
        const TrainDetail *detail = &g_array_index(run->details, TrainDetail, i);

        if (g_str_equal(detail->name, name))
            return detail->number;
    }
    return -1;
}
