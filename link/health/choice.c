#include "link/health/choice.h"

#include "link/health/diagnose.h"
#include "link/health/ibport.h"
#include "link/health/scan.h"

#include <string.h>

static const Diagnosis missing = {
    "missing",
    DELCORE_LINK_UNKNOWN,
    "`delcore link status` lists the names",
    {"the name is mistyped", "the device was never found, or has no link of its own"},
};
static const Diagnosis as_expected = {"ok", DELCORE_LINK_HEALTHY, NULL, {NULL}};
static const Diagnosis unchecked = {
    "incomplete",
    DELCORE_LINK_UNKNOWN,
    "run `sudo delcore link status` on the machine while the device is in use",
    {NULL}};
static const Diagnosis absent = {
    "no-link",
    DELCORE_LINK_DOWN,
    "check the card's power and seating",
    {"the card is missing, has no power, or never trained"},
};
static const Diagnosis below_expected[] = {
    [DELCORE_LINK_PCIE] = {"below-expected",
                           DELCORE_LINK_DEGRADED,
                           "look up what the slot has wired, and the firmware's settings for it",
                           {"the card is in a slot with fewer lanes or a lower speed",
                            "firmware limits the slot, or shares its lanes (bifurcation)",
                            "a poor contact, riser or cable made the link train lower"}},
    [DELCORE_LINK_INFINIBAND] =
        {"below-expected",
         DELCORE_LINK_DEGRADED,
         "check the cable's rating, and compare both ends with `iblinkinfo`",
         {"the cable is faulty, or not rated for that",
          "the other end is slower, split, or forced to a lower rate"}},
};

char **choice_split(const char *links)
{
    g_autofree char *text = printable_text(links ? links : "");
    char **patterns = g_strsplit(text, ",", -1);
    guint kept = 0;

    for (guint i = 0; patterns[i]; i++) {
        char *pattern = g_strstrip(patterns[i]);
        const char *rest = pattern;
        PciAddress address;

        if (pci_address_parse(&rest, &address) && !*rest)
            for (char *c = pattern; *c; c++)
                *c = g_ascii_tolower(*c);
        if (*pattern)
            patterns[kept++] = pattern;
        else
            g_free(pattern);
    }
    patterns[kept] = NULL;
    return patterns;
}

static gboolean matches_name(const char *pattern, const char *name)
{
    static const char default_domain[] = "0000:";

    return g_pattern_match_simple(pattern, name) ||
           (g_str_has_prefix(name, default_domain) &&
            g_pattern_match_simple(pattern, name + strlen(default_domain)));
}

gboolean choice_matches(const char *pattern, const Finding *finding)
{
    for (guint i = 0; i < finding->aliases->len; i++)
        if (matches_name(pattern, finding->aliases->pdata[i]))
            return TRUE;
    for (char **name = finding->names; *name; name++)
        if (matches_name(pattern, *name))
            return TRUE;
    return matches_name(pattern, finding->link.name);
}

static gboolean is_named(char *const *patterns, const Finding *finding)
{
    for (char *const *pattern = patterns; *pattern; pattern++)
        if (choice_matches(*pattern, finding))
            return TRUE;
    return !*patterns;
}

void choice_mark(const Report *report, char *const *patterns)
{
    for (guint i = 0; i < report->findings->len; i++) {
        Finding *finding = report->findings->pdata[i];

        if (!is_named(patterns, finding))
            continue;
        for (; finding && !finding->is_chosen; finding = report_link_above(report, finding))
            finding->is_chosen = TRUE;
    }
}

Finding *choice_missing(const char *pattern)
{
    Finding *finding =
        finding_new(strchr(pattern, '.') ? DELCORE_LINK_PCIE : DELCORE_LINK_INFINIBAND, 0, pattern);

    finding_conclude(finding, &missing, "there is no link of this name");
    return finding;
}

static gboolean parse_item(const char *item, Expectation *expectation)
{
    Cursor cursor = {item, item};
    DelcoreLinkKind kind = DELCORE_LINK_PCIE;
    guint64 width = 0, speed = ibport_speed_from_name(item);
    gdouble gigatransfers;

    if (speed) {
        kind = DELCORE_LINK_INFINIBAND;
        cursor.at += strlen(item);
    } else if (scan(&cursor, "~x%u", &width)) {
        width = width <= 32 && pci_model_lanes(width) == width ? width : 0;
    } else if (scan(&cursor, "~gen %u", &speed)) {
        speed = speed <= PCI_MAX_SPEED ? speed : 0;
    } else if (scan(&cursor, "~%f GT/s", &gigatransfers)) {
        speed = pci_speed_from_rate(gigatransfers);
        width = 0;
    } else if (scan(&cursor, "~%uX", &width) && ibport_is_width(width)) {
        kind = DELCORE_LINK_INFINIBAND;
    } else {
        return FALSE;
    }
    guint *field = width ? &expectation->widths[kind] : &expectation->speeds[kind];
    if (*cursor.at || *field || (!width && !speed))
        return FALSE;
    *field = width ? width : speed;
    return TRUE;
}

char *choice_parse_expectation(const char *text, Expectation *expectation)
{
    g_auto(GStrv) items = g_strsplit(text, ",", -1);

    *expectation = (Expectation){{0}, {0}};
    for (char **item = items; *item; item++)
        if (!parse_item(g_strstrip(*item), expectation))
            return g_strdup(*item);
    return *items ? NULL : g_strdup("");
}

