/* The verdict on one InfiniBand link. */
#include "link/health/ibport.h"

#define QUERY_BOTH_ENDS "compare the enabled widths and speeds of both ends with `ibportstate`"
#define ENABLE_ALL                                                                                 \
    "enable all that each end supports, in the port's own configuration, and reset it"

static const Diagnosis working = {"ok", DELCORE_LINK_HEALTHY, NULL, {NULL}};
static const Diagnosis unused = {"empty", DELCORE_LINK_HEALTHY, NULL, {NULL}};
static const Diagnosis clean_counters = {"no-errors", DELCORE_LINK_HEALTHY, NULL, {NULL}};
static const Diagnosis incomplete = {
    "incomplete", DELCORE_LINK_UNKNOWN, "give the whole output of `ibstat`", {NULL}};
static const Diagnosis unlisted = {
    "incomplete", DELCORE_LINK_UNKNOWN, "give the tool's whole output, or its log file", {NULL}};
static const Diagnosis peer_unseen = {
    "partner-unseen",
    DELCORE_LINK_UNKNOWN,
    "run `iblinkinfo`, which compares both ends",
    {"the other end is slower or narrower, which is normal", "the link trained below both ends"},
};
static const Diagnosis below_own_capability = {
    "below-capability",
    DELCORE_LINK_DEGRADED,
    "run `iblinkinfo`, which compares both ends",
    {"the other end or the cable may be the limit; it is not shown",
     "a faulty cable made the link train lower"},
};
static const Diagnosis unreadable = {
    "unreachable",
    DELCORE_LINK_DOWN,
    "look for the adapter in the kernel log and in `sudo lspci -vv`",
    {"the adapter's firmware or driver has failed", "the adapter dropped off its PCIe link",
     "this is a container that sees the device's name but not its files"},
};
static const Diagnosis polling = {
    "polling",
    DELCORE_LINK_DOWN,
    "look at the other end with `iblinkinfo` from a node that has a link, then swap the cable",
    {"no cable, or a faulty or unsupported one", "the other end is off or disabled",
     "the ends have no width or speed in common", "the port is simply not used"},
};
static const Diagnosis training = {
    "training",
    DELCORE_LINK_DOWN,
    QUERY_BOTH_ENDS,
    {"the ends are forced to different widths or speeds",
     "the cable is too poor for the enabled speeds", "the two firmwares disagree"},
};
static const Diagnosis mismatch = {
    "mismatch",
    DELCORE_LINK_DOWN,
    ENABLE_ALL,
    {"an end is forced to a width or speed that the other has not enabled"},
};
static const Diagnosis disabled = {
    "disabled",
    DELCORE_LINK_DOWN,
    "if the port should be in use, enable it",
    {"it was disabled by command or by the subnet manager", "the port is simply not used",
     "firmware turned it off for an unsupported or overheated module"},
};
static const Diagnosis ethernet_down = {
    "no-carrier",
    DELCORE_LINK_DOWN,
    "bring its network interface up (`rdma link` names it) and check it with `ethtool`",
    {"the network interface is down or not used", "no cable, or the switch port is off"},
};
static const Diagnosis sleeping = {
    "sleep",
    DELCORE_LINK_DOWN,
    "set one end's link-down default state to Polling",
    {"the port only listens, and the other end is absent or asleep too"},
};
static const Diagnosis testing = {"phy-test",
                                  DELCORE_LINK_DOWN,
                                  "end the test and reset the port",
                                  {"a diagnostic tool left the port in its test mode"}};
