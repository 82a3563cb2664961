/* The verdict on a link that a log speaks of. */
#include "link/health/aer.h"
#include "link/health/designware.h"
#include "link/health/log.h"
#include "link/health/pci-judge.h"

static const Diagnosis never_up = {
    "no-link",
    DELCORE_LINK_DOWN,
    "if a card is fitted, read the controller's LTSSM state: it tells where training stops",
    {"the slot is empty", "the card has no power or reference clock, or is held in reset",
     "the link fails at a higher speed (try max-link-speed = <1> in the device tree)"},
};
static const Diagnosis went_down = {
    "lost",
    DELCORE_LINK_DOWN,
    "unless the card was unplugged, look for AER reports just before this line",
    {"the card was removed or lost power", "the link failed from a marginal signal",
     "the device's firmware crashed or reset it"},
};
static const Diagnosis flapping = {
    "flapping",
    DELCORE_LINK_DEGRADED,
    "reseat the card, and try pcie_aspm=off",
    {"a loose contact or weak supply", "the device resets itself"},
};
static const Diagnosis fell_back = {
    "slow",
    DELCORE_LINK_DEGRADED,
    "see with `delcore link status` what speed the link reached",
    {"the two ends fail at the change to a higher speed"},
};
static const Diagnosis no_phy = {
    "no-phy",
    DELCORE_LINK_DOWN,
    "check the PHY's node, supplies and reference clock in the device tree, and that its driver is "
    "built",
    {"the PHY has no reference clock or no supply, so its PLL does not lock",
     "the device tree gives it wrongly, or gives its lanes to USB or SATA",
     "its driver is missing"},
};
static const Diagnosis power_fault = {
    "power-fault",
    DELCORE_LINK_DOWN,
    "check what the card draws against the slot's rating, and look for a short",
    {"the card drew more than the slot allows", "the slot's power controller is faulty"},
};
static const Diagnosis off_the_bus = {
    "unreachable",
    DELCORE_LINK_DOWN,
    "check the card's power cables, the supply's rating and the temperature under load; then "
    "reseat it",
    {"the card lost power or overheated, as happens under load", "a loose contact or poor riser",
     "ASPM or runtime power management (try pcie_aspm=off)"},
};
static const Diagnosis dropouts = {
    "dropouts",
    DELCORE_LINK_DEGRADED,
    "boot with nvme_core.default_ps_max_latency_us=0 pcie_aspm=off",
    {"power saving: the drive does not wake from ASPM or its own low-power states (APST)",
     "a weak power supply, or heat", "a poor contact or cable"},
};
static const Diagnosis narrowed = {
    "narrow",
    DELCORE_LINK_DEGRADED,
    "reseat the card without any riser",
    {"a lane has a poor contact or too many errors"},
};
static const Diagnosis contained = {
    "uncorrectable-errors",
    DELCORE_LINK_DEGRADED,
    "find the AER report beside it in the kernel log: it names the error",
    {"an uncorrectable error made the port take the link down"},
};

static void recall(Paste *paste, const char *name, PciFunction *function)
{
    const PciFunction *identity = g_hash_table_lookup(paste->identities, name);

    if (identity)
        pci_function_learn(function, identity);
}

/* The line gives the narrowest hop on the way, and what the device can do. */
static void judge_bandwidth(Paste *paste, Finding *finding, const Subject *subject,
                            PciFunction *device)
{
    const PciRate *rate = &subject->rate;
    g_autoptr(PciFunction) port = pci_function_new();
    const PciLink link = {.device = device};
    const PciCase c = {&link,
                       port,
                       device,
                       finding,
                       rate->speed,
                       rate->width,
                       subject->capability.speed,
                       subject->capability.width};

    /* Virtual functions and virtual machines get this line with make-believe figures. */
    if (!rate->speed || !rate->width || rate->width > 32) {
        finding_conclude(finding, &pci_working, "the kernel found the device, but no link rate");
        return;
    }
    device->role = PCI_ROLE_ENDPOINT;
    device->capability = subject->capability;
    device->marked_slow = device->marked_narrow = subject->is_limited;
    recall(paste, subject->limiting_port, port);
    pci_function_guess_tunnel(port, subject->limiting_port, *rate);
    finding->link.expected_speed = pci_speed_name(c.expected_speed);
    finding->link.expected_width = c.expected_width;
    if (*subject->limiting_port)
        lines_add(&finding->link.evidence, "the narrowest link on its way is at port %s",
                  subject->limiting_port);
    pci_judge_rate(&c);
}

