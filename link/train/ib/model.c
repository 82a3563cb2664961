/* Two InfiniBand ports, their cable and a subnet manager, and what became of the link. */
#include "link/train/cable.h"
#include "link/train/ib/port.h"
#include "link/train/settings.h"

typedef struct {
    TrainScenario scenario;
    guint widths[TRAIN_PORTS], speeds[TRAIN_PORTS];
    guint cable_speed;
    gboolean no_manager;
    gint64 manager_delay;
    IbLimits limits;
} Settings;

typedef struct {
    DelcoreTraining *run;
    const Settings *settings;
    gint64 next_fault;
    IbManager manager;
    IbPort ports[TRAIN_PORTS];
    TrainCable cables[TRAIN_PORTS];
    TrainSignal sent[TRAIN_PORTS];
} Link;

static const char *const cable_speed_names[] = {"any", IB_SPEED_NAMES, NULL};

#define FIELD(name) offsetof(Settings, name)

static const TrainSetting settings_table[] = {
    {"widths", TRAIN_SETTING_SET, FIELD(widths[0]), "1,4", .names = ib_width_names,
     .help = "Widths that the local port enables, or auto"},
    {"partner-widths", TRAIN_SETTING_SET, FIELD(widths[1]), "auto", .names = ib_width_names,
     .help = "Widths that the partner enables"},
    {"speeds", TRAIN_SETTING_SET, FIELD(speeds[0]), "SDR,DDR,QDR,FDR,EDR,HDR",
     .names = ib_speed_names, .help = "Speeds that the local port enables, or auto"},
    {"partner-speeds", TRAIN_SETTING_SET, FIELD(speeds[1]), "auto", .names = ib_speed_names,
     .help = "Speeds that the partner enables"},
    {"cable-speed", TRAIN_SETTING_CHOICE, FIELD(cable_speed), "any", .names = cable_speed_names,
     .help = "Highest speed that the cable carries"},
    {"bert-time", TRAIN_SETTING_TIME, FIELD(limits.bert_time), "0",
     .help = "Length of Config.TSBert, the bit error test; 0 leaves it out"},
    {"bert-threshold", TRAIN_SETTING_NUMBER, FIELD(limits.bert_threshold), "0", .max = 1000,
     .help = "More symbol errors than this fail the test, and a lower speed is tried"},
    {"no-sm", TRAIN_SETTING_FLAG, FIELD(no_manager), .help = "Run no subnet manager"},
    {"sm-delay", TRAIN_SETTING_TIME, FIELD(manager_delay), "10ms",
     .help = "How long each step of the subnet manager takes"},
    {"error-threshold", TRAIN_SETTING_NUMBER, FIELD(limits.error_threshold), "4", .max = 1000,
     .help = "More symbol errors than this in a window start a recovery"},
    {"error-window", TRAIN_SETTING_TIME, FIELD(limits.error_window), "1ms",
     .help = "That window, from its first error"},
    {"signal-loss-time", TRAIN_SETTING_TIME, FIELD(limits.signal_loss_time), "10us",
     .help = "Silence that counts as a lost signal"},
    {"poll-time", TRAIN_SETTING_TIME, FIELD(limits.poll_time), "2ms",
     .help = "Length of Polling.Active"},
    {"quiet-time", TRAIN_SETTING_TIME, FIELD(limits.quiet_time), "100ms",
     .help = "Length of Polling.Quiet"},
    {"polling-timeout", TRAIN_SETTING_TIME, FIELD(limits.polling_timeout), "0",
     .help = "Polling that lasts this long ends in Disabled; 0 is never"},
    {"sleep-delay", TRAIN_SETTING_TIME, FIELD(limits.sleep_delay), "400us",
     .help = "Length of Sleep.Delay"},
    {"debounce-time", TRAIN_SETTING_TIME, FIELD(limits.debounce_time), "100ms",
     .help = "Length of Config.Debounce"},
    {"config-timeout", TRAIN_SETTING_TIME, FIELD(limits.config_timeout), "150ms",
     .help = "Limit of each later Config state"},
    {"recovery-timeout", TRAIN_SETTING_TIME, FIELD(limits.recovery_timeout), "100ms",
     .help = "Limit of each Recovery state"},
    {"defer-timeout", TRAIN_SETTING_TIME, FIELD(limits.defer_timeout), "10ms",
     .help = "Limit of ActiveDefer"},
    {0},
};

static void apply_faults(Link *link)
{
    const GArray *faults = link->settings->scenario.faults;
    gint64 now = link->run->now;

    link->next_fault = train_faults_announce(faults, link->run);
    link->manager.running =
        !link->settings->no_manager && !train_faults_anywhere(faults, TRAIN_FAULT_NO_SM, now);
    for (guint side = 0; side < TRAIN_PORTS; side++) {
        IbPort *port = &link->ports[side];

        train_cable_apply_faults(&link->cables[side], faults, now);
        port->sleeps = train_faults_active(faults, TRAIN_FAULT_SLEEP, side, now);
        port->withholds_ts2 = train_faults_active(faults, TRAIN_FAULT_NO_TS2, !side, now);
        if (train_faults_active(faults, TRAIN_FAULT_DISABLE, side, now))
            ib_port_command(port, IB_DISABLED);
        else if (train_faults_active(faults, TRAIN_FAULT_PHY_TEST, side, now))
            ib_port_command(port, IB_PHY_TEST);
        else
            ib_port_command(port, IB_POLLING_ACTIVE);
    }
}

