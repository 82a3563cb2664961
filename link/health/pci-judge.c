/* The verdict on one PCIe link, from the registers of its ends. */
#include "link/health/pci-judge.h"

#include "link/health/aer.h"
#include "link/health/designware.h"

#define ROLLOVERS_OF_A_FAULT 10

const Diagnosis pci_working = {"ok", DELCORE_LINK_HEALTHY, NULL, {NULL}};
const Diagnosis pci_unreachable = {
    "unreachable",
    DELCORE_LINK_DOWN,
    "look at the port above it and at the kernel log; then remove the device and rescan the bus",
    {"the link went down after enumeration, or did not retrain after a reset",
     "the device lost power or its firmware hung",
     "it is asleep in D3cold, as an idle laptop GPU is, and nothing is wrong"},
};
static const Diagnosis empty = {"empty", DELCORE_LINK_HEALTHY, NULL, {NULL}};
static const Diagnosis clean_counters = {"no-errors", DELCORE_LINK_HEALTHY, NULL, {NULL}};
static const Diagnosis asleep = {"asleep", DELCORE_LINK_HEALTHY, NULL, {NULL}};
static const Diagnosis virtual_function = {"virtual-function", DELCORE_LINK_HEALTHY, NULL, {NULL}};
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

/* Stands in for an end that the input does not show. */
static const PciFunction unseen_end;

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
        if (end->correctable_status >> bit & 1 && aer_short_name(AER_CORRECTABLE, bit))
            g_string_append_printf(text, " %s", aer_short_name(AER_CORRECTABLE, bit));
        if (end->uncorrectable_status >> bit & 1 && aer_short_name(AER_FATAL, bit))
            g_string_append_printf(text, " %s", aer_short_name(AER_FATAL, bit));
    }
    if (end->lane_errors)
        g_string_append_printf(text, " LaneErr (mask 0x%x)", end->lane_errors);
    if (text->len)
        lines_add(&finding->link.notes, "%s has sticky error bits of unknown age:%s", end_name(end),
                  text->str);
}

/* An error may be counted at either end, so the link has the sum. */
static void judge_errors(const PciCase *c)
{
    guint64 totals[AER_SEVERITIES] = {0}, unsupported = 0;
    Finding *finding = c->finding;
    gboolean counted = FALSE;

    for (guint i = 0; i <= c->link->functions->len; i++) {
        const PciFunction *end = i ? c->link->functions->pdata[i - 1] : c->port;

        note_sticky_bits(finding, end);
        counted |= end->has_aer_counts;
        unsupported += end->unsupported_requests;
        finding->aspm = MAX(finding->aspm, end->aspm);
        for (guint severity = 0; severity < AER_SEVERITIES; severity++) {
            totals[severity] += end->aer_counts[severity];
            finding->aer_bits[severity] |= end->aer_bits[severity];
        }
        if (end->aer_details)
            lines_add(&finding->link.notes, "%s has counted since boot: %s", end_name(end),
                      end->aer_details);
    }
    for (guint severity = 0; counted && severity < AER_SEVERITIES; severity++)
        finding_add_counter(finding, &aer_counters[severity], totals[severity], FALSE);
    for (guint severity = AER_SEVERITIES; severity--;)
        if (totals[severity] >= aer_counters[severity].total_limit ||
            (severity == AER_NONFATAL && totals[severity] > unsupported))
            aer_conclude(finding, severity, "%s has reached %" G_GUINT64_FORMAT,
                         aer_counters[severity].name, totals[severity]);
}

/* A replay answers a corrected error, and a rollover is four of one packet and a retraining. */
static void judge_replays(const PciCase *c)
{
    const PciFunction *device = c->device;

    if (!device->replays && !device->replay_rollovers)
        return;
    g_autofree char *text = g_strdup_printf("replays since reset: %" G_GUINT64_FORMAT
                                            ", with %" G_GUINT64_FORMAT " rollovers",
                                            device->replays, device->replay_rollovers);
    if (device->replays >= aer_counters[AER_CORRECTABLE].total_limit ||
        device->replay_rollovers >= ROLLOVERS_OF_A_FAULT)
        aer_conclude(c->finding, AER_CORRECTABLE, "%s", text);
    else
        lines_add(&c->finding->link.notes, "%s", text);
}

static gboolean wants_compliance(const PciCase *c)
{
    return c->port->enter_compliance == BIT_SET || c->device->enter_compliance == BIT_SET;
}

static gboolean is_inactive(const PciFunction *port)
{
    if (port->link_active == BIT_SET || port->partial)
        return FALSE;
    if (port->status.seen && !port->status.width)
        return TRUE;
    if (port->link_active == BIT_UNSEEN || port->reports_link_active == BIT_CLEAR)
        return FALSE;
    /* With no LnkCap to say what DLActive- means, Train+ or an empty slot must back it up. */
    return port->reports_link_active == BIT_SET || port->training == BIT_SET ||
           port->card_present == BIT_CLEAR;
}

