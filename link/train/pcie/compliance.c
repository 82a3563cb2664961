/* Polling.Compliance: the choice of rate and de-emphasis, the patterns, and the ways out. */
#include "link/train/pcie/port.h"

#include <string.h>

/* Over 1 ms and at most 2. */
#define RATE_CHANGE_TIME (1500 * TRAIN_US)
#define EXIT_EIOS 8
/* Stands in for a preset that is reserved or was not given, and goes with the jitter pattern. */
#define FLAT_PRESET 4
#define STATUS_LOCK 0x80
#define STATUS_ERRORS 0x7f
#define LANE_GROUP 8
#define EVERY_EIGHTH_LANE 0x01010101u

enum {
    FIRST_8_GT_SETTING = 4,
    FIRST_16_GT_SETTING = 15,
    FIRST_JITTER_SETTING = 26,
};

/* Each entry on a test load takes the next setting, up to the port's top rate. */
static void take_next_setting(PciePort *port)
{
    static const guint last_settings[] = {1, 3, 14, 34, 34};
    PcieCompliance *compliance = &port->compliance;
    guint setting = port->next_compliance_setting;

    port->next_compliance_setting = setting % last_settings[port->design.top_rate] + 1;
    compliance->setting = setting;
    while (setting > last_settings[compliance->rate])
        compliance->rate++;
    compliance->low_deemphasis = setting <= 2;
    if (setting == FIRST_JITTER_SETTING)
        compliance->jitter_lanes = port->detected;
    else if (setting > FIRST_JITTER_SETTING)
        compliance->jitter_lanes = port->detected & EVERY_EIGHTH_LANE
                                                        << (setting - FIRST_JITTER_SETTING - 1);
    else if (setting >= FIRST_16_GT_SETTING)
        compliance->preset = setting - FIRST_16_GT_SETTING;
    else if (setting >= FIRST_8_GT_SETTING)
        compliance->preset = setting - FIRST_8_GT_SETTING;
}

static void take_request(PciePort *port)
{
    PcieCompliance *compliance = &port->compliance;
    guint rates = port->request.symbols[PCIE_TS_RATES];
    guint equalization = port->request.symbols[PCIE_TS_EQUALIZATION];

    compliance->rate = port->design.top_rate;
    while (compliance->rate > PCIE_2_5_GT && !(rates & 2u << compliance->rate))
        compliance->rate--;
    compliance->low_deemphasis = (rates & PCIE_RATES_DEEMPHASIS) != 0;
    if (equalization & PCIE_EQUALIZATION_PRESENT)
        compliance->preset = equalization >> PCIE_EQUALIZATION_PRESET_SHIFT & 0xf;
    compliance->modified = TRUE;
}

static void take_register(PciePort *port)
{
    PcieCompliance *compliance = &port->compliance;

    compliance->rate = MIN(port->control.target_rate, port->design.top_rate);
    compliance->low_deemphasis = port->control.preset == 1;
    compliance->preset = port->control.preset;
    compliance->modified = port->control.enter_modified_compliance;
}

static void start_pattern(PciePort *port)
{
    DelcoreTraining *run = port->run;
    PcieCompliance *compliance = &port->compliance;
    g_autoptr(GString) text = g_string_new(NULL);

    compliance->phase = PCIE_COMPLIANCE_SENDING;
    port->phy.rate = compliance->rate;
    g_string_printf(text, "sending the %scompliance pattern at %s, ",
                    compliance->modified ? "modified " : "", pcie_rate_name(compliance->rate));
    if (compliance->rate >= PCIE_8_GT)
        g_string_append_printf(text, "preset P%u", compliance->preset);
    else
        g_string_append_printf(text, "de-emphasis %s dB",
                               compliance->low_deemphasis ? "-3.5" : "-6");
    g_string_append_printf(text, ", transmit margin %u", port->coming_margin);
    if (compliance->setting)
        g_string_append_printf(text, " (setting #%u)", compliance->setting);
    if (compliance->jitter_lanes)
        g_string_append_printf(text, "; the jitter pattern on %s",
                               train_lanes_text(run, compliance->jitter_lanes));
    train_record_event(run, port->side, train_text(run, "%s", text->str));
}

void pcie_compliance_enter(PciePort *port, PcieComplianceCause cause, const char *reason)
{
    PcieCompliance *compliance = &port->compliance;
    gboolean sent_ts1 = port->phy.sent || port->phy.counting;

    memset(compliance, 0, sizeof *compliance);
    compliance->cause = cause;
    compliance->preset = FLAT_PRESET;
    if (cause == PCIE_COMPLIANCE_BY_REQUEST)
        take_request(port);
    else if (cause == PCIE_COMPLIANCE_BY_REGISTER)
        take_register(port);
    else
        take_next_setting(port);
    if (compliance->preset > PCIE_LAST_PRESET)
        compliance->preset = FLAT_PRESET;

    pcie_port_enter(port, PCIE_POLLING_COMPLIANCE, reason);
    pcie_port_drive_margin(port, port->control.margin);
    if (compliance->rate == PCIE_2_5_GT) {
        compliance->low_deemphasis = TRUE;
        start_pattern(port);
    } else {
        compliance->eios_left = sent_ts1 ? 1 : 0;
    }
}

