/* The verdict on one PCIe link, from the registers of its ends. */
#include "link/health/designware.h"
#include "link/health/pci.h"

#define SHOW_BOTH_ENDS "give the whole of `sudo lspci -vv`, which shows both ends"

const Diagnosis pci_working = {"ok", DELCORE_LINK_HEALTHY, NULL, {NULL}};
const Diagnosis pci_unreachable = {
    "unreachable",
    DELCORE_LINK_DOWN,
    "look at the port above it and at the kernel log; then remove the device and rescan the bus",
    {"the link went down after enumeration, or did not retrain after a reset",
     "the device lost power or its firmware hung",
     "it is asleep in D3cold, as an idle laptop GPU is, and nothing is wrong"},
};
const Diagnosis pci_below_own_capability = {
    "below-capability",
    DELCORE_LINK_DEGRADED,
    SHOW_BOTH_ENDS,
    {"the slot or the port above may be the limit; it is not shown",
     "a poor contact, riser or cable made the link train lower",
     "power saving lowers the speed while the device is idle"},
};
const Diagnosis pci_link_errors = {
    "errors",
    DELCORE_LINK_DEGRADED,
    "see with `delcore link watch` whether they grow; reseat the card, or try a lower speed",
    {"a marginal signal: contact, riser, cable or reference clock",
     "ASPM: errors on waking from L1 (try pcie_aspm=off)", "a weak power supply"},
};
const Diagnosis pci_uncorrectable_errors = {
    "uncorrectable-errors",
    DELCORE_LINK_DEGRADED,
    "find the first AER report in the kernel log: it names the error and the device",
    {"the device stopped answering or dropped off the link for a moment",
     "a driver or firmware fault sent a bad request", "a marginal signal"},
};
static const Diagnosis empty = {"empty", DELCORE_LINK_HEALTHY, NULL, {NULL}};
static const Diagnosis asleep = {"asleep", DELCORE_LINK_HEALTHY, NULL, {NULL}};
static const Diagnosis virtual_function = {"virtual-function", DELCORE_LINK_HEALTHY, NULL, {NULL}};
static const Diagnosis nominal = {"nominal", DELCORE_LINK_HEALTHY, NULL, {NULL}};
static const Diagnosis idle_gpu = {
    "idle-gpu", DELCORE_LINK_HEALTHY, "check again while the GPU is under load", {NULL}};
static const Diagnosis capped = {
    "target-speed",
    DELCORE_LINK_HEALTHY,
    "if nobody set this, look in the kernel log: Linux caps a link that fails to train",
    {NULL},
};
static const Diagnosis incomplete = {"incomplete", DELCORE_LINK_UNKNOWN, SHOW_BOTH_ENDS, {NULL}};
static const Diagnosis partner_unseen = {
    "partner-unseen",
    DELCORE_LINK_UNKNOWN,
    SHOW_BOTH_ENDS,
    {"the other end is slower or narrower, which is normal", "the link trained below both ends"},
};
static const Diagnosis unnamed_rate = {
    "capability-unknown",
    DELCORE_LINK_UNKNOWN,
    "use a newer lspci or kernel, or give `sudo lspci -xxx`",
    {"the tool is older than the device and cannot name its speed"},
};
static const Diagnosis narrow = {
    "narrow",
    DELCORE_LINK_DEGRADED,
    "reseat the card without any riser, and look up how many lanes the slot has wired",
    {"a lane has a poor contact, in the slot, a riser or a cable",
     "the slot has fewer lanes wired than its port, or shares them (bifurcation)",
     "a damaged lane on the card or the board"},
};
static const Diagnosis slow = {
    "slow",
    DELCORE_LINK_DEGRADED,
    "check again under load; if it stays, remove any riser and look at the firmware's settings",
    {"the signal is too poor for the higher speed: riser, cable or contact",
     "firmware or a driver holds the speed down", "power saving while the device is idle"},
};
static const Diagnosis retraining = {
    "retraining",
    DELCORE_LINK_DEGRADED,
    "one reading is weak evidence: see with `delcore link watch` whether it lasts",
    {"the link keeps entering Recovery because of a marginal signal",
     "it was caught waking from L1 or changing speed, which is normal"},
};
static const Diagnosis stuck_training = {
    "training",
    DELCORE_LINK_DOWN,
    "set the port's target speed to 2.5 GT/s and retrain; if the link holds, raise it by steps",
    {"the two ends fail at the change to a higher speed, and start over",
     "the signal is too poor to hold", "the reference clock is unstable"},
};
static const Diagnosis no_link = {
    "no-link",
    DELCORE_LINK_DOWN,
    "check the card's power and seating; a controller's LTSSM state tells where training stops",
    {"the card has no power or reference clock, or is held in reset",
     "its firmware or FPGA image was not ready in time", "lane 0 has a poor contact"},
};
static const Diagnosis lost = {
    "lost",
    DELCORE_LINK_DOWN,
    "look for AER reports in the kernel log, then retrain at 2.5 GT/s",
    {"the link failed at a higher speed", "the device lost power or was reset"},
};
static const Diagnosis disabled = {
    "disabled",
    DELCORE_LINK_DOWN,
    "clear bit 4 of the port's Link Control register, or power the slot on",
    {"software or firmware turned the link off"},
};
#define CLEAR_COMPLIANCE "clear bit 4 of Link Control 2 at both ends; only a power cycle resets it"
#define COMPLIANCE_CAUSE "a test tool or firmware left the port in its electrical test mode"
static const Diagnosis in_compliance = {
    "enter-compliance", DELCORE_LINK_DOWN, CLEAR_COMPLIANCE, {COMPLIANCE_CAUSE}};
