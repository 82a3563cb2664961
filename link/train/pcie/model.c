/* Two PCIe ports, the lanes between them, and what became of the link. */
#include "link/train/cable.h"
#include "link/train/pcie/port.h"
#include "link/train/settings.h"

typedef struct {
    TrainScenario scenario;
    PciePortDesign design; /* what both ports have in common */
    guint widths[TRAIN_PORTS], top_rates[TRAIN_PORTS];
    guint target_rate, channel_rate, margin, preset;
} Settings;

typedef struct {
    DelcoreTraining *run;
    const GArray *faults;
    gint64 next_fault;
    guint max_failures;
    guint port_count; /* 1 against a test load or an empty slot */
    gboolean compliance_written[TRAIN_PORTS];
    PciePort ports[TRAIN_PORTS];
    TrainCable cables[TRAIN_PORTS];
    TrainSignal sent[TRAIN_PORTS];
} Link;

/* More attempts would only lengthen the timeline. */
#define ENOUGH_FAILURES 6
#define LEGAL_WIDTHS "1", "2", "4", "8", "12", "16", "32"
#define RATES "2.5", "5", "8", "16", "32"

static const char *const width_names[] = {LEGAL_WIDTHS, NULL};
static const char *const partner_width_names[] = {"same", "0", LEGAL_WIDTHS, NULL};
static const char *const rate_names[] = {RATES, NULL};
static const char *const channel_rate_names[] = {"any", RATES, NULL};

#define FIELD(name) offsetof(Settings, name)

static const TrainSetting settings_table[] = {
    {"lanes", TRAIN_SETTING_CHOICE, FIELD(widths[0]), "4", .names = width_names,
     .help = "Lanes of the local port, the downstream one"},
    {"partner-lanes", TRAIN_SETTING_CHOICE, FIELD(widths[1]), "same", .names = partner_width_names,
     .help = "Lanes of the partner; 0 is an empty slot"},
    {"max-speed", TRAIN_SETTING_CHOICE, FIELD(top_rates[0]), "5", .names = rate_names,
     .help = "Top rate of the local port, in GT/s"},
    {"partner-max-speed", TRAIN_SETTING_CHOICE, FIELD(top_rates[1]), "5", .names = rate_names,
     .help = "Top rate of the partner"},
    {"target-speed", TRAIN_SETTING_CHOICE, FIELD(target_rate), "32", .names = rate_names,
     .help = "Target Link Speed, capped by the top rate"},
    {"speed-change", TRAIN_SETTING_FLAG, FIELD(design.changes_speed),
     .help = "Go on from the first L0, through Recovery, to the highest speed"},
    {"channel-speed", TRAIN_SETTING_CHOICE, FIELD(channel_rate), "any", .names = channel_rate_names,
     .help = "Highest rate that the wiring carries; implies --speed-change"},
    {"margin", TRAIN_SETTING_NUMBER, FIELD(margin), "0", .max = 7, .help = "Transmit Margin"},
    {"preset", TRAIN_SETTING_NUMBER, FIELD(preset), "0", .max = PCIE_LAST_PRESET,
     .help = "Compliance preset; at 5 GT/s, 1 is -3.5 dB and others -6 dB"},
    {"required-lanes", TRAIN_SETTING_LANES, FIELD(design.required_lanes), "any",
     .help = "Lanes that must leave electrical idle in Polling: any, all or a list"},
    {"lane-reversal", TRAIN_SETTING_FLAG, FIELD(design.lane_reversal),
     .help = "The ports can number their lanes from the top"},
    {"few-widths", TRAIN_SETTING_FLAG, FIELD(design.few_widths),
     .help = "The ports have only x1 and their full width"},
    {"timer-slack", TRAIN_SETTING_NUMBER, FIELD(design.timer_slack), "0", .max = 50,
     .help = "Percent by which timeouts run long"},
    {"detect-time", TRAIN_SETTING_TIME, FIELD(design.detect_time), "10us",
     .help = "How long looking for receivers takes"},
    {"common-mode-time", TRAIN_SETTING_TIME, FIELD(design.common_mode_time), "200ns",
     .help = "How long a transmitter settles after electrical idle"},
    {0},
};