static const Diagnosis no_manager = {
    "no-subnet-manager",
    DELCORE_LINK_DOWN,
    "run `sminfo`; if nothing answers, start opensm or the switch's subnet manager",
    {"no subnet manager is running", "the subnet manager cannot reach this port or refuses it",
     "the link came up a moment ago"},
};
static const Diagnosis armed = {
    "armed",
    DELCORE_LINK_DOWN,
    "read the subnet manager's log",
    {"the subnet manager stopped half way through its sweep", "the other end is not yet Armed"},
};
static const Diagnosis held_down = {
    "logically-down",
    DELCORE_LINK_DOWN,
    "for a virtual function, set its GUIDs and link policy on the host; the cable is not at fault",
    {"an SR-IOV virtual function whose policy is Down, or that has no GUID",
     "the subnet manager has virtualisation turned off"},
};
static const Diagnosis port_down = {
    "down",
    DELCORE_LINK_DOWN,
    "give the whole output of `ibstat`: the physical state tells why",
    {"no cable, or the other end is off", "the port is disabled"},
};
static const Diagnosis recovering = {
    "recovery",
    DELCORE_LINK_DEGRADED,
    "see with `delcore link watch` whether link_error_recovery grows",
    {"a burst of errors from a marginal cable or transceiver"},
};
static const Diagnosis narrow = {
    "narrow",
    DELCORE_LINK_DEGRADED,
    "reseat or swap the cable; then " QUERY_BOTH_ENDS,
    {"a lane of the cable or a connector is faulty", "an end is forced to a lower width"},
};
static const Diagnosis slow = {
    "slow",
    DELCORE_LINK_DEGRADED,
    "check the cable's rating; then " QUERY_BOTH_ENDS,
    {"the cable is not rated for the higher speed, or is marginal",
     "an end is forced to a lower speed", "the two firmwares disagree"},
};
static const Diagnosis forced = {
    "forced",
    DELCORE_LINK_DEGRADED,
    ENABLE_ALL,
    {"an end has the higher width or speed turned off"},
};

static const Diagnosis flapping = {
    "flapping",
    DELCORE_LINK_DEGRADED,
    "reseat or swap the cable",
    {"a loose contact or failing cable", "the other end keeps restarting"},
};

static guint best_of(guint16 set)
{
    return set ? g_bit_nth_msf(set, -1) : 0;
}

static guint16 common(guint16 local, guint16 peer)
{
    return local && peer ? local & peer : local;
}

static char *end_name(const IbEnd *end)
{
    if (end->node && end->number)
        return g_strdup_printf("%s/%u", end->node, end->number);
    if (end->node)
        return g_strdup(end->node);
    if (ibport_has_lid(end) && end->number)
        return g_strdup_printf("LID %u/%u", end->lid, end->number);
    return end->number ? g_strdup_printf("port %u", end->number) : g_strdup("InfiniBand port");
}

static char *end_identity(const IbEnd *end)
{
    return ibport_has_lid(end) ? g_strdup_printf("LID %u/%u", end->lid, end->number)
                               : end_name(end);
}

static Finding *name_link(const IbLink *port)
{
    g_autofree char *name = end_name(&port->local);
    g_autofree char *local = end_identity(&port->local);
    g_autofree char *peer = end_identity(&port->peer);
    Finding *finding = finding_new(DELCORE_LINK_INFINIBAND, port->source, name);

    if (port->is_ethernet)
        finding->link.description = g_strdup("RDMA on Ethernet");
    if (port->peer.number) {
        gboolean local_first = g_strcmp0(local, peer) < 0;

        finding->link.partner = end_name(&port->peer);
        finding->place =
            g_strjoin(" to ", local_first ? local : peer, local_first ? peer : local, NULL);
    } else if (port->local.guid) {
        /* Switches often share one name. */
        finding->place =
            g_strdup_printf("%" G_GINT64_MODIFIER "x/%u", port->local.guid, port->local.number);
    } else if (port->local.number && (port->local.node || ibport_has_lid(&port->local))) {
        finding->place = g_strdup(name);
    }
    finding->upstream = g_strdup(port->host);
    finding->is_ethernet = port->is_ethernet;
    /* A port that is down may show a LID that is no longer its own. */
    if (ibport_has_lid(&port->local) && port->local.number && port->state != PORT_DOWN)
        finding_add_alias(finding, "%s", local);
    if (ibport_has_lid(&port->peer))
        finding_add_alias(finding, "%s", peer);
    if (port->local.node)
        lines_add(&finding->names, "%s", port->local.node);
    if (port->local.node && port->local.number)
        lines_add(&finding->names, "%s:%u", port->local.node, port->local.number);
    return finding;
}