static const Diagnosis compliance_pending = {
    "enter-compliance", DELCORE_LINK_DEGRADED, CLEAR_COMPLIANCE, {COMPLIANCE_CAUSE}};

static const CounterType aer_counters[AER_SEVERITIES] = {
    {"aer_correctable", COUNTER_SIGNAL, 1000, 10},
    {"aer_nonfatal", COUNTER_SIGNAL, 1000, 1},
    {"aer_fatal", COUNTER_SIGNAL, 1, 1},
};

/* Stands in for an end that the input does not show. */
static const PciFunction unseen_end;

typedef struct {
    const PciLink *link;
    const PciFunction *port, *device; /* never NULL */
    Finding *finding;
    guint8 speed, width, expected_speed, expected_width;
} Case;

static guint8 lower_known(guint8 a, guint8 b)
{
    return a && b ? MIN(a, b) : MAX(a, b);
}

static const char *end_name(const PciFunction *function)
{
    if (*function->name)
        return function->name;
    return function->role == PCI_ROLE_PORT ? "PCIe port" : "PCIe device";
}

static const char *rate_text(guint8 speed, guint8 width, char text[32])
{
    g_snprintf(text, 32, "%s x%u", speed ? pci_speed_name(speed) : "an unknown speed,", width);
    return text;
}
#define RATE(speed, width) rate_text(speed, width, (char[32]){0})

static void describe_end(Finding *finding, const PciFunction *end)
{
    const struct {
        const char *name;
        Bit value;
    } flags[] = {
        {"LLActRep", end->reports_link_active},
        {"DLActive", end->link_active},
        {"Train", end->training},
        {"BWMgmt", end->bandwidth_changed},
        {"PresDet", end->card_present},
    };
    g_autoptr(GString) text = g_string_new(NULL);

    if (end->unreachable) {
        lines_add(&finding->link.evidence, "%s reads as all ones", end_name(end));
        return;
    }
    if (end->capability.seen)
        g_string_append_printf(text, ", can do %s",
                               RATE(end->capability.speed, end->capability.width));
    if (end->status.seen)
        g_string_append_printf(text, ", reports %s", RATE(end->status.speed, end->status.width));
    for (gsize i = 0; end->role == PCI_ROLE_PORT && i < G_N_ELEMENTS(flags); i++)
        if (flags[i].value)
            g_string_append_printf(text, " %s%c", flags[i].name,
                                   flags[i].value == BIT_SET ? '+' : '-');
    if (text->len)
        lines_add(&finding->link.evidence, "%s%s%s",
                  end->role == PCI_ROLE_PORT && *end->name ? "port " : "", end_name(end),
                  text->str + (*text->str == ','));
}

static void note_sticky_bits(Finding *finding, const PciFunction *end)
{
    g_autoptr(GString) text = g_string_new(NULL);

    for (guint bit = 0; bit < 32; bit++) {
        if (end->correctable_status >> bit & 1 && pci_correctable_names[bit])
            g_string_append_printf(text, " %s", pci_correctable_names[bit]);
        if (end->uncorrectable_status >> bit & 1 && pci_uncorrectable_names[bit])
            g_string_append_printf(text, " %s", pci_uncorrectable_names[bit]);
    }
    if (end->lane_errors)
        g_string_append_printf(text, " LaneErr (mask 0x%x)", end->lane_errors);
    if (text->len)
        lines_add(&finding->link.notes, "%s has sticky error bits of unknown age:%s", end_name(end),
                  text->str);
}

