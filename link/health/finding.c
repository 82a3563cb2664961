#include "link/health/finding.h"

/* Keeps a link that a long log mentions without end readable, and merging linear. */
#define MAX_LINES 32

const char *verdict_name(DelcoreLinkVerdict verdict)
{
    static const char *const names[] = {"healthy", "degraded", "down", "unknown"};

    return names[verdict];
}

gboolean verdict_is_worse(DelcoreLinkVerdict verdict, DelcoreLinkVerdict than)
{
    static const guint8 severity[] = {[DELCORE_LINK_HEALTHY] = 0,
                                      [DELCORE_LINK_UNKNOWN] = 1,
                                      [DELCORE_LINK_DEGRADED] = 2,
                                      [DELCORE_LINK_DOWN] = 3};

    return severity[verdict] > severity[than];
}

char *printable_text(const char *bytes)
{
    char *text = g_utf8_make_valid(bytes, -1);

    for (char *c = text; *c; c++)
        if (g_ascii_iscntrl(*c))
            *c = ' ';
    return text;
}

void lines_add(char ***lines, const char *format, ...)
{
    guint count = g_strv_length(*lines);
    va_list args;

    va_start(args, format);
    g_autofree char *line = g_strdup_vprintf(format, args);
    va_end(args);
    if (count >= MAX_LINES || g_strv_contains((const char *const *)*lines, line))
        return;
    *lines = g_renew(char *, *lines, count + 2);
    (*lines)[count] = g_steal_pointer(&line);
    (*lines)[count + 1] = NULL;
}

Finding *finding_new(DelcoreLinkKind kind, FindingSource source, const char *name)
{
    Finding *finding = g_new0(Finding, 1);

    finding->link.kind = kind;
    finding->link.verdict = DELCORE_LINK_UNKNOWN;
    finding->link.name = g_strdup(name);
    finding->link.evidence = g_new0(char *, 1);
    finding->link.causes = g_new0(char *, 1);
    finding->link.notes = g_new0(char *, 1);
    finding->link.counters = g_ptr_array_new_with_free_func(g_free);
    finding->aliases = g_ptr_array_new_with_free_func(g_free);
    finding->sources = source;
    return finding;
}

void finding_free(Finding *finding)
{
    if (!finding)
        return;
    g_free(finding->link.name);
    g_free(finding->link.partner);
    g_free(finding->link.description);
    g_free(finding->link.summary);
    g_free(finding->link.state);
    g_strfreev(finding->link.evidence);
    g_strfreev(finding->link.causes);
    g_strfreev(finding->link.notes);
    g_free(finding->link.reproduce);
    g_ptr_array_unref(finding->link.counters);
    g_ptr_array_unref(finding->aliases);
    g_free(finding->place);
    g_free(finding);
}

void finding_add_alias(Finding *finding, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_ptr_array_add(finding->aliases, g_strdup_vprintf(format, args));
    va_end(args);
}

void finding_add_counter(Finding *finding, const CounterType *type, guint64 value,
                         gboolean saturated)
{
    Counter *counter = g_new(Counter, 1);

    *counter = (Counter){{type->name, value, saturated, 0}, type};
    g_ptr_array_add(finding->link.counters, counter);
}

static void keep_as_remark(DelcoreLink *link, DelcoreLinkVerdict verdict, const char *summary)
{
    lines_add(verdict == DELCORE_LINK_HEALTHY ? &link->notes : &link->evidence, "%s", summary);
}

void finding_retract(Finding *finding)
{
    DelcoreLink *link = &finding->link;

    g_clear_pointer(&link->summary, g_free);
    g_clear_pointer(&link->reproduce, g_free);
    g_strfreev(link->causes);
    link->causes = g_new0(char *, 1);
    link->reason = NULL;
}

gboolean finding_conclude(Finding *finding, const Diagnosis *diagnosis, const char *format, ...)
{
    DelcoreLink *link = &finding->link;
    va_list args;

    va_start(args, format);
    g_autofree char *summary = g_strdup_vprintf(format, args);
    va_end(args);
    if (link->reason && !verdict_is_worse(diagnosis->verdict, link->verdict)) {
        keep_as_remark(link, diagnosis->verdict, summary);
        return FALSE;
    }
    if (link->reason)
        keep_as_remark(link, link->verdict, link->summary);
    finding_retract(finding);
    link->verdict = diagnosis->verdict;
    link->reason = diagnosis->reason;
    link->next_step = diagnosis->next_step;
    link->summary = g_steal_pointer(&summary);
    for (gsize i = 0; i < G_N_ELEMENTS(diagnosis->causes) && diagnosis->causes[i]; i++)
        lines_add(&link->causes, "%s", diagnosis->causes[i]);
    return TRUE;
}

