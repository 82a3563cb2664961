#include "link/health/unread.h"

#include <string.h>

#define MAX_QUOTES 30
/* A message is wrapped onto at most this many lines, of which all but the last are long. */
#define MAX_WRAPPED_LINES 3
#define MIN_WRAPPED_LENGTH 40

static const Diagnosis not_understood = {
    "not-understood",
    DELCORE_LINK_UNKNOWN,
    "read the quoted lines, and add the output of `sudo lspci -vv` or `ibstat` from after them",
    {NULL},
};

struct Understood {
    const char *text;
    guint8 *bits; /* one for each byte */
};

/* What a word or phrase says. */
typedef enum {
    SAYS_PCIE = 1 << 0,
    SAYS_INFINIBAND = 1 << 1,
    SAYS_PCIE_IN_NAME =
        1 << 2,        /* as part of a controller's name, but also a driver's or a file's */
    SAYS_PCI = 1 << 3, /* these three are too common to count alone */
    SAYS_ADAPTER = 1 << 4,
    SAYS_LINK = 1 << 5,
    SAYS_ADDRESS = 1 << 6,
    SAYS_FAILURE = 1 << 7,
    SAYS_LOSS = 1 << 8, /* a failure that points to the link of any PCI device */
    SAYS_ALL_ONES = 1 << 9,
    SAYS_RANGE = 1 << 10, /* where all ones are an address or a mask */
    SAYS_UNDERSTOOD = 1 << 11,

    COMPLAINTS = SAYS_FAILURE | SAYS_LOSS | SAYS_ALL_ONES,
    PCIE_FAILURE = SAYS_PCIE | SAYS_FAILURE,
    INFINIBAND_FAILURE = SAYS_INFINIBAND | SAYS_FAILURE,
} Meaning;

/* Patterns for scan(), in lower case and any-case; "*" ends a stem. */
static const struct {
    Meaning meaning;
    const char *patterns;
} vocabulary[] = {
    {SAYS_PCIE, "pcieport|pciehp|pci express|pci-express|pci-e|aer|dpc|ltssm|perst"},
    {SAYS_INFINIBAND, "infiniband|ibwarn|ibpanic|ib%#:|opensm|hca|rdma|roce|hfi1*|ib_qib|ib_mthca|"
                      "net/ib|subnet manager"},
    {SAYS_PCI, "pci|bar%#"},
    {SAYS_ADAPTER, "mlx4_core|mlx4_ib|mlx5_core|mlx5_ib|mlx5_%#|mlx4_%#"},
    {SAYS_LINK, "link|links|lane|lanes|training|cable|port"},
    {SAYS_FAILURE,
     "fail*|err|error|errors|timeout|timeouts|timed|time out|missing phy|unsupported "
     "phy|down|lost|loss|dead|fault|faults|faulty|unable|"
     "cannot|can't|can not|could not|couldn't|did not|didn't|never|stuck|bad|broken|degraded|"
     "downgrad*|unstable|corrupt*|abort*|unreachable|fatal|uncorrect*|frozen|hang|hangs|hung|"
     "offline|inactive|not up|not ready|not locked|not active|no link|reduced|retrain*|giving up|"
     "malformed|poisoned|exceed*|flap*|disconnected|unplugged|dropped|insufficient|rather than|"
     "different than|unexpected|not established"},
    {SAYS_FAILURE | SAYS_LOSS,
     "inaccessible|not accessible|not respond*|no response|off the bus|from bus|from the bus|"
     "surprise down|surprise remov*|surprise link|link lost|device lost|adapter removed|"
     "master abort|completion timeout|completer abort|unsupported request|hc died|"
     "became unavailable|currently in d3"},
    {PCIE_FAILURE, "pci error*|pci bus error|pci serr|pci perr|pci system error|pci channel|"
                   "pci slot is unavailable|pci reads still|pci can't be accessed|eeh: frozen|"
                   "frozen state|could not configure common clock|mlx4_pci_err*|mlx5_pci_err*"},
    {INFINIBAND_FAILURE,
     "health compromised|health issue|health recovery failed|ib_timeout|ibv_event_port_err|"
     "ib_event_port_err|high temperature on sensors|transport retry counter"},
    {SAYS_ALL_ONES, "0xffffffff|ffffffff|0xffffffffffffffff"},
    {SAYS_RANGE, "mask|mem|io|dma|window|quirk*|features"},
};

typedef struct {
    char *pattern;
    gboolean is_stem;
    Meaning meaning;
} Term;

/* By first letter; built once. */
static GArray *terms[128];

