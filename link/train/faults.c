#include "link/train/faults.h"

#include "link/train/settings.h"

#include <string.h>

#define PARTNER_PREFIX "partner-"
#define MAX_ERRORS 1000

typedef enum {
    FOR_PCIE = 1 << DELCORE_TRAINING_PCIE,
    FOR_IB = 1 << DELCORE_TRAINING_INFINIBAND,
    FOR_BOTH = FOR_PCIE | FOR_IB,
    TAKES_LANE = 1 << 2,
    TAKES_COUNT = 1 << 3,
    INSTANT = 1 << 4,   /* needs a time, and has no end */
    PERMANENT = 1 << 5, /* takes no time */
    SHARED = 1 << 6,    /* has no mirror image */
} Traits;

static const struct {
    const char *name;
    guint traits;
    const char *effect;
} kinds[] = {
    [TRAIN_FAULT_INVERT] = {"invert", FOR_BOTH | TAKES_LANE, "the receive pair is swapped"},
    [TRAIN_FAULT_DEAD] = {"dead", FOR_BOTH | TAKES_LANE, "the lane is terminated but silent"},
    [TRAIN_FAULT_NOISE] = {"noise", FOR_BOTH | TAKES_LANE, "the lane receives random bits"},
    [TRAIN_FAULT_ERRORS] = {"errors", FOR_BOTH | TAKES_COUNT | INSTANT,
                            "symbols on lane 0 are damaged, one in 64"},
    [TRAIN_FAULT_UNPLUG] = {"unplug", FOR_BOTH | SHARED, "nothing is connected"},
    [TRAIN_FAULT_NO_TS2] = {"no-ts2", FOR_BOTH, "the other end sends TS1 in place of TS2"},
    [TRAIN_FAULT_OPEN] = {"open", FOR_PCIE | TAKES_LANE, "the lane is cut both ways"},
    [TRAIN_FAULT_REVERSE] = {"reverse", FOR_PCIE | PERMANENT | SHARED,
                             "the lanes are wired in reverse order"},
    [TRAIN_FAULT_PULSE] = {"pulse", FOR_PCIE | INSTANT, "lane 0 leaves electrical idle briefly"},
    [TRAIN_FAULT_TEST_LOAD] = {"test-load", FOR_PCIE | PERMANENT | SHARED,
                               "the partner is a passive load, terminated and silent"},
    [TRAIN_FAULT_ENTER_COMPLIANCE] = {"enter-compliance", FOR_PCIE, "Enter Compliance is set"},
    [TRAIN_FAULT_MODIFIED_COMPLIANCE] = {"modified-compliance", FOR_PCIE,
                                         "Enter Compliance and Enter Modified Compliance are set"},
    [TRAIN_FAULT_COMPLIANCE_RECEIVE] = {"compliance-receive", FOR_PCIE,
                                        "the other end is a tester that sets Compliance Receive"},
    [TRAIN_FAULT_LOOPBACK] = {"loopback", FOR_PCIE,
                              "the other end polls with Loopback and Compliance Receive set"},
    [TRAIN_FAULT_DETECT] = {"detect", FOR_PCIE | INSTANT, "the port is directed to Detect"},
    [TRAIN_FAULT_DISABLE] = {"disable", FOR_IB, "the port is disabled"},
    [TRAIN_FAULT_SLEEP] = {"sleep", FOR_IB | PERMANENT, "the link-down default state is Sleep"},
    [TRAIN_FAULT_PHY_TEST] = {"phy-test", FOR_IB, "the port is put in PhyTest"},
    [TRAIN_FAULT_NO_SM] = {"no-sm", FOR_IB | SHARED, "no subnet manager runs"},
};

static const char *number_placeholder(guint traits)
{
    if (traits & TAKES_LANE)
        return ":LANE";
    return traits & TAKES_COUNT ? ":COUNT" : "";
}

static char *usage(TrainFaultKind kind)
{
    return g_strconcat(kinds[kind].name, number_placeholder(kinds[kind].traits),
                       kinds[kind].traits & INSTANT ? "@TIME" : "", NULL);
}

char *train_faults_describe(DelcoreTrainingModel model)
{
    GString *text = g_string_new(NULL);

    for (guint kind = 0; kind < G_N_ELEMENTS(kinds); kind++) {
        g_autofree char *form = usage(kind);

        if (kinds[kind].traits & 1u << model)
            g_string_append_printf(text, "  %-21s %s\n", form, kinds[kind].effect);
    }
    return g_string_free(text, FALSE);
}