static void apply_faults(Link *link, DelcoreTrainingPort side)
{
    const GArray *faults = link->faults;
    gint64 now = link->run->now;
    PciePort *port = &link->ports[side];
    gboolean modified = train_faults_active(faults, TRAIN_FAULT_MODIFIED_COMPLIANCE, side, now);
    gboolean compliance =
        modified || train_faults_active(faults, TRAIN_FAULT_ENTER_COMPLIANCE, side, now);

    train_cable_apply_faults(&link->cables[side], faults, now);
    port->terminated = link->cables[side].connected;
    port->withholds_ts2 = train_faults_active(faults, TRAIN_FAULT_NO_TS2, !side, now);
    port->sets_loopback = train_faults_active(faults, TRAIN_FAULT_LOOPBACK, !side, now);
    port->is_tester = train_faults_active(faults, TRAIN_FAULT_COMPLIANCE_RECEIVE, !side, now);
    port->control.enter_modified_compliance = modified;
    /* Software writes the bit once; the port may clear it by itself. */
    if (compliance != link->compliance_written[side])
        port->control.enter_compliance = link->compliance_written[side] = compliance;
    if (train_faults_active(faults, TRAIN_FAULT_DETECT, side, now) &&
        port->state != PCIE_DETECT_QUIET)
        pcie_port_enter(port, PCIE_DETECT_QUIET, "directed to Detect");
}

static gboolean is_up(const Link *link)
{
    return link->ports[0].state == PCIE_L0 && link->ports[1].state == PCIE_L0;
}

static gboolean is_at_last_rate(const Link *link)
{
    return is_up(link) && pcie_recovery_next_rate(&link->ports[0]) == link->ports[0].phy.rate;
}

static gboolean tick(void *state)
{
    Link *link = state;
    TrainSignal received[TRAIN_PORTS];

    if (train_reached(link->run, link->next_fault)) {
        link->next_fault = train_faults_announce(link->faults, link->run);
        for (guint side = 0; side < link->port_count; side++)
            apply_faults(link, side);
    }
    for (guint side = 0; side < link->port_count; side++)
        train_cable_carry(&link->cables[side], &link->sent[!side], &received[side]);
    for (guint side = 0; side < link->port_count; side++)
        pcie_port_tick(&link->ports[side], &received[side], &link->sent[side]);
    return !is_at_last_rate(link) &&
           (link->next_fault != TRAIN_NEVER || link->run->failures < link->max_failures);
}

static void summarize_rate(const Link *link)
{
    const PciePort *local = &link->ports[0];
    PcieRate common = MIN(local->design.top_rate, link->ports[1].design.top_rate);
    GString *summary = link->run->summary;

    if (local->phy.rate == common)
        return;
    g_string_append_printf(summary, "\nBoth ends offer %s", pcie_rate_name(common));
    if (!local->design.changes_speed)
        g_string_append(summary, "; --speed-change goes on to that, through Recovery.");
    else if (local->recovery.ceiling < common)
        g_string_append_printf(
            summary,
            ", but the link failed at %s and fell back: look at risers, cables and contacts.",
            pcie_rate_name(local->recovery.ceiling + 1));
    else if (local->control.target_rate == local->phy.rate)
        g_string_append(summary, ", but Target Link Speed holds the link down.");
    else
        g_string_append(summary, ", but the run ended before the change.");
}

