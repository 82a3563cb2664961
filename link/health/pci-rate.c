/* The speed and width of a PCIe link that is up, whatever source shows them. */
#include "link/health/pci-judge.h"

#define SHOW_BOTH_ENDS "give the whole of `sudo lspci -vv`, which shows both ends"
#define SPEED_8_GT 3
/* The highest speed code that the training model has. */
#define MODEL_TOP_SPEED 5

static const Diagnosis below_own_capability = {
    "below-capability",
    DELCORE_LINK_DEGRADED,
    SHOW_BOTH_ENDS,
    {"the slot or the port above may be the limit; it is not shown",
     "a poor contact, riser or cable made the link train lower",
     "power saving lowers the speed while the device is idle"},
};
static const Diagnosis nominal = {"nominal", DELCORE_LINK_HEALTHY, NULL, {NULL}};
static const Diagnosis idle_gpu = {
    "idle-gpu", DELCORE_LINK_HEALTHY, "check again while the GPU is under load", {NULL}};
static const Diagnosis capped = {
    "target-speed",
    DELCORE_LINK_HEALTHY,
    "if nobody set this, look in the kernel log: Linux caps a link that fails to train",
    {NULL},
};
const Diagnosis pci_incomplete = {"incomplete", DELCORE_LINK_UNKNOWN, SHOW_BOTH_ENDS, {NULL}};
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
static const Diagnosis clamped = {
    "clamped",
    DELCORE_LINK_DEGRADED,
    "look in the kernel log for a failed retraining, and in the firmware's setup or the device "
    "tree (max-link-speed) for a limit",
    {"Linux lowered the target speed after training failed, and left it so",
     "firmware, the device tree or a cooling policy sets a limit", "a test tool left it so"},
};

const char *pci_rate_text(guint8 speed, guint8 width, char text[32])
{
    g_snprintf(text, 32, "%s x%u", speed ? pci_speed_name(speed) : "an unknown speed,", width);
    return text;
}

/* Leaves out a width that the source does not show. */
static const char *shown_rate(guint8 speed, guint8 width, char text[32])
{
    return speed && !width ? pci_speed_name(speed) : pci_rate_text(speed, width, text);
}
#define SHOWN(speed, width) shown_rate(speed, width, (char[32]){0})

static gboolean is_nominal(const PciCase *c)
{
    return c->port->is_emulated || c->device->is_emulated ||
           ((c->port->is_tunnel || c->device->is_tunnel) && c->speed == 1);
}

static gboolean is_at_target(const PciCase *c)
{
    return c->link->device && c->speed == c->port->target_speed;
}

/* The exceptions: a low rate that is no fault. Returns whether it is one of them. */
static gboolean excuse(const PciCase *c, gboolean is_narrow)
{
    const PciFunction *device = c->device;
    gboolean is_gpu = device->device_class == PCI_CLASS_DISPLAY || device->feeds_gpu;
    const char *rate = SHOWN(c->speed, c->width);

    if (is_nominal(c)) {
        finding_conclude(c->finding, &nominal,
                         "%s, a nominal figure: the link is virtual or a tunnel", rate);
        return TRUE;
    }
    /* A port's target speed would hold it down under load too. */
    c->finding->is_idle = is_gpu && !device->is_busy && !is_at_target(c) &&
                          (!c->expected_speed || c->speed < c->expected_speed);
    if (c->finding->is_idle && is_narrow)
        lines_add(&c->finding->link.notes,
                  "the speed may be that of an idle GPU; the width is the finding");
    if (!c->finding->is_idle || is_narrow)
        return FALSE;
    finding_conclude(c->finding, &idle_gpu, "%s%s%s: a GPU slows its link when idle", rate,
                     c->expected_speed ? " of " : "",
                     c->expected_speed ? SHOWN(c->expected_speed, c->expected_width) : "");
    return TRUE;
}

static void judge_without_capability(const PciCase *c)
{
    const PciFunction *end = c->link->device ? c->device : c->port;
    /* In a list of bare LnkSta lines most are ports, which are nearly always below themselves. */
    gboolean is_device = end->role == PCI_ROLE_ENDPOINT || end->role == PCI_ROLE_UPSTREAM ||
                         (end->role == PCI_ROLE_UNSEEN && !end->device_class && c->link->alone);
    const char *rate = SHOWN(c->speed, c->width);

    if (is_device && (end->marked_slow || end->marked_narrow)) {
        if (!excuse(c, end->marked_narrow))
            finding_conclude(c->finding, &below_own_capability,
                             "%s, which is marked as less than the device can do", rate);
    } else if (end->marked_ok) {
        finding_conclude(c->finding, &pci_working, "%s, which lspci marks as ok", rate);
    } else {
        finding_conclude(c->finding, &pci_incomplete, "%s; what the ends can do is not shown",
                         rate);
    }
}

/* @limit is the model's option that holds the link at its present speed. */
static void reproduce_speed(const PciCase *c, const char *limit)
{
    static const char *const names[] = {NULL, "2.5", "5", "8", "16", "32"};
    const char *top = names[MIN(c->expected_speed, MODEL_TOP_SPEED)];

    if (c->speed < MODEL_TOP_SPEED)
        finding_set_reproduce(c->finding,
                              "pcie --lanes=%u --max-speed=%s --partner-max-speed=%s %s=%s",
                              pci_model_lanes(c->width), top, top, limit, names[c->speed]);
}