static gboolean parse_kind(const char *name, DelcoreTrainingModel model, TrainFault *fault,
                           GError **error)
{
    gboolean mirrored = g_str_has_prefix(name, PARTNER_PREFIX);
    g_autoptr(GString) known = g_string_new(NULL);

    fault->port = mirrored ? DELCORE_TRAINING_PARTNER : DELCORE_TRAINING_LOCAL;
    for (guint kind = 0; kind < G_N_ELEMENTS(kinds); kind++) {
        g_autofree char *form = usage(kind);

        if (!(kinds[kind].traits & 1u << model))
            continue;
        if (g_str_equal(name + (mirrored ? strlen(PARTNER_PREFIX) : 0), kinds[kind].name)) {
            fault->kind = kind;
            return !mirrored || !(kinds[kind].traits & SHARED) ||
                   train_refuse(error, "%s concerns the whole link, not one port", form);
        }
        g_string_append_printf(known, "%s%s", known->len ? ", " : "", form);
    }
    return train_refuse(error, "no such fault; there are %s", known->str);
}

static gboolean parse_times(char *text, TrainFault *fault, GError **error)
{
    guint traits = kinds[fault->kind].traits;
    char *until = strchr(text, '-');

    if (traits & PERMANENT)
        return train_refuse(error, "this fault lasts for the whole run, and takes no time");
    if (until && traits & INSTANT)
        return train_refuse(error, "this fault happens at one time, and takes no end");
    if (until)
        *until++ = '\0';
    if (!train_parse_time(text, &fault->from, error) ||
        (until && !train_parse_time(until, &fault->until, error)))
        return FALSE;
    return fault->until > fault->from || train_refuse(error, "it must end after it begins");
}

gboolean train_fault_parse(const char *text, DelcoreTrainingModel model, TrainFault *fault,
                           GError **error)
{
    g_autofree char *name = g_strdup(text);
    char *times = strchr(name, '@');

    if (times)
        *times++ = '\0';

    char *number = strchr(name, ':');

    if (number)
        *number++ = '\0';
    *fault = (TrainFault){.until = TRAIN_NEVER};
    if (!parse_kind(name, model, fault, error))
        return FALSE;

    guint traits = kinds[fault->kind].traits;
    g_autofree char *form = usage(fault->kind);

    if (!number != !*number_placeholder(traits) || (traits & INSTANT && !times))
        return train_refuse(error, "write it as %s", form);
    if (number &&
        !train_parse_number(number, traits & TAKES_LANE ? TRAIN_MAX_LANES - 1 : MAX_ERRORS,
                            &fault->number, error))
        return FALSE;
    return !times || parse_times(times, fault, error);
}

gboolean train_faults_check_lanes(const GArray *faults, const guint lanes[TRAIN_PORTS],
                                  GError **error)
{
    for (guint i = 0; i < faults->len; i++) {
        const TrainFault *fault = &g_array_index(faults, TrainFault, i);

        if (kinds[fault->kind].traits & TAKES_LANE && fault->number >= lanes[fault->port])
            return train_refuse(error, "fault %s: no lane %u; the %s has %u, counted from 0",
                                kinds[fault->kind].name, fault->number,
                                fault->port == DELCORE_TRAINING_LOCAL ? "local port" : "partner",
                                lanes[fault->port]);
    }
    return TRUE;
}

TrainLanes train_faults_active(const GArray *faults, TrainFaultKind kind, DelcoreTrainingPort port,
                               gint64 time)
{
    TrainLanes lanes = 0;

    for (guint i = 0; i < faults->len; i++) {
        const TrainFault *fault = &g_array_index(faults, TrainFault, i);
        gboolean active = kinds[kind].traits & INSTANT ? time == fault->from
                                                       : time >= fault->from && time < fault->until;

        if (fault->kind == kind && fault->port == port && active)
            lanes |= train_lane(kinds[kind].traits & TAKES_LANE ? fault->number : 0);
    }
    return lanes;
}

gboolean train_faults_anywhere(const GArray *faults, TrainFaultKind kind, gint64 time)
{
    return train_faults_active(faults, kind, DELCORE_TRAINING_LOCAL, time) ||
           train_faults_active(faults, kind, DELCORE_TRAINING_PARTNER, time);
}

gint64 train_faults_announce(const GArray *faults, DelcoreTraining *run)
{
    gint64 next = TRAIN_NEVER;

    run->failures = 0;
    for (guint i = 0; i < faults->len; i++) {
        const TrainFault *fault = &g_array_index(faults, TrainFault, i);
        const char *name = kinds[fault->kind].name;

        if (*number_placeholder(kinds[fault->kind].traits))
            name = train_text(run, "%s:%u", name, fault->number);
        if (fault->from == run->now)
            train_record_event(run, fault->port,
                               train_text(run, "fault %s: %s", name, kinds[fault->kind].effect));
        if (fault->until == run->now)
            train_record_event(run, fault->port, train_text(run, "fault %s ends", name));
        if (fault->until > run->now)
            next = MIN(next, fault->from > run->now ? fault->from : fault->until);
    }
    return next;
}

gint64 train_faults_last_change(const GArray *faults)
{
    gint64 last = 0;

    for (guint i = 0; i < faults->len; i++) {
        const TrainFault *fault = &g_array_index(faults, TrainFault, i);

        last = MAX(last, fault->until == TRAIN_NEVER ? fault->from : fault->until);
    }
    return last;
}