static char *rate_text(guint width, LaneSpeed speed)
{
    if (!width)
        return g_strdup(speed ? ibport_speed_name(speed) : "an unknown rate");
    return g_strdup_printf("%uX%s%s", width, speed ? " " : "",
                           speed ? ibport_speed_name(speed) : "");
}

static char *set_text(guint16 set, gboolean of_speeds)
{
    GString *text = g_string_new(NULL);

    for (guint member = 1; member <= (of_speeds ? LANE_XDR : IBPORT_MAX_WIDTH); member++) {
        if (!(set >> member & 1))
            continue;
        g_string_append(text, text->len ? "," : "");
        if (of_speeds)
            g_string_append(text, ibport_speed_name(member));
        else
            g_string_append_printf(text, "%u", member);
    }
    return g_string_free(text, FALSE);
}

static void describe_abilities(Finding *finding, const char *who, const IbEnd *end)
{
    for (int speeds = 0; speeds < 2; speeds++) {
        g_autofree char *supported =
            set_text(speeds ? end->supported.speeds : end->supported.widths, speeds);
        g_autofree char *enabled =
            set_text(speeds ? end->enabled.speeds : end->enabled.widths, speeds);

        if (*supported && *enabled)
            lines_add(&finding->link.evidence, "%s supports %s %s and has %s enabled", who,
                      speeds ? "speeds" : "widths", supported, enabled);
    }
}

static gboolean judge_mismatch(Finding *finding, const IbLink *port)
{
    for (int speeds = 0; speeds < 2; speeds++) {
        guint16 local = speeds ? port->local.enabled.speeds : port->local.enabled.widths;
        guint16 peer = speeds ? port->peer.enabled.speeds : port->peer.enabled.widths;
        const char *what = speeds ? "speed" : "width";

        if (!local || !peer || local & peer)
            continue;
        g_autofree char *ours = set_text(local, speeds);
        g_autofree char *theirs = set_text(peer, speeds);
        finding_conclude(finding, &mismatch, "%s: the ends have no %s in common",
                         finding->link.state, what);
        finding_set_reproduce(finding, "ib --%ss=%s --partner-%ss=%s", what, ours, what, theirs);
        ibport_advise_unforcing(finding, port, speeds);
        return TRUE;
    }
    return FALSE;
}

static void judge_dark_wire(Finding *finding, const IbLink *port)
{
    const char *state = finding->link.state;

    if (port->source == SOURCE_FABRIC && port->on_switch && !port->peer.number &&
        port->wire <= WIRE_DISABLED) {
        finding_conclude(finding, &unused, "%s: a switch port with no peer", state);
        return;
    }
    if (port->wire == WIRE_POLLING || port->wire == WIRE_TRAINING)
        finding->phase = PHASE_TRAINING;
    if (port->is_ethernet) {
        finding_conclude(finding, &ethernet_down, "%s: the Ethernet link is down", state);
    } else if (port->wire == WIRE_DISABLED) {
        finding_conclude(finding, &disabled, "%s: the port is turned off", state);
        finding_set_reproduce(finding, "ib --fault=disable");
        ibport_advise_enabling(finding, port);
    } else if (port->wire == WIRE_SLEEP) {
        finding_conclude(finding, &sleeping, "%s: the port waits for the other end", state);
        finding_set_reproduce(finding, "ib --fault=sleep --fault=partner-sleep");
    } else if (port->wire == WIRE_PHY_TEST) {
        finding_conclude(finding, &testing, "%s: the port sends test patterns", state);
        finding_set_reproduce(finding, "ib --fault=phy-test");
    } else if (judge_mismatch(finding, port)) {
        return;
    } else if (port->wire == WIRE_POLLING) {
        finding_conclude(finding, &polling, "%s: nothing answers on the cable", state);
        finding_set_reproduce(finding, "ib --fault=unplug");
    } else {
        finding_conclude(finding, &training, "%s: the ends hear each other but do not agree",
                         state);
        finding_set_reproduce(finding, "ib --widths=1 --partner-widths=4");
    }
}