/* Link Status 2 tells how far the link got towards 8 GT/s. */
static void explain_equalization(const PciCase *c)
{
    const PciFunction *end = c->port->equalized ? c->port : c->device;
    Finding *finding = c->finding;
    guint passed = 0;

    if (!end->equalized || c->speed >= SPEED_8_GT || c->expected_speed < SPEED_8_GT)
        return;
    while (passed < G_N_ELEMENTS(end->equalization_phases) &&
           end->equalization_phases[passed] == BIT_SET)
        passed++;
    if (passed == G_N_ELEMENTS(end->equalization_phases)) {
        lines_add(&finding->link.evidence, "equalisation for 8 GT/s has succeeded");
        finding_put_cause_first(finding, "the link has run at 8 GT/s, and was slowed since: by "
                                         "power saving, a driver, or errors");
    } else if (passed || end->equalized == BIT_SET) {
        lines_add(&finding->link.evidence, "equalisation for 8 GT/s did not pass phase %u",
                  passed + 1);
        finding_put_cause_first(finding, "equalisation failed: the channel loses too much at "
                                         "8 GT/s, or the transmitter presets do not suit it");
        finding->link.next_step = "remove any riser or cable; then update the firmware of both "
                                  "ends, which sets the presets";
    } else {
        lines_add(&finding->link.evidence, "equalisation for 8 GT/s has not run");
        if (c->link->port && c->link->device)
            finding_put_cause_first(
                finding, "8 GT/s was never tried: firmware or a driver holds the speed down");
    }
}

static void judge_below_both_ends(const PciCase *c)
{
    gboolean is_narrow = c->width && c->width < c->expected_width;

    finding_conclude(c->finding, is_narrow ? &narrow : &slow, "%s where both ends can do %s",
                     SHOWN(c->speed, c->width), SHOWN(c->expected_speed, c->expected_width));
    if (!is_narrow) {
        explain_equalization(c);
        reproduce_speed(c, "--channel-speed");
    } else if (pci_model_lanes(c->width) == c->width &&
               pci_model_lanes(c->expected_width) == c->expected_width) {
        finding_set_reproduce(c->finding, "pcie --lanes=%u --fault=dead:%u", c->expected_width,
                              c->width);
    }
}

/* Platforms hold a link one generation back by default, as the Raspberry Pi 5 does. */
static void judge_target_speed(const PciCase *c)
{
    gboolean is_clamped = c->expected_speed - c->speed > 1;

    finding_conclude(c->finding, is_clamped ? &clamped : &capped,
                     "%s, the port's target speed; the ends can do %s", SHOWN(c->speed, c->width),
                     SHOWN(c->expected_speed, c->expected_width));
    if (is_clamped)
        reproduce_speed(c, "--speed-change --target-speed");
}

static void judge_low_rate(const PciCase *c, gboolean is_narrow)
{
    const PciRate *port_can = &c->port->capability, *device_can = &c->device->capability;
    gboolean is_device = c->device->role != PCI_ROLE_UNSEEN || !c->device->device_class;
    const char *rate = SHOWN(c->speed, c->width);
    const char *expected = SHOWN(c->expected_speed, c->expected_width);

    if (excuse(c, is_narrow))
        return;
    if (!is_narrow && is_at_target(c)) {
        judge_target_speed(c);
    } else if ((port_can->speed && device_can->speed) ||
               (is_narrow && port_can->width && device_can->width)) {
        judge_below_both_ends(c);
    } else if ((device_can->width || (c->device->partial && device_can->speed)) && is_device) {
        finding_conclude(c->finding, &below_own_capability,
                         "%s where the device can do %s; the slot may be the limit", rate,
                         expected);
        if (!is_narrow)
            explain_equalization(c);
    } else {
        finding_conclude(c->finding, &partner_unseen,
                         "%s where the port can do %s; the other end is not shown", rate, expected);
    }
}

void pci_judge_rate(const PciCase *c)
{
    const PciRate *port_can = &c->port->capability, *device_can = &c->device->capability;
    gboolean both_ends = port_can->speed && device_can->speed;
    gboolean is_narrow = c->width && c->width < c->expected_width;
    gboolean is_slow = c->speed && c->speed < c->expected_speed;
    gboolean is_whole = c->speed && c->width && c->expected_speed && c->expected_width;
    Finding *finding = c->finding;
    const char *rate = SHOWN(c->speed, c->width);

    finding->link.width = c->width;
    finding->link.speed = pci_speed_name(finding->speed = c->speed);
    finding->link.capacity = finding->own_capacity = pci_capacity(c->speed, c->width);
    finding->is_nominal = is_nominal(c);
    if (!port_can->seen && !device_can->seen)
        judge_without_capability(c);
    else if (is_narrow || is_slow)
        judge_low_rate(c, is_narrow);
    else if (!is_whole && (c->port->partial || c->device->partial))
        finding_conclude(finding, &pci_incomplete, "%s; a speed or width is not shown", rate);
    else if (!is_whole)
        finding_conclude(finding, &unnamed_rate, "%s; a speed or width is reported as unknown",
                         rate);
    else if (both_ends && (c->speed < device_can->speed || c->width < device_can->width))
        finding_conclude(finding, &pci_working, "%s, limited by the slot; the device can do %s",
                         rate, RATE(device_can->speed, device_can->width));
    else
        finding_conclude(finding, &pci_working, "%s, all that %s", rate,
                         both_ends ? "both ends allow" : "it can do");
}