static gboolean is_modified_pattern(const TrainSymbol *recent, TrainSymbol first,
                                    TrainSymbol second)
{
    return recent[0] == TRAIN_COM && recent[1] == first && recent[2] == TRAIN_COM &&
           recent[3] == second && recent[4] < TRAIN_CONTROL && recent[5] < TRAIN_CONTROL &&
           recent[6] == TRAIN_COM && recent[7] == TRAIN_COM;
}

/* The two data symbols of the pattern are each other's complement, so inversion swaps them. */
static gboolean find_pattern(PciePort *port, guint lane)
{
    TrainSymbol *recent = port->compliance.recent[lane];

    memmove(recent, recent + 1, (PCIE_PATTERN_LENGTH - 1) * sizeof *recent);
    recent[PCIE_PATTERN_LENGTH - 1] = port->phy.receivers[lane].symbol;
    if (!is_modified_pattern(recent, TRAIN_D10_2, TRAIN_D21_5))
        return is_modified_pattern(recent, TRAIN_D21_5, TRAIN_D10_2);
    train_phy_invert(&port->phy, lane);
    return TRUE;
}

static void check_received_pattern(PciePort *port)
{
    TrainLanes locked = 0;

    for (TrainLanes rest = port->detected & port->phy.status.signal; rest;) {
        guint lane = train_take_lane(&rest);
        guint8 *status = &port->compliance.statuses[lane];

        if (!*status && find_pattern(port, lane)) {
            *status = STATUS_LOCK;
            locked |= train_lane(lane);
        } else if (*status && port->phy.got_error & train_lane(lane)) {
            *status += (*status & STATUS_ERRORS) != STATUS_ERRORS;
        }
    }
    if (locked)
        train_record_event(
            port->run, port->side,
            train_text(port->run, "pattern lock on %s", train_lanes_text(port->run, locked)));
}

static const char *find_exit(PciePort *port)
{
    DelcoreTraining *run = port->run;
    TrainLanes active = port->phy.status.signal & port->detected;

    if (port->compliance.cause == PCIE_COMPLIANCE_BY_LOAD && active)
        return train_text(run, "%s left electrical idle", train_lanes_text(run, active));
    if (port->compliance.cause != PCIE_COMPLIANCE_BY_REGISTER)
        return NULL;
    if (port->side == DELCORE_TRAINING_PARTNER && port->phy.got_eios & port->detected) {
        port->control.enter_compliance = FALSE;
        return "an EIOS came, which clears Enter Compliance in an upstream port";
    }
    return port->control.enter_compliance ? NULL : "Enter Compliance was cleared";
}

static void send_or_leave(PciePort *port)
{
    PcieCompliance *compliance = &port->compliance;

    if (compliance->modified)
        check_received_pattern(port);
    compliance->exit_reason = find_exit(port);
    if (!compliance->exit_reason)
        return;
    if (compliance->cause == PCIE_COMPLIANCE_BY_LOAD && compliance->rate == PCIE_2_5_GT) {
        pcie_port_enter(port, PCIE_POLLING_ACTIVE, compliance->exit_reason);
        return;
    }
    compliance->phase = PCIE_COMPLIANCE_LEAVING;
    compliance->eios_left = EXIT_EIOS;
    port->wait = TRAIN_NEVER;
}

void pcie_compliance_step(PciePort *port)
{
    PcieCompliance *compliance = &port->compliance;

    if (compliance->phase == PCIE_COMPLIANCE_SENDING) {
        send_or_leave(port);
    } else if (!train_reached(port->run, port->wait)) {
        return;
    } else if (compliance->phase == PCIE_COMPLIANCE_ENTERING) {
        start_pattern(port);
    } else {
        port->phy.rate = PCIE_2_5_GT;
        pcie_port_enter(port, PCIE_POLLING_ACTIVE,
                        train_text(port->run, "%s; sent 8 EIOS, idled, and went to 2.5 GT/s",
                                   compliance->exit_reason));
    }
}

static void queue_pattern(PciePort *port, guint lane)
{
    const PcieCompliance *compliance = &port->compliance;
    const TrainSymbol com = TRAIN_COM, first = TRAIN_D21_5, second = TRAIN_D10_2;
    const TrainSymbol status = compliance->statuses[lane];
    const TrainSymbol plain[] = {com, first, com, second, com, first, com, second};
    const TrainSymbol delayed[] = {com, com, com, first, com, second, com, com};
    const TrainSymbol modified[] = {com, first, com, second, status, status, com, com};
    const TrainSymbol *pattern = plain;

    if (compliance->modified)
        pattern = modified;
    else if (port->design.lanes > 1 && lane % LANE_GROUP == compliance->delayed_lane)
        pattern = delayed;
    memcpy(port->phy.queue[lane].symbols, pattern, sizeof plain);
    port->phy.disparities[lane] = TRAIN_DISPARITY_MINUS;
}

void pcie_compliance_send(PciePort *port)
{
    PcieCompliance *compliance = &port->compliance;

    if (compliance->phase == PCIE_COMPLIANCE_SENDING) {
        for (TrainLanes rest = port->detected; rest;)
            queue_pattern(port, train_take_lane(&rest));
        compliance->delayed_lane = (compliance->delayed_lane + 1) % LANE_GROUP;
        train_phy_send(&port->phy, port->detected, PCIE_PATTERN_LENGTH, FALSE);
    } else if (compliance->eios_left) {
        compliance->eios_left--;
        train_phy_send_eios(&port->phy, port->detected);
    } else if (port->wait == TRAIN_NEVER) {
        port->wait = port->run->now + RATE_CHANGE_TIME;
    }
}