static void judge_inactive_port(const PciCase *c)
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
        finding_conclude(finding, &pci_incomplete, "no link; whether a card is there is not shown");
    }
}

static void judge_active_link(const PciCase *c)
{
    Finding *finding = c->finding;

    finding->phase = PHASE_UP;
    if (c->link->whole_tree && !c->link->device) {
        finding->link.width = c->width;
        finding->link.speed = pci_speed_name(c->speed);
        finding->link.capacity = pci_capacity(c->speed, c->width);
        finding_conclude(finding, &empty, "the link is up at %s, with no device listed behind it",
                         RATE(c->speed, c->width));
    } else {
        pci_judge_rate(c);
    }
    if (wants_compliance(c) &&
        finding_conclude(finding, &compliance_pending,
                         "up, but Enter Compliance is set: it will not come back from a reset"))
        finding_set_reproduce(finding, "pcie --lanes=%u --fault=enter-compliance",
                              pci_model_lanes(c->width));
}

/* Last, so that a monitor which forgives it forgives nothing else. */
static void judge_retraining(const PciCase *c)
{
    if (c->finding->phase != PHASE_UP || c->port->training != BIT_SET)
        return;
    if (c->port->link_active != BIT_SET && !c->link->device)
        finding_conclude(c->finding, &pci_incomplete,
                         "training; whether the link is up is not shown");
    else if (finding_conclude(c->finding, &retraining, "up, but caught retraining"))
        c->finding->phase = PHASE_RECOVERING;
}

static gboolean is_on_chip(const PciCase *c)
{
    const PciFunction *end = c->link->port ? c->port : c->device;

    if (end->unreachable || c->device->unreachable || end->has_ltssm || c->width ||
        c->device->is_virtual_function || c->device->asleep || end->asleep || end->partial)
        return FALSE;
    if (end->capability.seen && !end->capability.speed && !end->capability.width)
        return TRUE;
    return c->link->port && end->status.seen && !end->status.speed && !c->link->device &&
           end->has_slot == BIT_CLEAR;
}

static void judge_state(const PciCase *c)
{
    const PciFunction *port = c->port, *device = c->device;
    Finding *finding = c->finding;
    /* A device that answers outweighs a port that cannot report the link, or that misses the
     * device too, as QEMU's do. */
    gboolean answers =
        device->status.width && (port->reports_link_active != BIT_SET ||
                                 port->card_present == BIT_CLEAR || port->is_emulated);

    if (port->has_ltssm && designware_judge(finding, port->ltssm, port->capability.width, FALSE))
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
    else if (c->width || (c->speed && (device->partial || port->partial)))
        judge_active_link(c);
    else if (device->is_virtual_function ||
             (device->status.seen && !device->status.speed && device->capability.width))
        finding_conclude(finding, &virtual_function,
                         "a virtual function: its physical function has the link");
    else if (!port->status.seen && !device->status.seen && !c->expected_speed &&
             ((port->partial && port->has_aer_counts) ||
              (device->partial && device->has_aer_counts)))
        finding_conclude(finding, &clean_counters, "AER's counts do not show the link's state");
    else if (port->status.seen || device->status.seen)
        finding_conclude(finding, &pci_incomplete, "x0: an empty slot, or a link that is down");
    else
        finding_conclude(finding, &pci_incomplete, "the link's status is not shown");
}

static Finding *name_link(const PciLink *link)
{
    g_assert(link->port || link->device);
    /* The first function names the device, whichever speaks for it at the moment. */
    const PciFunction *subject = link->device ? link->functions->pdata[0] : link->port;
    const PciFunction *anchor = link->port ? link->port : subject;
    Finding *finding = finding_new(DELCORE_LINK_PCIE, SOURCE_REGISTERS, end_name(subject));

    pci_describe(finding, subject);
    if (!finding->slot && link->port && link->port->slot_number)
        finding->slot = g_strdup_printf("%u", link->port->slot_number);
    /* A lone fragment beside ibstat's output is the adapter's. */
    finding->is_rdma_adapter |= link->alone && link->device && !subject->device_class;
    for (const PciFunction *above = anchor->parent; above && !finding->upstream;
         above = above->parent)
        if (above->role == PCI_ROLE_UPSTREAM)
            finding->upstream = g_strdup(above->name);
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
    PciCase c = {.link = link,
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
    judge_replays(&c);
    judge_retraining(&c);
    if (c.finding->link.verdict == DELCORE_LINK_DOWN)
        c.finding->one_sided = FALSE;
    return c.finding;
}