static void judge_rate(Finding *finding, const IbLink *port)
{
    const IbEnd *local = &port->local, *peer = &port->peer;
    guint width =
        MAX(port->hinted_width, best_of(common(local->supported.widths, peer->supported.widths)));
    LaneSpeed speed = MAX((guint)port->hinted_speed,
                          best_of(common(local->supported.speeds, peer->supported.speeds)));
    /* mlxlink shows what the port has enabled, and what the cable carries. */
    if (port->source == SOURCE_MLXLINK)
        speed = best_of(common(local->enabled.speeds, port->cable_speeds));
    gboolean is_narrow = port->width && port->width < width;
    gboolean is_slow = port->speed && port->speed < speed;
    guint enabled_width = best_of(common(local->enabled.widths, peer->enabled.widths));
    guint enabled_speed = best_of(common(local->enabled.speeds, peer->enabled.speeds));
    gboolean is_forced = is_narrow ? enabled_width == port->width : enabled_speed == port->speed;
    g_autofree char *rate = (port->width && !port->is_ethernet) || !port->gigabits
                                ? rate_text(port->width, port->speed)
                                : g_strdup_printf("%u Gb/s", (guint)port->gigabits);
    g_autofree char *expected = rate_text(MAX(width, port->width), MAX(speed, port->speed));
    /* No adapter up to FDR was built with one lane; later ones can be split that way. */
    gboolean one_old_lane = !port->is_ethernet && port->source & SOURCES_OF_HOST_PORTS &&
                            ((port->width == 1 && port->speed && port->speed <= LANE_FDR) ||
                             (!port->width && port->gigabits > 0 && port->gigabits < 10));

    finding->link.expected_width = width;
    finding->link.expected_speed = ibport_speed_name(speed);
    if (one_old_lane) {
        finding_conclude(finding, &narrow, "active on one lane of four");
        finding_set_reproduce(finding, "ib --widths=1,4 --fault=dead:1");
    } else if (!is_narrow && !is_slow && (port->marked_narrow || port->marked_slow)) {
        finding_conclude(finding, port->marked_narrow ? &narrow : &slow,
                         "%s, which ibdiagnet does not expect", rate);
    } else if (!is_narrow && !is_slow) {
        if (port->cable_speeds && best_of(port->cable_speeds) < best_of(local->enabled.speeds))
            lines_add(&finding->link.notes, "the cable is rated for %s, and the port for %s",
                      ibport_speed_name(best_of(port->cable_speeds)),
                      ibport_speed_name(best_of(local->enabled.speeds)));
        if (port->width || port->gigabits)
            finding_conclude(finding, &working, "active at %s", rate);
        else
            finding_conclude(finding, &working, "active");
    } else if (port->source == SOURCE_FABRIC || peer->supported.widths || is_forced) {
        const Diagnosis *untrained = is_narrow ? &narrow : &slow;

        finding_conclude(finding, is_forced ? &forced : untrained, "%s where %s is supported%s",
                         rate, expected, peer->number ? " by both ends" : "");
        if (is_forced)
            ibport_advise_unforcing(finding, port, !is_narrow);
        if (is_narrow)
            finding_set_reproduce(finding, "ib --widths=%u,%u %s%u", port->width, width,
                                  is_forced ? "--partner-widths=" : "--fault=dead:", port->width);
        else
            finding_set_reproduce(finding, "ib --speeds=%s,%s --partner-speeds=%s",
                                  ibport_speed_name(port->speed), ibport_speed_name(speed),
                                  ibport_speed_name(port->speed));
    } else {
        finding_conclude(finding, port->on_switch ? &peer_unseen : &below_own_capability,
                         "%s where the port can do %s; the other end may be the limit", rate,
                         expected);
    }
}