/* An error may be counted at either end, so the link has the sum. */
static void judge_errors(const Case *c)
{
    guint64 totals[AER_SEVERITIES] = {0};
    gboolean counted = FALSE;

    for (guint i = 0; i <= c->link->functions->len; i++) {
        const PciFunction *end = i ? c->link->functions->pdata[i - 1] : c->port;

        note_sticky_bits(c->finding, end);
        counted |= end->has_aer_counts;
        for (guint severity = 0; severity < AER_SEVERITIES; severity++)
            totals[severity] += end->aer_counts[severity];
        if (end->aer_details)
            lines_add(&c->finding->link.notes, "%s has counted since boot: %s", end_name(end),
                      end->aer_details);
    }
    for (guint severity = 0; counted && severity < AER_SEVERITIES; severity++) {
        const CounterType *type = &aer_counters[severity];

        finding_add_counter(c->finding, type, totals[severity], FALSE);
        if (totals[severity] >= type->total_limit)
            finding_conclude(c->finding,
                             severity == AER_CORRECTABLE ? &pci_link_errors
                                                         : &pci_uncorrectable_errors,
                             "%s has reached %" G_GUINT64_FORMAT, type->name, totals[severity]);
    }
}

static gboolean wants_compliance(const Case *c)
{
    return c->port->enter_compliance == BIT_SET || c->device->enter_compliance == BIT_SET;
}

static gboolean is_inactive(const PciFunction *port)
{
    if (port->link_active == BIT_SET)
        return FALSE;
    if (port->status.seen && !port->status.width)
        return TRUE;
    if (port->link_active == BIT_UNSEEN || port->reports_link_active == BIT_CLEAR)
        return FALSE;
    /* With no LnkCap to say what DLActive- means, Train+ or an empty slot must back it up. */
    return port->reports_link_active == BIT_SET || port->training == BIT_SET ||
           port->card_present == BIT_CLEAR;
}

static void judge_inactive_port(const Case *c)
{
    const PciFunction *port = c->port;
    Finding *finding = c->finding;
    gboolean card = c->link->device || port->card_present == BIT_SET;
    gboolean unplugged = port->card_present == BIT_CLEAR && port->hot_plug == BIT_SET;

    if (wants_compliance(c)) {
        finding_conclude(finding, &in_compliance, "no link: Enter Compliance is set");
        finding_set_reproduce(finding, "pcie --lanes=%u --fault=enter-compliance",
                              pci_model_lanes(port->capability.width));
    } else if (port->disabled == BIT_SET && (card || port->card_present == BIT_UNSEEN)) {
        finding_conclude(finding, &disabled, "no link: Link Disable is set");
    } else if (port->training == BIT_SET && (card || port->status.width)) {
        finding_conclude(finding, &stuck_training, "the link is training and has not come up");
        finding->phase = PHASE_TRAINING;
    } else if (port->bandwidth_changed == BIT_SET && (card || !unplugged)) {
        finding_conclude(finding, &lost, "the link was up and has failed");
    } else if (card) {
        finding_conclude(finding, &no_link, "a card is present, but there is no link");
    } else if (port->card_present == BIT_CLEAR || port->has_slot == BIT_CLEAR ||
               c->link->whole_tree) {
        finding_conclude(finding, &empty, "an empty slot or unused port");
        if (port->card_present != BIT_CLEAR)
            lines_add(&finding->link.notes, "presence is not reported: a device that never "
                                            "trained would look the same");
    } else {
        finding_conclude(finding, &incomplete, "no link; whether a card is there is not shown");
    }
}

static void judge_without_capability(const Case *c)
{
    const PciFunction *end = c->link->device ? c->device : c->port;
    /* In a list of bare LnkSta lines most are ports, which are nearly always below themselves. */
    gboolean is_device = end->role == PCI_ROLE_ENDPOINT || end->role == PCI_ROLE_UPSTREAM ||
                         (end->role == PCI_ROLE_UNSEEN && !end->device_class && c->link->alone);

    if (is_device && end->device_class == PCI_CLASS_DISPLAY && end->marked_slow &&
        !end->marked_narrow)
        finding_conclude(c->finding, &idle_gpu, "%s: a GPU slows its link when idle",
                         RATE(c->speed, c->width));
    else if (is_device && (end->marked_slow || end->marked_narrow))
        finding_conclude(c->finding, &pci_below_own_capability,
                         "%s, which lspci marks as downgraded", RATE(c->speed, c->width));
    else if (end->marked_ok)
        finding_conclude(c->finding, &pci_working, "%s, which lspci marks as ok",
                         RATE(c->speed, c->width));
    else
        finding_conclude(c->finding, &incomplete, "%s; what the ends can do is not shown",
                         RATE(c->speed, c->width));
}