static char *expectation_text(DelcoreLinkKind kind, guint width, guint speed)
{
    gboolean is_pcie = kind == DELCORE_LINK_PCIE;
    g_autofree char *lanes = g_strdup_printf(is_pcie ? "x%u" : "%uX", width);
    const char *name = is_pcie ? pci_speed_name(speed) : ibport_speed_name(speed);

    if (!width || !speed)
        return g_strdup(width ? lanes : name);
    return g_strjoin(" ", is_pcie ? name : lanes, is_pcie ? lanes : name, NULL);
}

/* Whether all that is wrong with it is a rate, of which the user says that it is right. */
static gboolean is_explained(const Finding *finding, guint width, guint speed)
{
    static const char *const reasons[] = {"narrow",
                                          "slow",
                                          "clamped",
                                          "forced",
                                          "below-capability",
                                          "partner-unseen",
                                          "slower-than-others",
                                          NULL};
    const DelcoreLink *link = &finding->link;
    gboolean width_is_full = link->expected_width && link->width >= link->expected_width;
    gboolean speed_is_full = link->speed && !g_strcmp0(link->speed, link->expected_speed);

    return finding->faults == 1 && g_strv_contains(reasons, link->reason) &&
           (width || width_is_full) && (speed || speed_is_full);
}

static void judge_against(Finding *finding, guint width, guint speed, gboolean was_named)
{
    DelcoreLink *link = &finding->link;
    g_autofree char *expected = expectation_text(link->kind, width, speed);
    gboolean is_low = (link->width && link->width < width) ||
                      (finding->speed && finding->speed < speed && !finding->is_idle);
    gboolean is_shown = (!width || link->width) && (!speed || finding->speed);

    /* ibstat shows only the product of the two. */
    if (!is_shown && finding->gigabits && width && speed) {
        is_low = finding->gigabits < width * ibport_nominal_rate(speed);
        is_shown = TRUE;
    }
    if (link->verdict == DELCORE_LINK_DOWN || (finding->vacant && !was_named && !is_shown))
        return;
    if (g_str_equal(link->reason, "empty") && !is_shown) {
        finding_conclude(finding, &absent, "no link, where %s is expected", expected);
    } else if (finding->is_nominal) {
        lines_add(&link->notes, "its rate is nominal, so %s cannot be checked", expected);
    } else if (is_low) {
        g_autofree char *found = finding->speed || link->width
                                     ? expectation_text(link->kind, link->width, finding->speed)
                                     : g_strdup_printf("%u Gb/s", finding->gigabits);

        finding_conclude(finding, &below_expected[link->kind], "%s where %s is expected", found,
                         expected);
    } else if (!is_shown) {
        finding_conclude(finding, &unchecked, "whether it runs at %s is not shown", expected);
    } else if (is_explained(finding, width, speed)) {
        lines_add(&link->notes, "%s", link->summary);
        finding_retract(finding);
        finding_conclude(finding, &as_expected, "reaches the expected %s", expected);
    }
    if (width)
        link->expected_width = width;
    if (speed)
        link->expected_speed =
            link->kind == DELCORE_LINK_PCIE ? pci_speed_name(speed) : ibport_speed_name(speed);
}

/* A PCIe rate that is expected of an InfiniBand port is that of its adapter's link. */
static gboolean apply_expectation(const Report *report, char *const *patterns, DelcoreLinkKind kind,
                                  guint width, guint speed)
{
    g_autoptr(GHashTable) judged = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < report->findings->len; i++) {
        Finding *finding = report->findings->pdata[i];

        if (!finding->sources || !is_named(patterns, finding))
            continue;
        if (finding->link.kind == DELCORE_LINK_INFINIBAND && kind == DELCORE_LINK_PCIE)
            finding = report_link_above(report, finding);
        if (finding && finding->link.kind == kind && g_hash_table_add(judged, finding))
            judge_against(finding, width, speed, *patterns != NULL);
    }
    return g_hash_table_size(judged) > 0;
}

static gboolean matches_any(const char *pattern, const Report *report)
{
    for (guint i = 0; i < report->findings->len; i++)
        if (choice_matches(pattern, report->findings->pdata[i]))
            return TRUE;
    return FALSE;
}

void choice_apply(Report *report, char *const *patterns, const Expectation *expectation)
{
    GPtrArray *kept = g_ptr_array_new_with_free_func((GDestroyNotify)finding_free);

    choice_mark(report, patterns);
    for (DelcoreLinkKind kind = 0; kind < G_N_ELEMENTS(expectation->widths); kind++) {
        guint width = expectation->widths[kind], speed = expectation->speeds[kind];

        if ((!width && !speed) || apply_expectation(report, patterns, kind, width, speed))
            continue;
        g_autofree char *expected = expectation_text(kind, width, speed);
        Finding *finding = finding_new(kind, 0, kind == DELCORE_LINK_PCIE ? "PCIe" : "InfiniBand");
        finding_conclude(finding, &missing, "%s is expected, but no link of this kind is chosen",
                         expected);
        g_ptr_array_add(kept, finding);
    }
    /* Lines that were not understood have no source, and may be about any link. */
    for (guint i = 0; i < report->findings->len; i++) {
        Finding *finding = report->findings->pdata[i];

        if (finding->is_chosen || !finding->sources)
            g_ptr_array_add(kept, g_steal_pointer(&report->findings->pdata[i]));
    }
    g_ptr_array_unref(report->findings);
    report->findings = kept;
    g_hash_table_remove_all(report->by_place);
    g_hash_table_remove_all(report->by_alias);
    for (char *const *pattern = patterns; *pattern; pattern++)
        if (!matches_any(*pattern, report))
            g_ptr_array_add(kept, choice_missing(*pattern));
}
