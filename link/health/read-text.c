/* One pass over a paste, in which every format's rules get a look at every word. */
#include "link/health/diagnose.h"
#include "link/health/paste.h"

/* Logs come last: they add to the links that the others have named. */
static const Format *const formats[] = {&lspci_format, &infiniband_format, &log_format};

typedef struct {
    const Rule *rule;
    gpointer reader;
} Candidate;

/* The rules that can match at a word, by its first letter. */
typedef struct {
    GArray *by_initial[128];
} RuleIndex;

static void index_rules(RuleIndex *index, const Rule *rules, gpointer reader)
{
    for (const Rule *rule = rules; rule->keyword; rule++) {
        const char initial[] = {*rule->keyword, '\0'};
        const Candidate candidate = {rule, reader};

        for (const char *c = *initial ? initial : "0123456789abcdefABCDEF"; *c; c++) {
            GArray **candidates = &index->by_initial[(guchar)*c];

            if (!*candidates)
                *candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
            g_array_append_val(*candidates, candidate);
        }
    }
}

static gboolean apply_rules(const RuleIndex *index, Cursor *cursor)
{
    guchar initial = *cursor->at;
    const GArray *candidates = initial < 128 ? index->by_initial[initial] : NULL;

    for (guint i = 0; candidates && i < candidates->len; i++) {
        const Candidate *candidate = &g_array_index(candidates, Candidate, i);
        const Rule *rule = candidate->rule;
        Cursor probe = *cursor;

        if (scan(&probe, rule->keyword) && rule->read(candidate->reader, &probe, rule->argument)) {
            *cursor = probe;
            return TRUE;
        }
    }
    return FALSE;
}

Report *diagnose_text(const char *text, gsize length)
{
    g_autofree char *clean = paste_clean(text, length);
    g_autoptr(Report) report = report_new();
    gpointer readers[G_N_ELEMENTS(formats)];
    RuleIndex index = {{NULL}};
    gboolean recognised = FALSE;

    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++) {
        readers[i] = formats[i]->start();
        index_rules(&index, formats[i]->rules, readers[i]);
    }
    for (Cursor cursor = {clean, clean}; *cursor.at;) {
        if (apply_rules(&index, &cursor))
            continue;
        if (g_ascii_isalnum(*cursor.at++))
            while (g_ascii_isalnum(*cursor.at))
                cursor.at++;
    }
    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++)
        recognised |= formats[i]->finish(readers[i], report);
    for (gsize i = 0; i < G_N_ELEMENTS(index.by_initial); i++)
        if (index.by_initial[i])
            g_array_unref(index.by_initial[i]);
    return recognised ? g_steal_pointer(&report) : NULL;
}