void finding_set_reproduce(Finding *finding, const char *arguments, ...)
{
    va_list args;

    va_start(args, arguments);
    g_autofree char *text = g_strdup_vprintf(arguments, args);
    va_end(args);
    g_free(finding->link.reproduce);
    finding->link.reproduce = g_strconcat("delcore link train ", text, NULL);
}

Report *report_new(void)
{
    Report *report = g_new(Report, 1);

    report->findings = g_ptr_array_new_with_free_func((GDestroyNotify)finding_free);
    report->notes = g_new0(char *, 1);
    report->by_place = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    report->by_alias = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return report;
}

void report_free(Report *report)
{
    if (!report)
        return;
    g_ptr_array_unref(report->findings);
    g_strfreev(report->notes);
    g_hash_table_unref(report->by_place);
    g_hash_table_unref(report->by_alias);
    g_free(report);
}

static Finding *find_same_link(const Report *report, const Finding *finding)
{
    Finding *same = finding->place ? g_hash_table_lookup(report->by_place, finding->place) : NULL;

    for (guint i = 0; !same && i < finding->aliases->len; i++) {
        same = g_hash_table_lookup(report->by_alias, finding->aliases->pdata[i]);
        /* One tool showing one LID twice shows two subnets; a log names either end of a link. */
        if (same && (same->sources & finding->sources & ~SOURCE_LOG))
            same = NULL;
    }
    return same;
}

static gboolean outweighs(const Finding *finding, const Finding *other)
{
    DelcoreLinkVerdict verdict = finding->link.verdict, other_verdict = other->link.verdict;

    if (verdict == DELCORE_LINK_UNKNOWN || other_verdict == DELCORE_LINK_UNKNOWN)
        return verdict != DELCORE_LINK_UNKNOWN;
    if (finding->one_sided != other->one_sided)
        return other->one_sided;
    return verdict_is_worse(verdict, other_verdict);
}

/* Leaves the weightier finding in @kept, with the other's facts added. */
static void merge(Finding *kept, Finding *other)
{
    if (outweighs(other, kept)) {
        Finding weaker = *kept;

        *kept = *other;
        *other = weaker;
    }
    kept->sources |= other->sources;
    if (!g_str_equal(kept->link.summary, other->link.summary) &&
        kept->link.verdict != other->link.verdict)
        lines_add(&kept->link.notes, "elsewhere in the input, %s: %s", other->link.name,
                  other->link.summary);
    else if (!g_str_equal(kept->link.reason, other->link.reason))
        keep_as_remark(&kept->link, other->link.verdict, other->link.summary);
    for (char **line = other->link.evidence; *line; line++)
        lines_add(&kept->link.evidence, "%s", *line);
    for (char **line = other->link.notes; *line; line++)
        lines_add(&kept->link.notes, "%s", *line);
    if (!kept->link.counters->len) {
        GPtrArray *none = kept->link.counters;

        kept->link.counters = other->link.counters;
        other->link.counters = none;
    }
    finding_free(other);
}

void report_add(Report *report, Finding *finding)
{
    Finding *same = find_same_link(report, finding);
    Finding *kept = same ? same : finding;

    if (finding->link.verdict == DELCORE_LINK_DOWN && finding->phase != PHASE_TRAINING)
        finding->phase = PHASE_DOWN;
    if (finding->place)
        g_hash_table_insert(report->by_place, g_strdup(finding->place), kept);
    for (guint i = 0; i < finding->aliases->len; i++)
        g_hash_table_insert(report->by_alias, g_strdup(finding->aliases->pdata[i]), kept);
    if (same)
        merge(same, finding);
    else
        g_ptr_array_add(report->findings, finding);
}

DelcoreLinkVerdict verdict_of_links(const GPtrArray *links)
{
    DelcoreLinkVerdict worst = links->len ? DELCORE_LINK_HEALTHY : DELCORE_LINK_UNKNOWN;

    for (guint i = 0; i < links->len; i++) {
        const DelcoreLink *link = links->pdata[i];

        if (verdict_is_worse(link->verdict, worst))
            worst = link->verdict;
    }
    return worst;
}
