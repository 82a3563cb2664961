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

void lines_remove(char **lines, const char *line)
{
    char **kept = lines;

    for (; *lines; lines++) {
        if (g_str_equal(*lines, line))
            g_free(*lines);
        else
            *kept++ = *lines;
    }
    *kept = NULL;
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
    finding->names = g_new0(char *, 1);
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
    g_strfreev(finding->names);
    g_free(finding->place);
    g_free(finding->slot);
    g_free(finding->upstream);
    g_free(finding->card);
    g_free(finding->own_step);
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

void finding_make_way(Finding *finding)
{
    DelcoreLink *link = &finding->link;

    if (finding->one_sided && link->reason && link->verdict != DELCORE_LINK_DOWN) {
        if (link->width || link->verdict != DELCORE_LINK_HEALTHY)
            keep_as_remark(link, link->verdict, link->summary);
        finding_retract(finding);
    }
    finding->one_sided = FALSE;
}

void finding_advise(Finding *finding, const Diagnosis *diagnosis)
{
    DelcoreLink *link = &finding->link;

    g_strfreev(link->causes);
    link->causes = g_new0(char *, 1);
    link->next_step = diagnosis->next_step;
    for (gsize i = 0; i < G_N_ELEMENTS(diagnosis->causes) && diagnosis->causes[i]; i++)
        lines_add(&link->causes, "%s", diagnosis->causes[i]);
}

void finding_put_cause_first(Finding *finding, const char *format, ...)
{
    g_auto(GStrv) others = finding->link.causes;
    va_list args;

    finding->link.causes = g_new0(char *, 2);
    va_start(args, format);
    finding->link.causes[0] = g_strdup_vprintf(format, args);
    va_end(args);
    for (char **cause = others; *cause; cause++)
        lines_add(&finding->link.causes, "%s", *cause);
}

void finding_set_next_step(Finding *finding, const char *format, ...)
{
    g_autofree char *earlier = finding->own_step;
    va_list args;

    va_start(args, format);
    finding->link.next_step = finding->own_step = g_strdup_vprintf(format, args);
    va_end(args);
}

gboolean finding_conclude(Finding *finding, const Diagnosis *diagnosis, const char *format, ...)
{
    DelcoreLink *link = &finding->link;
    va_list args;

    va_start(args, format);
    g_autofree char *summary = g_strdup_vprintf(format, args);
    va_end(args);
    finding->faults += diagnosis->verdict != DELCORE_LINK_HEALTHY;
    if (link->reason && !verdict_is_worse(diagnosis->verdict, link->verdict)) {
        keep_as_remark(link, diagnosis->verdict, summary);
        return FALSE;
    }
    if (link->reason)
        keep_as_remark(link, link->verdict, link->summary);
    finding_retract(finding);
    link->verdict = diagnosis->verdict;
    link->reason = diagnosis->reason;
    link->summary = g_steal_pointer(&summary);
    finding_advise(finding, diagnosis);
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

static void take_if_missing(char **text, char **other)
{
    if (!*text)
        *text = g_steal_pointer(other);
}

static void merge_facts(Finding *kept, Finding *other)
{
    kept->sources |= other->sources;
    kept->faults += other->faults;
    /* A name from lspci says more than the IDs or the driver from a log. */
    if (!kept->link.description ||
        (other->link.description && other->sources & SOURCE_REGISTERS && !other->unnamed_ids)) {
        g_free(kept->link.description);
        kept->link.description = g_steal_pointer(&other->link.description);
        kept->unnamed_ids = other->unnamed_ids;
    }
    take_if_missing(&kept->slot, &other->slot);
    take_if_missing(&kept->upstream, &other->upstream);
    kept->is_rdma_adapter |= other->is_rdma_adapter;
    kept->is_ethernet |= other->is_ethernet;
    if (!kept->gigabits && !kept->own_capacity && kept->phase == PHASE_UP) {
        kept->gigabits = other->gigabits;
        kept->own_capacity = kept->link.kind == DELCORE_LINK_INFINIBAND ? other->own_capacity : 0;
    }
    for (char **name = other->names; *name; name++)
        lines_add(&kept->names, "%s", *name);
    kept->aspm = MAX(kept->aspm, other->aspm);
    kept->has_receiver_errors |= other->has_receiver_errors;
    for (guint i = 0; i < other->aliases->len && kept->aliases->len < MAX_LINES; i++)
        if (!g_ptr_array_find_with_equal_func(kept->aliases, other->aliases->pdata[i], g_str_equal,
                                              NULL))
            g_ptr_array_add(kept->aliases, g_steal_pointer(&other->aliases->pdata[i]));
}

/* Leaves the weightier finding in @kept, with the other's facts added. */
static void merge(Finding *kept, Finding *other)
{
    if (outweighs(other, kept)) {
        Finding weaker = *kept;

        *kept = *other;
        *other = weaker;
    }
    merge_facts(kept, other);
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