static void judge_below_both_ends(const Case *c)
{
    gboolean is_narrow = c->width < c->expected_width;

    finding_conclude(c->finding, is_narrow ? &narrow : &slow, "%s where both ends can do %s",
                     RATE(c->speed, c->width), RATE(c->expected_speed, c->expected_width));
    if (is_narrow && pci_model_lanes(c->width) == c->width &&
        pci_model_lanes(c->expected_width) == c->expected_width)
        finding_set_reproduce(c->finding, "pcie --lanes=%u --fault=dead:%u", c->expected_width,
                              c->width);
}

static void judge_rate(const Case *c)
{
    const PciRate *port_can = &c->port->capability, *device_can = &c->device->capability;
    gboolean both_ends = port_can->speed && device_can->speed;
    gboolean is_narrow = c->width < c->expected_width;
    gboolean is_slow = c->speed && c->speed < c->expected_speed;
    gboolean is_gpu = c->device->device_class == PCI_CLASS_DISPLAY || c->device->feeds_gpu;
    gboolean is_device = c->device->role != PCI_ROLE_UNSEEN || !c->device->device_class;
    Finding *finding = c->finding;
    const char *rate = RATE(c->speed, c->width);
    const char *expected = RATE(c->expected_speed, c->expected_width);

    if (!port_can->seen && !device_can->seen)
        judge_without_capability(c);
    else if (!is_narrow && (!c->speed || !c->expected_speed || !c->expected_width))
        finding_conclude(finding, &unnamed_rate, "%s; a speed or width is reported as unknown",
                         rate);
    else if (!is_narrow && !is_slow && both_ends &&
             (c->speed < device_can->speed || c->width < device_can->width))
        finding_conclude(finding, &pci_working, "%s, limited by the slot; the device can do %s",
                         rate, RATE(device_can->speed, device_can->width));
    else if (!is_narrow && !is_slow)
        finding_conclude(finding, &pci_working, "%s, all that %s", rate,
                         both_ends ? "both ends allow" : "it can do");
    else if (c->port->is_emulated || c->device->is_emulated ||
             ((c->port->is_tunnel || c->device->is_tunnel) && c->speed == 1))
        finding_conclude(finding, &nominal, "%s, a nominal figure: the link is virtual or a tunnel",
                         rate);
    else if (!is_narrow && c->link->device && c->speed == c->port->target_speed && !is_gpu)
        finding_conclude(finding, &capped, "%s, the port's target speed; the ends can do %s", rate,
                         expected);
    else if (!is_narrow && is_gpu)
        finding_conclude(finding, &idle_gpu, "%s of %s: a GPU slows its link when idle", rate,
                         expected);
    else if (both_ends || (is_narrow && port_can->width && device_can->width))
        judge_below_both_ends(c);
    else if (device_can->width && is_device)
        finding_conclude(finding, &pci_below_own_capability,
                         "%s where the device can do %s; the slot may be the limit", rate,
                         expected);
    else
        finding_conclude(finding, &partner_unseen,
                         "%s where the port can do %s; the other end is not shown", rate, expected);
}

static void judge_active_link(const Case *c)
{
    Finding *finding = c->finding;

    finding->phase = PHASE_UP;
    finding->link.width = c->width;
    finding->link.speed = pci_speed_name(c->speed);
    finding->link.capacity = pci_capacity(c->speed, c->width);
    if (c->link->whole_tree && !c->link->device)
        finding_conclude(finding, &empty, "the link is up at %s, with no device listed behind it",
                         RATE(c->speed, c->width));
    else
        judge_rate(c);
    if (wants_compliance(c) &&
        finding_conclude(finding, &compliance_pending,
                         "up, but Enter Compliance is set: it will not come back from a reset"))
        finding_set_reproduce(finding, "pcie --lanes=%u --fault=enter-compliance",
                              pci_model_lanes(c->width));
}

