#include "link/train/run.h"

#include <string.h>

/* Comparing less often only finds a multiple of the period. */
#define COMPARE_INTERVAL (64 * (gint64)TRAIN_TICK)

DelcoreTraining *train_run_new(void)
{
    DelcoreTraining *run = g_new0(DelcoreTraining, 1);

    run->next_deadline = TRAIN_NEVER;
    run->steps = g_array_new(FALSE, FALSE, sizeof(DelcoreTrainingStep));
    run->samples = g_array_new(FALSE, FALSE, sizeof(TrainSample));
    run->details = g_array_new(FALSE, FALSE, sizeof(TrainDetail));
    run->strings = g_string_chunk_new(4096);
    run->summary = g_string_new(NULL);
    return run;
}

void delcore_training_free(DelcoreTraining *training)
{
    if (!training)
        return;
    g_array_unref(training->steps);
    g_array_unref(training->samples);
    g_array_unref(training->details);
    g_string_chunk_free(training->strings);
    g_string_free(training->summary, TRUE);
    g_free(training);
}

/* The run ends at its last change, not where the search happened to notice. */
static void settle(DelcoreTraining *run)
{
    const GArray *steps = run->steps, *samples = run->samples;

    run->settled = TRUE;
    run->now = samples->len ? g_array_index(samples, TrainSample, samples->len - 1).time_ns : 0;
    if (steps->len)
        run->now = MAX(run->now, g_array_index(steps, DelcoreTrainingStep, steps->len - 1).time_ns);
}

/* Brent's cycle search: compare with a snapshot that is retaken at doubling intervals. */
void train_run_loop(DelcoreTraining *run, gint64 end, gboolean skip, gboolean (*tick)(void *state),
                    void *state, gsize size)
{
    g_autofree void *snapshot = g_malloc(size);
    gint64 patience = COMPARE_INTERVAL;

    while (run->now < end && run->steps->len < TRAIN_MAX_STEPS) {
        gint64 start = run->now;
        guint steps = run->steps->len;
        gboolean repeats = FALSE;

        memcpy(snapshot, state, size);
        run->next_deadline = TRAIN_NEVER;
        while (!repeats && run->now - start < patience && run->steps->len == steps) {
            if (run->now >= end || !tick(state))
                return;
            run->ticks++;
            run->now += TRAIN_TICK;
            repeats = (run->now - start) % COMPARE_INTERVAL == 0 && !memcmp(snapshot, state, size);
        }
        patience = repeats || run->steps->len != steps ? COMPARE_INTERVAL : 2 * patience;
        if (!repeats || run->steps->len != steps)
            continue;
        if (run->next_deadline == TRAIN_NEVER) {
            settle(run);
            return;
        }

        gint64 period = run->now - start, room = MIN(run->next_deadline, end) - run->now;

        if (skip && room > 0)
            run->now += room - room % period;
    }
}

const char *train_text(DelcoreTraining *run, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    return g_string_chunk_insert_const(run->strings, text);
}

const char *train_lanes_text(DelcoreTraining *run, TrainLanes lanes)
{
    if (!lanes)
        return "no lane";

    g_autoptr(GString) text = g_string_new(lanes & (lanes - 1) ? "lanes " : "lane ");

    while (lanes) {
        guint first = train_take_lane(&lanes), last = first;

        while (lanes && (guint)__builtin_ctz(lanes) == last + 1)
            last = train_take_lane(&lanes);
        g_string_append_printf(text, "%u", first);
        if (last > first)
            g_string_append_printf(text, "-%u", last);
        if (lanes)
            g_string_append(text, ", ");
    }
    return train_text(run, "%s", text->str);
}

const char *train_time_text(DelcoreTraining *run, gint64 time_ns)
{
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    gboolean in_ms = time_ns >= TRAIN_MS;

    g_ascii_formatd(number, sizeof number, "%g", (double)time_ns / (in_ms ? 1e6 : 1e3));
    return train_text(run, "%s %s", number, in_ms ? "ms" : "us");
}

void train_record_state(DelcoreTraining *run, DelcoreTrainingStepKind kind,
                        DelcoreTrainingPort port, const char *to, const char *reason)
{
    const char **state =
        kind == DELCORE_TRAINING_STEP_LOGICAL ? &run->logical_states[port] : &run->states[port];
    DelcoreTrainingStep step = {kind, port, run->now, *state, to, reason};

    /* The state at power-on is no transition. */
    if (*state)
        g_array_append_val(run->steps, step);
    *state = to;
}

void train_record_event(DelcoreTraining *run, DelcoreTrainingPort port, const char *reason)
{
    DelcoreTrainingStep step = {DELCORE_TRAINING_STEP_EVENT, port, run->now, NULL, NULL, reason};

    g_array_append_val(run->steps, step);
}

void train_record_sample(DelcoreTraining *run, DelcoreTrainingPort port, const char *name,
                         guint bits, guint32 value)
{
    TrainSample sample = {run->now, port, name, bits, value};

    g_array_append_val(run->samples, sample);
}

void train_record_detail(DelcoreTraining *run, const char *name, const char *text, gint64 number)
{
    TrainDetail detail = {name, text, number};

    g_array_append_val(run->details, detail);
}

const char *train_setback(DelcoreTraining *run, DelcoreTrainingPort port, const char *reason,
                          const char *advice)
{
    run->setbacks[port] = train_text(run, "%s. %s", reason, advice);
    run->failures += port == DELCORE_TRAINING_LOCAL;
    return reason;
}

void train_summarize_failure(DelcoreTraining *run)
{
    const char *partner = run->states[DELCORE_TRAINING_PARTNER];
    const char *local_setback = run->setbacks[DELCORE_TRAINING_LOCAL];
    const char *partner_setback = run->setbacks[DELCORE_TRAINING_PARTNER];

    if (run->settled)
        g_string_append(run->summary, "No link, and waiting will not help");
    else
        g_string_append_printf(run->summary, "No link after %s", train_time_text(run, run->now));
    g_string_append_printf(run->summary, ": the local port is in %s",
                           run->states[DELCORE_TRAINING_LOCAL]);
    if (partner)
        g_string_append_printf(run->summary, ", the partner in %s", partner);
    g_string_append_c(run->summary, '.');
    if (local_setback)
        g_string_append_printf(run->summary, "\nLocal port: %s", local_setback);
    if (partner_setback && g_strcmp0(partner_setback, local_setback) != 0)
        g_string_append_printf(run->summary, "\nPartner: %s", partner_setback);
    if (run->steps->len >= TRAIN_MAX_STEPS)
        g_string_append_printf(run->summary, "\nThe run stopped at its limit of %d steps.",
                               TRAIN_MAX_STEPS);
}