static gpointer index_vocabulary(gpointer unused G_GNUC_UNUSED)
{
    for (gsize i = 0; i < G_N_ELEMENTS(vocabulary); i++) {
        g_auto(GStrv) patterns = g_strsplit(vocabulary[i].patterns, "|", -1);

        for (char **pattern = patterns; *pattern; pattern++) {
            GArray **same_initial = &terms[(guchar) * *pattern];
            gboolean is_stem = g_str_has_suffix(*pattern, "*");
            const Term term = {g_strdup_printf("~%.*s", (int)strlen(*pattern) - is_stem, *pattern),
                               is_stem, vocabulary[i].meaning};

            if (!*same_initial)
                *same_initial = g_array_new(FALSE, FALSE, sizeof(Term));
            g_array_append_val(*same_initial, term);
        }
    }
    return NULL;
}

Understood *understood_new(const char *text)
{
    Understood *understood = g_new(Understood, 1);

    *understood = (Understood){text, g_malloc0(strlen(text) / 8 + 1)};
    return understood;
}

void understood_free(Understood *understood)
{
    g_free(understood->bits);
    g_free(understood);
}

void understood_mark(Understood *understood, const char *from, const char *to)
{
    for (gsize i = from - understood->text; understood->text + i < to; i++)
        understood->bits[i / 8] |= 1u << i % 8;
}

static gboolean is_understood(const Understood *understood, const char *at)
{
    return understood &&
           understood->bits[(at - understood->text) / 8] >> (at - understood->text) % 8 & 1;
}

static gboolean is_in_word(char c)
{
    return g_ascii_isalnum(c) || c == '_';
}

/* "no errors", "powered down", "errors: 0", and lspci's "Timeout-". */
static gboolean is_harmless(const char *line, const char *word, Cursor after)
{
    static const struct {
        const char *before, *word;
    } phrases[] = {
        {"no ", ""},           {"without ", ""},   {" 0 ", "errors"},
        {" 0 ", "failures"},   {"power ", "down"}, {"powered ", "down"},
        {"powering ", "down"}, {"shut ", "down"},  {"shutting ", "down"},
    };

    for (gsize i = 0; i < G_N_ELEMENTS(phrases); i++) {
        gssize length = (gssize)strlen(phrases[i].before);

        if (word - line >= length &&
            !g_ascii_strncasecmp(word - length, phrases[i].before, length) &&
            !g_ascii_strncasecmp(word, phrases[i].word, strlen(phrases[i].word)))
            return TRUE;
    }
    if (scan(&after, " : 0") || scan(&after, " = 0"))
        return *after.at == '\n' || *after.at == ',';
    return (*after.at == '+' || *after.at == '-') && !g_ascii_isalnum(after.at[1]);
}

static Meaning look_up(const char *line, const char *word)
{
    static GOnce once = G_ONCE_INIT;
    Meaning meaning = 0;

    g_once(&once, index_vocabulary, NULL);
    const GArray *candidates = terms[(guchar)g_ascii_tolower(*word)];
    for (guint i = 0; candidates && i < candidates->len; i++) {
        const Term *term = &g_array_index(candidates, Term, i);
        Cursor cursor = {line, word};

        if (term->pattern[2] != g_ascii_tolower(word[1]) || !scan(&cursor, term->pattern))
            continue;
        while (term->is_stem && is_in_word(*cursor.at))
            cursor.at++;
        if (!is_in_word(*cursor.at) &&
            !(term->meaning & COMPLAINTS && is_harmless(line, word, cursor)))
            meaning |= term->meaning;
    }
    return meaning;
}

static Meaning meaning_of_pcie(const char *line, const char *word, const char *end)
{
    const char *at = word;

    while (end - at >= 4 && g_ascii_strncasecmp(at, "pcie", 4))
        at++;
    if (end - at < 4)
        return 0;
    gboolean is_joined = (word > line && strchr("-./", word[-1])) ||
                         (*end && strchr("-./", *end) && g_ascii_isalpha(end[1]));
    return is_joined || at > word || at + 4 + strspn(at + 4, G_CSET_DIGITS) < end
               ? SAYS_PCIE_IN_NAME
               : SAYS_PCIE;
}

/* The complaints that a rule has read are left out. */
static Meaning read_line(const char *line, const char *end, const Understood *understood)
{
    Meaning meaning = 0;

    for (const char *word = line, *after; word < end; word = after) {
        PciAddress address;

        for (after = word; is_in_word(*after);)
            after++;
        if (after == word) {
            after++;
            continue;
        }
        Meaning found = look_up(line, word) | meaning_of_pcie(line, word, after);
        const char *rest = word;
        if (g_ascii_isxdigit(*word) && pci_address_parse(&rest, &address))
            found |= SAYS_ADDRESS;
        /* ibdiagnet's marks of an error and a warning. */
        if (word == line + 1 && g_str_has_prefix(line, "-E- "))
            found |= INFINIBAND_FAILURE;
        if (word == line + 1 && g_str_has_prefix(line, "-W- "))
            found |= SAYS_ADAPTER | SAYS_FAILURE;
        meaning |=
            is_understood(understood, word) ? (found & ~COMPLAINTS) | SAYS_UNDERSTOOD : found;
    }
    return meaning;
}