/* Last, so that a monitor which forgives it forgives nothing else. */
static void judge_retraining(const Case *c)
{
    if (c->finding->phase != PHASE_UP || c->port->training != BIT_SET)
        return;
    if (c->port->link_active != BIT_SET && !c->link->device)
        finding_conclude(c->finding, &incomplete, "training; whether the link is up is not shown");
    else if (finding_conclude(c->finding, &retraining, "up, but caught retraining"))
        c->finding->phase = PHASE_RECOVERING;
}

static gboolean is_on_chip(const Case *c)
{
    const PciFunction *end = c->link->port ? c->port : c->device;

    if (end->unreachable || c->device->unreachable || end->has_ltssm || c->width ||
        c->device->is_virtual_function || c->device->asleep || end->asleep)
        return FALSE;
    if (end->capability.seen && !end->capability.speed && !end->capability.width)
        return TRUE;
    return c->link->port && end->status.seen && !end->status.speed && !c->link->device &&
           end->has_slot == BIT_CLEAR;
}

static void judge_state(const Case *c)
{
    const PciFunction *port = c->port, *device = c->device;
    Finding *finding = c->finding;
    /* A device that answers outweighs a port that cannot report the link, or that misses the
     * device too, as QEMU's do. */
    gboolean answers =
        device->status.width && (port->reports_link_active != BIT_SET ||
                                 port->card_present == BIT_CLEAR || port->is_emulated);

    if (port->has_ltssm && designware_judge(finding, port->ltssm, port->capability.width))
        return;
    if (port->asleep || device->asleep)
        finding_conclude(finding, &asleep, "asleep to save power, and left so");
    else if (port->unreachable || device->unreachable)
        finding_conclude(finding, &pci_unreachable, "the device does not answer");
    else if (is_inactive(port) && !answers && port->status.speed + port->capability.speed)
        judge_inactive_port(c);
    else if (c->link->whole_tree && !c->link->device && port->link_active != BIT_SET &&
             port->card_present != BIT_SET)
        finding_conclude(finding, &empty, "an empty slot or unused port");
    else if (c->width)
        judge_active_link(c);
    else if (device->is_virtual_function ||
             (device->status.seen && !device->status.speed && device->capability.width))
        finding_conclude(finding, &virtual_function,
                         "a virtual function: its physical function has the link");
    else if (port->status.seen || device->status.seen)
        finding_conclude(finding, &incomplete, "x0: an empty slot, or a link that is down");
    else
        finding_conclude(finding, &incomplete, "the link's status is not shown");
}

static Finding *name_link(const PciLink *link)
{
    g_assert(link->port || link->device);
    /* The first function names the device, whichever speaks for it at the moment. */
    const PciFunction *subject = link->device ? link->functions->pdata[0] : link->port;
    const PciFunction *anchor = link->port ? link->port : subject;
    Finding *finding = finding_new(DELCORE_LINK_PCIE, SOURCE_REGISTERS, end_name(subject));
    finding->link.description = g_strdup(subject->description);
    finding->vacant = !link->device;
    finding->one_sided = !link->port || !link->device;
    if (link->port && link->device)
        finding->link.partner = g_strdup(link->port->name);
    if (anchor->has_address)
        finding->place = g_strdup(anchor->name);
    if (link->port && *link->port->name)
        finding_add_alias(finding, "%s", link->port->name);
    for (guint i = 0; i < link->functions->len; i++) {
        const PciFunction *function = link->functions->pdata[i];

        if (*function->name)
            finding_add_alias(finding, "%s", function->name);
    }
    return finding;
}

Finding *pci_judge(const PciLink *link)
{
    Case c = {.link = link,
              .port = link->port ? link->port : &unseen_end,
              .device = link->device ? link->device : &unseen_end};

    c.speed = lower_known(c.port->status.speed, c.device->status.speed);
    c.width = lower_known(c.port->status.width, c.device->status.width);
    c.expected_speed = lower_known(c.port->capability.speed, c.device->capability.speed);
    c.expected_width = lower_known(c.port->capability.width, c.device->capability.width);
    if (is_on_chip(&c))
        return NULL;

    c.finding = name_link(link);
    c.finding->link.expected_speed = pci_speed_name(c.expected_speed);
    c.finding->link.expected_width = c.expected_width;
    describe_end(c.finding, c.port);
    describe_end(c.finding, c.device);
    judge_state(&c);
    judge_errors(&c);
    judge_retraining(&c);
    if (c.finding->link.verdict == DELCORE_LINK_DOWN)
        c.finding->one_sided = FALSE;
    return c.finding;
}