static void summarize_link(const Link *link)
{
    DelcoreTraining *run = link->run;
    const PciePort *local = &link->ports[0], *partner = &link->ports[1];
    guint lanes = local->design.lanes, partner_lanes = partner->design.lanes;
    TrainLanes lost = link->cables[0].wired & ~local->answering;

    run->width = pcie_port_status(local).width;
    run->speed = pcie_rate_name(local->phy.rate);
    g_string_printf(run->summary, "The link is up in L0 at x%u, %s, after %s.", run->width,
                    run->speed, train_time_text(run, run->now));
    if (run->width == MIN(lanes, partner_lanes) && lanes != partner_lanes)
        g_string_append_printf(run->summary,
                               "\nThat is all that a x%u port and a x%u partner have in common.",
                               lanes, partner_lanes);
    else if (run->width < lanes)
        g_string_append_printf(
            run->summary, "\nThat is narrower than the x%u that both ends have: %s.",
            MIN(lanes, partner_lanes),
            lost ? train_text(run, "%s did not train", train_lanes_text(run, lost))
                 : "it is the widest that both support");
    for (guint side = 0; side < TRAIN_PORTS; side++) {
        TrainLanes inverted = link->ports[side].phy.status.inverted;

        if (inverted)
            g_string_append_printf(
                run->summary, "\nThe %s corrects the polarity of %s, which costs nothing.",
                side ? "partner" : "local port", train_lanes_text(run, inverted));
    }
    summarize_rate(link);
    if (link->next_fault != TRAIN_NEVER)
        g_string_append(run->summary, "\nThe run ends in L0, so later faults had no effect.");
}

static void record_compliance(DelcoreTraining *run, const PciePort *port)
{
    const PcieCompliance *compliance = &port->compliance;

    run->speed = pcie_rate_name(compliance->rate);
    train_record_detail(run, "pattern", compliance->modified ? "modified" : "plain", 0);
    train_record_detail(run, "transmit_margin", NULL, port->coming_margin);
    if (compliance->rate >= PCIE_8_GT)
        train_record_detail(run, "preset", NULL, compliance->preset);
    else
        train_record_detail(run, "de_emphasis", compliance->low_deemphasis ? "-3.5 dB" : "-6 dB",
                            0);
}

static gboolean simulate(const void *data, DelcoreTraining *run, GError **error)
{
    const Settings *settings = data;
    const GArray *faults = settings->scenario.faults;
    const char *local_width = width_names[settings->widths[0]];
    const char *partner_width =
        settings->widths[1] ? partner_width_names[settings->widths[1]] : local_width;
    const guint lanes[TRAIN_PORTS] = {g_ascii_strtoull(local_width, NULL, 10),
                                      g_ascii_strtoull(partner_width, NULL, 10)};

    if (!train_faults_check_lanes(faults, lanes, error))
        return FALSE;

    g_autofree Link *link = g_new0(Link, 1);
    guint port_count =
        lanes[1] && !train_faults_anywhere(faults, TRAIN_FAULT_TEST_LOAD, 0) ? TRAIN_PORTS : 1;

    link->run = run;
    link->faults = faults;
    link->max_failures = settings->scenario.duration_given ? G_MAXUINT : ENOUGH_FAILURES;
    link->port_count = port_count;
    for (guint side = 0; side < port_count; side++) {
        PciePort *port = &link->ports[side];
        PciePortDesign design = settings->design;

        design.lanes = lanes[side];
        design.top_rate = settings->top_rates[side];
        design.changes_speed |= settings->channel_rate != 0;
        pcie_port_init(port, run, side, &design);
        port->control.target_rate = settings->target_rate;
        port->control.margin = settings->margin;
        port->control.preset = settings->preset;
        train_cable_init(&link->cables[side], side, lanes,
                         train_faults_anywhere(faults, TRAIN_FAULT_REVERSE, 0));
        /* After "any", a name's index is that of the next rate. */
        link->cables[side].failing_rate = settings->channel_rate;
    }
    train_run_loop(run, settings->scenario.duration, !settings->scenario.every_symbol, tick, link,
                   sizeof *link);

    if (is_up(link))
        summarize_link(link);
    else
        train_summarize_failure(run);
    if (link->ports[0].state == PCIE_POLLING_COMPLIANCE)
        record_compliance(run, &link->ports[0]);
    return TRUE;
}

const TrainModel train_pcie_model = {
    DELCORE_TRAINING_PCIE, settings_table, sizeof(Settings), 150 * TRAIN_MS, simulate,
};
