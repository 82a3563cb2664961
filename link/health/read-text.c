/* One pass over a paste, in which every format's rules get a look at every word. */
#include "link/health/diagnose.h"
#include "link/health/ibport.h"
#include "link/health/log.h"
#include "link/health/unread.h"

/* Of two rules that fit at one place, the earlier format's wins. */
static const Format *const formats[] = {
    &routine_format,  &lspci_format,          &attributes_format, &nvidia_smi_format,
    &mlxlink_format,  &verbs_format,          &infiniband_format, &audit_format,
    &port_log_format, &controller_log_format, &aer_log_format,    &device_log_format,
};

typedef struct {
    const Rule *rule;
    const Format *format;
    gpointer reader;
    char second; /* of its keyword, in lower case; 0 if any will do */
} Candidate;

/* The rules that can match at a word, by its first letter. */
typedef struct {
    GArray *by_initial[128];
} RuleIndex;

static void index_rules(RuleIndex *index, const Format *format, gpointer reader)
{
    for (const Rule *rule = format->rules; rule->keyword; rule++) {
        gboolean any_case = *rule->keyword == '~';
        const char *keyword = rule->keyword + any_case;
        char initials[] = {*keyword, '\0', '\0'};
        Candidate candidate = {rule, format, reader, '\0'};

        if (any_case && g_ascii_isalpha(*keyword))
            initials[1] = *keyword ^ ('a' ^ 'A');
        if (*keyword && g_ascii_isalnum(keyword[1]))
            candidate.second = g_ascii_tolower(keyword[1]);
        for (const char *c = *keyword ? initials : "0123456789abcdefABCDEF"; *c; c++) {
            GArray **candidates = &index->by_initial[(guchar)*c];

            if (!*candidates)
                *candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
            g_array_append_val(*candidates, candidate);
        }
    }
}

static gboolean apply_rules(const RuleIndex *index, Cursor *cursor, Understood *understood)
{
    guchar initial = *cursor->at;
    const GArray *candidates = initial < 128 ? index->by_initial[initial] : NULL;
    char second = g_ascii_tolower(cursor->at[1 + (cursor->at[1] == '\n')]);

    for (guint i = 0; candidates && i < candidates->len; i++) {
        const Candidate *candidate = &g_array_index(candidates, Candidate, i);
        const Rule *rule = candidate->rule;
        Cursor probe = *cursor;

        if ((candidate->second && candidate->second != second) || !scan(&probe, rule->keyword) ||
            !rule->read(candidate->reader, &probe, rule->argument))
            continue;
        if (candidate->format->takes_whole_lines)
            understood_mark(understood, line_begin(cursor), line_end(&probe));
        else
            understood_mark(understood, cursor->at, probe.at);
        *cursor = probe;
        return TRUE;
    }
    return FALSE;
}

gboolean paste_is_over_limit(const Paste *paste)
{
    return paste->functions->len + paste->ports->len + paste->log->subjects->len +
               g_hash_table_size(paste->identities) >
           DIAGNOSE_MAX_RECORDS;
}

static void read_formats(Paste *paste, const char *clean, Understood *understood)
{
    gpointer readers[G_N_ELEMENTS(formats)];
    RuleIndex index = {{NULL}};

    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++) {
        readers[i] = g_malloc0(formats[i]->reader_size);
        *(Paste **)readers[i] = paste;
        index_rules(&index, formats[i], readers[i]);
    }
    for (Cursor cursor = {clean, clean}; *cursor.at && !paste_is_over_limit(paste);) {
        if (apply_rules(&index, &cursor, understood))
            continue;
        if (g_ascii_isalnum(*cursor.at++))
            while (g_ascii_isalnum(*cursor.at))
                cursor.at++;
    }
    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (formats[i]->finish)
            formats[i]->finish(readers[i]);
        g_free(readers[i]);
    }
    for (gsize i = 0; i < G_N_ELEMENTS(index.by_initial); i++)
        if (index.by_initial[i])
            g_array_unref(index.by_initial[i]);
}

PciFunction *paste_identity(Paste *paste, const char *name)
{
    PciFunction *identity = g_hash_table_lookup(paste->identities, name);

    if (!identity) {
        identity = pci_function_new();
        g_strlcpy(identity->name, name, sizeof(identity->name));
        g_hash_table_insert(paste->identities, g_strdup(name), identity);
    }
    return identity;
}

static void share_identities(Paste *paste)
{
    for (guint pass = 0; pass < 2; pass++) {
        for (guint i = 0; i < paste->functions->len; i++) {
            PciFunction *function = paste->functions->pdata[i];
            PciFunction *identity = *function->name ? paste_identity(paste, function->name) : NULL;

            if (identity)
                pci_function_learn(pass ? function : identity, pass ? identity : function);
        }
    }
}

/* Logs come last: they add to the links that the others have named. */
static void judge(Paste *paste, Report *report)
{
    share_identities(paste);
    pci_diagnose(paste->functions, FALSE, report);
    for (guint i = 0; i < paste->ports->len; i++) {
        const IbLink *port = paste->ports->pdata[i];

        /* A "Port 1:" with nothing after it may be anything's. */
        if (!port->is_doubtful &&
            (port->source != SOURCE_PORT_STATUS || port->local.node || port->state || port->wire))
            report_add(report, ibport_judge(port));
    }
    log_judge(paste, report);
}

Report *diagnose_text(const char *text, gsize length)
{
    g_autofree char *clean = paste_clean(text, length);
    g_autoptr(Report) report = report_new();
    g_autoptr(Understood) understood = understood_new(clean);
    g_autoptr(GPtrArray) functions =
        g_ptr_array_new_with_free_func((GDestroyNotify)pci_function_free);
    g_autoptr(GPtrArray) ports = g_ptr_array_new_with_free_func((GDestroyNotify)ibport_free);
    g_autoptr(GHashTable) identities =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)pci_function_free);
    g_autoptr(Log) log = log_new();
    Paste paste = {functions, ports, identities, log};

    read_formats(&paste, clean, understood);
    report->is_over_limit = paste_is_over_limit(&paste);
    if (report->is_over_limit)
        return g_steal_pointer(&report);
    judge(&paste, report);
    unread_report(understood, report);
    diagnose_together(report, TRUE);
    return report->findings->len || functions->len ? g_steal_pointer(&report) : NULL;
}