static void judge_last_state(Paste *paste, Finding *finding, const Subject *subject,
                             PciFunction *device)
{
    static const struct {
        const Diagnosis *diagnosis;
        const char *summary;
    } failures[] = {
        [LOGGED_NEVER_UP] = {&never_up, "the link did not come up"},
        [LOGGED_NO_PHY] = {&no_phy, "the PHY did not start, so training never began"},
        [LOGGED_DOWN] = {&went_down, "the link went down"},
        [LOGGED_POWER_FAULT] = {&power_fault, "the slot has cut the card's power"},
        [LOGGED_UNREACHABLE] = {&pci_unreachable, "the device does not answer"},
        [LOGGED_OFF_THE_BUS] = {&off_the_bus, "the GPU has fallen off the bus"},
    };

    if (subject->last == LOGGED_NOTHING ||
        (subject->last == LOGGED_LTSSM &&
         designware_judge(finding, subject->ltssm, 0, subject->gave_up)))
        return;
    if (subject->last != LOGGED_UP && subject->last != LOGGED_LTSSM) {
        finding_conclude(finding, failures[subject->last].diagnosis, "%s",
                         failures[subject->last].summary);
        return;
    }
    /* That a link came up takes nothing from what another source finds. */
    finding->one_sided = TRUE;
    if (subject->rate.seen)
        judge_bandwidth(paste, finding, subject, device);
    else
        finding_conclude(finding, &pci_working, "the link came up");
}

static void judge_history(Finding *finding, const Subject *subject)
{
    if (subject->dropouts || subject->narrowed || subject->fell_back ||
        subject->losses >= FLAPS_OF_A_FAULT)
        finding_make_way(finding);
    if (subject->dropouts) {
        finding_conclude(finding, &dropouts,
                         "times that the drive's registers read as all ones: %u",
                         subject->dropouts);
        finding_advise(finding, &dropouts);
    }
    if (subject->narrowed)
        finding_conclude(finding, &narrowed, "the link's width was reduced");
    if (subject->fell_back &&
        finding_conclude(finding, &fell_back, "training at a higher speed failed"))
        finding_set_reproduce(finding, "pcie --lanes=1 --channel-speed=2.5");
    if (subject->losses >= FLAPS_OF_A_FAULT)
        finding_conclude(finding, &flapping, "the link went down %u times", subject->losses);
    else if (subject->losses && subject->last != LOGGED_DOWN)
        lines_add(&finding->link.notes, "times that it went down: %u", subject->losses);
}

static void judge_errors(Finding *finding, const Subject *subject)
{
    static const char *const severities[] = {"corrected", "non-fatal", "fatal"};

    for (guint severity = AER_SEVERITIES; severity--;) {
        guint count = MAX(subject->errors[severity], subject->announced_errors[severity]);

        finding->aer_bits[severity] = subject->aer_bits[severity];
        if (!count)
            continue;
        lines_add(&finding->link.evidence, "AER reports of %s errors: %u", severities[severity],
                  count);
        aer_conclude(finding, severity, "the kernel logged %s errors", severities[severity]);
    }
    if (subject->containments) {
        finding_make_way(finding);
        finding_conclude(finding, &contained, "errors that the port contained (DPC): %u",
                         subject->containments);
    }
}

static Finding *judge_subject(Paste *paste, const Subject *subject)
{
    const char *name = *subject->address ? subject->address : subject->name;
    Finding *finding = finding_new(DELCORE_LINK_PCIE, SOURCE_LOG, name);
    g_autoptr(PciFunction) device = pci_function_new();

    finding_add_alias(finding, "%s", name);
    if (*subject->address)
        finding_add_alias(finding, "%s", subject->name);
    recall(paste, name, device);
    finding->slot = g_strdup(subject->slot);
    pci_describe(finding, device);
    if (subject->side_line)
        lines_add(&finding->link.evidence, "logged: %s", subject->side_line);
    if (subject->last_line)
        lines_add(&finding->link.evidence, "logged: %s", subject->last_line);
    judge_last_state(paste, finding, subject, device);
    judge_history(finding, subject);
    judge_errors(finding, subject);
    if (subject->hint) {
        lines_add(&finding->link.notes, "the kernel's hint: %s", subject->hint);
        finding_set_next_step(finding, "as the kernel suggests, %s", subject->hint);
    }
    if (subject->remark)
        lines_add(&finding->link.notes, "logged: %s", subject->remark);
    return finding;
}

void log_judge(Paste *paste, Report *report)
{
    for (guint i = 0; i < paste->log->subjects->len; i++) {
        Finding *finding = judge_subject(paste, paste->log->subjects->pdata[i]);

        if (finding->link.reason) {
            report_add(report, finding);
            continue;
        }
        for (char **note = finding->link.notes; *note; note++)
            lines_add(&report->notes, "%s", *note);
        finding_free(finding);
    }
}