gboolean line_tells_of_failure(const Cursor *cursor)
{
    return (read_line(line_begin(cursor), line_end(cursor), NULL) & SAYS_FAILURE) != 0;
}

static gboolean says_all(Meaning meaning, Meaning all)
{
    return (meaning & all) == all;
}

static gboolean is_link_failure(Meaning meaning, DelcoreLinkKind *kind)
{
    *kind = DELCORE_LINK_PCIE;
    if (meaning & SAYS_ALL_ONES && meaning & (SAYS_ADDRESS | SAYS_PCI | SAYS_PCIE) &&
        !(meaning & SAYS_RANGE))
        return TRUE;
    if (!(meaning & SAYS_FAILURE))
        return FALSE;
    if (meaning & SAYS_PCIE || (meaning & SAYS_PCIE_IN_NAME && !(meaning & SAYS_ADDRESS)) ||
        says_all(meaning, SAYS_PCI | SAYS_LINK) ||
        (meaning & SAYS_LOSS && meaning & (SAYS_ADDRESS | SAYS_PCI)))
        return TRUE;
    *kind = DELCORE_LINK_INFINIBAND;
    return meaning & SAYS_INFINIBAND || says_all(meaning, SAYS_ADAPTER | SAYS_LINK);
}

/* lspci's name of a device, which may well be "PCIe Error Registers". */
static gboolean is_heading(const char *line)
{
    PciAddress address;

    return pci_address_parse(&line, &address) && *line == ' ' && g_ascii_isupper(line[1]);
}

/* Every message has a "NAME: ", so a line without one may be the rest of the one before. */
static gboolean continues(const char *line, const char *end, const char *next)
{
    const Cursor cursor = {next, next};

    return end - line >= MIN_WRAPPED_LENGTH && g_strstr_len(line, end - line, ": ") && *next &&
           !strchr("[-$#", *next) && !g_strstr_len(next, line_end(&cursor) - next, ": ");
}

typedef struct {
    Finding *findings[2];
    guint counts[2];
} Quotes;

static void quote(Quotes *quotes, DelcoreLinkKind kind, const char *from, const char *to)
{
    if (!quotes->findings[kind])
        quotes->findings[kind] =
            finding_new(kind, 0, kind == DELCORE_LINK_PCIE ? "PCIe" : "InfiniBand");
    quotes->counts[kind]++;
    if (quotes->counts[kind] > MAX_QUOTES)
        return;
    g_autofree char *text = g_strdelimit(g_strndup(from, to - from), "\n", ' ');
    lines_add(&quotes->findings[kind]->link.evidence, "not understood: %s", g_strstrip(text));
}

/* Returns the start of the next message. */
static const char *check_message(const Understood *understood, const char *start, Quotes *quotes)
{
    const char *line = start, *end, *next;
    Meaning whole = 0;
    gboolean is_failure = FALSE;
    DelcoreLinkKind kind;

    for (guint count = 1;; count++, line = next) {
        end = line_end(&(Cursor){understood->text, line});
        next = end + (*end == '\n' || *end == ' ');

        Meaning meaning = is_heading(line) ? SAYS_UNDERSTOOD : read_line(line, end, understood);
        whole |= meaning;
        is_failure = is_failure || is_link_failure(meaning, &kind);
        if (count == MAX_WRAPPED_LINES || *end != '\n' || !continues(start, end, next) ||
            end - line < MIN_WRAPPED_LENGTH)
            break;
    }
    if (is_failure || (!(whole & SAYS_UNDERSTOOD) && is_link_failure(whole, &kind)))
        quote(quotes, kind, start, end);
    return next;
}

void unread_report(const Understood *understood, Report *report)
{
    Quotes quotes = {{NULL}, {0}};

    for (const char *at = understood->text; *at;)
        at = check_message(understood, at, &quotes);
    for (gsize kind = 0; kind < G_N_ELEMENTS(quotes.findings); kind++) {
        if (!quotes.findings[kind])
            continue;
        finding_conclude(quotes.findings[kind], &not_understood,
                         "lines that speak of a failure and were not understood: %u",
                         quotes.counts[kind]);
        report_add(report, quotes.findings[kind]);
    }
}