static gboolean tick(void *state)
{
    Link *link = state;
    TrainSignal received[TRAIN_PORTS];

    if (train_reached(link->run, link->next_fault))
        apply_faults(link);
    for (guint side = 0; side < TRAIN_PORTS; side++)
        train_cable_carry(&link->cables[side], &link->sent[!side], &received[side]);
    for (guint side = 0; side < TRAIN_PORTS; side++)
        ib_port_tick(&link->ports[side], &received[side], &link->sent[side]);
    ib_manager_step(&link->manager, link->ports);
    return TRUE;
}

static void summarize_link(const Link *link)
{
    DelcoreTraining *run = link->run;
    const IbPort *port = &link->ports[DELCORE_TRAINING_LOCAL];
    const IbOffer *ours = &port->offer, *theirs = &port->partner_offer;
    guint common_width = ib_widest(ours->widths & theirs->widths);
    GString *text = run->summary;

    run->width = __builtin_popcount(port->link_lanes);
    run->speed = ib_speed_names[port->phy.rate];
    g_string_printf(text, "The link is up at %uX %s, and the port is %s", run->width, run->speed,
                    run->logical_states[DELCORE_TRAINING_LOCAL]);
    if (port->lid != IB_NO_LID)
        g_string_append_printf(text, " with LID %u", port->lid);
    g_string_append_c(text, '.');
    if (port->logical_state != IB_ACTIVE && !link->manager.running)
        g_string_append(text, "\nThe wire is fine, but no data flows until a subnet manager makes "
                              "the port Active: start one, such as opensm.");
    if (run->width < common_width)
        g_string_append_printf(text, "\nBoth ends enable %uX, but not all of its lanes work.",
                               common_width);
    else if (run->width < ib_widest(ours->widths))
        g_string_append_printf(text, "\nThe partner limits the width: it enables %s.",
                               ib_set_text(run, ib_width_names, theirs->widths));
    if (ours->speeds >> port->phy.rate > 1)
        g_string_append_printf(text, "\nThe partner limits the speed: it enables %s.",
                               ib_set_text(run, ib_speed_names, theirs->speeds));
    if (port->failed_speeds)
        g_string_append_printf(text, "\nThe bit error test failed at %s: check the cable's rating.",
                               ib_set_text(run, ib_speed_names, port->failed_speeds));
    if (port->symbol_errors || port->recoveries || port->link_downs)
        g_string_append_printf(text, "\nSymbol errors: %u, recoveries: %u, link downs: %u.",
                               port->symbol_errors, port->recoveries, port->link_downs);
}

static gboolean simulate(const void *data, DelcoreTraining *run, GError **error)
{
    const Settings *settings = data;
    const guint lanes[TRAIN_PORTS] = {ib_widest(settings->widths[0]),
                                      ib_widest(settings->widths[1])};

    if (!train_faults_check_lanes(settings->scenario.faults, lanes, error))
        return FALSE;

    g_autofree Link *link = g_new0(Link, 1);
    const IbPort *local = &link->ports[DELCORE_TRAINING_LOCAL];

    link->run = run;
    link->settings = settings;
    link->manager.delay = settings->manager_delay;
    link->manager.due = TRAIN_NEVER;
    for (guint side = 0; side < TRAIN_PORTS; side++) {
        ib_port_init(&link->ports[side], run, side, &settings->limits, settings->widths[side],
                     settings->speeds[side]);
        train_cable_init(&link->cables[side], side, lanes, FALSE);
        /* After "any", a name's index is that of the next speed. */
        link->cables[side].failing_rate = settings->cable_speed;
    }
    train_run_loop(run, settings->scenario.duration, !settings->scenario.every_symbol, tick, link,
                   sizeof *link);

    if (local->state == IB_LINK_UP) {
        summarize_link(link);
    } else {
        train_summarize_failure(run);
        if (!(settings->widths[0] & settings->widths[1]))
            g_string_append_printf(run->summary,
                                   "\nThere is no common width: this port enables %s, the other "
                                   "end %s. No new cable will help: set both to auto.",
                                   ib_set_text(run, ib_width_names, settings->widths[0]),
                                   ib_set_text(run, ib_width_names, settings->widths[1]));
        g_string_append_printf(
            run->summary, "\nibstat would show the physical state %s, and at the other end %s.",
            ib_port_physical_state(local),
            ib_port_physical_state(&link->ports[DELCORE_TRAINING_PARTNER]));
    }
    train_record_detail(run, "physical_state", ib_port_physical_state(local), 0);
    train_record_detail(run, "lid", NULL, local->lid);
    train_record_detail(run, "symbol_error", NULL, local->symbol_errors);
    train_record_detail(run, "link_error_recovery", NULL, local->recoveries);
    train_record_detail(run, "link_downed", NULL, local->link_downs);
    return TRUE;
}

const TrainModel train_ib_model = {
    DELCORE_TRAINING_INFINIBAND, settings_table, sizeof(Settings), 700 * TRAIN_MS, simulate,
};