static void judge_summary(Finding *finding, const IbLink *port)
{
    if (port->marked_slow)
        finding_conclude(finding, &slow,
                         "ibdiagnet counts links with an unexpected speed or width");
    else if (port->has_problems)
        finding_conclude(finding, &unlisted, "the tool counts errors, whose details are not shown");
    else
        finding_conclude(finding, &clean_counters, "the tool found no errors");
}

static void judge_state(Finding *finding, const IbLink *port)
{
    const char *state = finding->link.state;

    if (port->wire == WIRE_RECOVERY || port->state == PORT_ACTIVE_DEFER) {
        finding->phase = PHASE_RECOVERING;
        finding_conclude(finding, &recovering, "%s: the link is retraining after errors", state);
        finding_set_reproduce(finding, "ib --fault=errors:20@500ms");
    } else if (port->wire && port->wire != WIRE_LINK_UP) {
        judge_dark_wire(finding, port);
    } else if (port->state == PORT_ACTIVE) {
        /* Any other state's rate is a placeholder. */
        finding->phase = PHASE_UP;
        finding->link.width = port->width;
        finding->link.speed = ibport_speed_name(finding->speed = port->speed);
        finding->link.capacity = ibport_capacity(port);
        finding->own_capacity = ibport_least_capacity(port);
        finding->gigabits =
            (guint)(port->gigabits > 0 ? port->gigabits
                                       : port->width * ibport_nominal_rate(port->speed));
        judge_rate(finding, port);
    } else if (port->state == PORT_INITIALIZE) {
        finding->phase = PHASE_TRAINING;
        finding_conclude(finding, &no_manager,
                         "%s: the wire is fine, but no subnet manager has set the port up", state);
        finding_set_reproduce(finding, "ib --no-sm");
    } else if (port->state == PORT_ARMED) {
        finding->phase = PHASE_TRAINING;
        finding_conclude(finding, &armed, "%s: set up, but not yet made active", state);
    } else if (port->state == PORT_DOWN && port->wire) {
        finding_conclude(finding, &held_down, "%s: the wire is fine, but the port is held down",
                         state);
    } else if (port->state == PORT_DOWN) {
        finding_conclude(finding, port->is_ethernet ? &ethernet_down : &port_down,
                         "the port is down");
    } else if (port->is_summary) {
        judge_summary(finding, port);
    } else if (!port->wire && (port->counts_seen || port->source == SOURCE_COUNTERS ||
                               port->error_rates[ERROR_RATE_EFFECTIVE] > 0)) {
        finding->one_sided = TRUE;
        finding_conclude(finding, &clean_counters,
                         "no sign of a bad signal; counters do not show the port's state");
    } else {
        finding_conclude(finding, &incomplete, "the port's logical state is not shown");
    }
}

Finding *ibport_judge(const IbLink *port)
{
    Finding *finding = name_link(port);
    const char *state = ibport_state_name(port->state), *wire = ibport_wire_name(port->wire);

    if (port->unreadable) {
        lines_add(&finding->link.evidence, "the tool failed on this adapter, and listed no more");
        finding_conclude(finding, &unreadable, "the adapter cannot be read");
        return finding;
    }
    if (state || wire)
        finding->link.state =
            state && wire ? g_strjoin("/", state, wire, NULL) : g_strdup(state ? state : wire);
    if (state)
        lines_add(&finding->link.evidence, "the logical state is %s", state);
    if (wire)
        lines_add(&finding->link.evidence, "the physical state is %s", wire);
    if (port->quote)
        lines_add(&finding->link.evidence, "logged: %s", port->quote);
    describe_abilities(finding, "the port", &port->local);
    describe_abilities(finding, "its peer", &port->peer);
    judge_state(finding, port);
    ibport_judge_errors(finding, port);
    if (port->downs >= FLAPS_OF_A_FAULT)
        finding_conclude(finding, &flapping, "the port went down %u times", port->downs);
    return finding;
}
