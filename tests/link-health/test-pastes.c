/* The cases in pastes/, as they are and as mail, chat and terminals would deliver them. */
#include "link/health/diagnose.h"
#include "tests/link-health/cases.h"
#include "tests/link-health/fuzz.h"

#include <string.h>

typedef struct {
    char *expected, *text;
    char **wording;
} Case;

static char *replace(const char *text, const char *from, const char *to)
{
    g_auto(GStrv) parts = g_strsplit(text, from, -1);

    return g_strjoinv(to, parts);
}

/* A case's lines that start with "? " are no input: they must be in the report. */
static void check_wording(const Report *report, char **wanted)
{
    g_autoptr(GString) text = g_string_new(NULL);

    for (guint i = 0; i < report->findings->len; i++) {
        const DelcoreLink *link = report->findings->pdata[i];
        g_autofree char *evidence = g_strjoinv("\n", link->evidence);
        g_autofree char *notes = g_strjoinv("\n", link->notes);

        g_string_append_printf(
            text, "%s\ndevice: %s\n%s\n%s\nfirst: %s\nnext: %s\ncapacity: %" G_GUINT64_FORMAT "\n",
            link->summary, link->description ? link->description : "", evidence, notes,
            link->causes[0] ? link->causes[0] : "", link->next_step ? link->next_step : "",
            link->capacity);
    }
    for (; *wanted; wanted++) {
        if (!strstr(text->str, g_strchomp(*wanted))) {
            g_printerr("\"%s\" is not in:\n%s", *wanted, text->str);
            g_test_fail();
        }
    }
}

static void check(const Case *c, const char *form, const char *text)
{
    g_autoptr(Report) report = diagnose_text(text, strlen(text));
    g_autofree char *found = report ? summarise(report->findings) : g_strdup("unrecognised");

    if (!g_str_equal(found, c->expected)) {
        g_printerr("%s:\n  found    %s\n  expected %s\n", form, found, c->expected);
        g_test_fail();
    }
}

/* Breaks at the last space before @column, and starts the rest with @prefix. */
static char *wrap(const char *text, guint column, const char *prefix)
{
    GString *wrapped = g_string_new(prefix);
    gsize line = 0, space = 0;

    for (const char *c = text; *c; c++) {
        g_string_append_c(wrapped, *c);
        if (*c == '\n') {
            line = wrapped->len;
            g_string_append(wrapped, prefix);
        } else if (*c == ' ') {
            space = wrapped->len;
        } else if (wrapped->len - line > column && space > line + strlen(prefix)) {
            wrapped->str[space - 1] = '\n';
            g_string_insert(wrapped, (gssize)(line = space), prefix);
        }
    }
    return g_string_free(wrapped, FALSE);
}

static char *number_lines(const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    GString *numbered = g_string_new(NULL);

    for (guint i = 0; lines[i]; i++)
        g_string_append_printf(numbered, "%u:%s\n", 2000 + i, lines[i]);
    return g_string_free(numbered, FALSE);
}

static void test_case(gconstpointer data)
{
    static const char *const replacements[][3] = {
        {"CRLF", "\n", "\r\n"},
        {"CR", "\n", "\r"},
        {"double spacing", "\n", "\n\n"},
        {"quoted", "\n", "\n> > "},
        {"quoted in HTML", "\n", "<br>&gt; "},
        {"backticks", "\n", "`\n`"},
        {"no-break spaces", " ", "\302\240"},
        {"no-break spaces in HTML", " ", "&nbsp;"},
        {"tabs as spaces", "\t", "        "},
        {"tabs lost", "\t", ""},
        {"curly quotes", "'", "\342\200\231"},
        {"minus signs", "- ", "\342\210\222 "},
        {"zero-width spaces", "Speed", "Speed\342\200\213"},
        {"grep's colours", "Width", "\033[01;31m\033[KWidth\033[m\033[K"},
        {"bold", "LnkSta:", "**LnkSta:**"},
        {"a stray byte", "Acme", "Acme\256"},
    };
    const Case *c = data;
    g_autofree char *marked = g_strconcat("\357\273\277", c->text + 1, NULL);
    g_autofree char *in_mail = g_strconcat("Hello,\nthis is what I get:\n```", c->text,
                                           "\n```\nAny idea?\n-- \nSent from my phone", NULL);
    g_autofree char *unended = g_strchomp(g_strdup(c->text));
    g_autoptr(Report) report = diagnose_text(c->text, strlen(c->text));

    if (report)
        check_wording(report, c->wording + 1);
    check(c, "as it is", c->text);
    check(c, "byte-order mark", marked);
    check(c, "in a mail", in_mail);
    check(c, "no final newline", unended);
    for (gsize i = 0; i < G_N_ELEMENTS(replacements); i++) {
        g_autofree char *text = replace(c->text, replacements[i][1], replacements[i][2]);

        check(c, replacements[i][0], text);
    }
    for (guint column = 60; column <= 100; column += 4) {
        g_autofree char *text = wrap(c->text, column, column % 8 ? "" : "> ");
        g_autofree char *form = g_strdup_printf("wrapped at %u", column);

        check(c, form, text);
    }
    if (strstr(c->text, "LnkSta") && !strstr(c->text, "@@")) {
        g_autofree char *numbered = number_lines(c->text);

        check(c, "grep -n", numbered);
    }
    for (gsize length = strlen(c->text); length > 7; length -= 7)
        fuzz_text((const guint8 *)c->text, length);
}

static void case_free(gpointer data)
{
    Case *c = data;

    g_free(c->expected);
    g_strfreev(c->wording);
    g_free(c);
}

static void add_cases(const char *name)
{
    g_autofree char *path = g_strdup_printf("%s/%s.txt", PASTES, name);
    g_autofree char *file = NULL;

    g_assert_true(g_file_get_contents(path, &file, NULL, NULL));
    g_auto(GStrv) sections = g_strsplit(file, "=== ", -1);
    for (char **section = sections + 1; *section; section++) {
        if (g_str_has_prefix(*section, "TITLE"))
            continue;
        char *bar = strstr(*section, " | "), *body = strchr(*section, '\n');
        Case *c = g_new(Case, 1);
        char **parts = g_strsplit(body, "\n? ", -1);

        *c = (Case){g_strndup(bar + 3, body - bar - 3), parts[0], parts};
        *bar = '\0';
        g_autofree char *test = g_strdup_printf("/%s/%s", name, g_strdelimit(*section, " ", '-'));
        g_test_add_data_func_full(test, c, test_case, case_free);
    }
}

static Report *diagnose(const char *text)
{
    Report *report = diagnose_text(text, strlen(text));

    g_assert_nonnull(report);
    g_assert_cmpuint(report->findings->len, ==, 1);
    return report;
}

static void test_sticky_bits_are_notes(void)
{
    g_autoptr(Report) report = diagnose("LnkCap: Port #0, Speed 8GT/s, Width x4\n"
                                        "LnkSta: Speed 8GT/s, Width x4\n"
                                        "UESta: DLP- CmpltTO+ UnsupReq-\n"
                                        "UEMsk: DLP+ CmpltTO- UnsupReq+\n"
                                        "CESta: RxErr- BadTLP+ NonFatalErr+\n"
                                        "CEMsk: RxErr+ BadTLP- NonFatalErr-\n"
                                        "LaneErrStat: LaneErr at lane: 0 3\n"
                                        "10: 00\n");
    const DelcoreLink *link = report->findings->pdata[0];

    g_assert_cmpint(link->verdict, ==, DELCORE_LINK_HEALTHY);
    g_assert_true(mentions(link->notes, ": BadTLP AdvNonFatalErr CmpltTO LaneErr (mask 0x9)"));
    /* 8 GT/s x 4 lanes x 128/130 / 8 bits */
    g_assert_cmpuint(link->capacity, ==, 3938461538);
}

static void test_saturation_depends_on_width(void)
{
    g_autoptr(Report) narrow = diagnose("# Port counters: Lid 1 port 1\nLinkDownedCounter:..255");
    g_autoptr(Report) wide =
        diagnose("# Port extended counters: Lid 1 port 1\nLinkDownedCounter:..255");
    const DelcoreLink *links[] = {narrow->findings->pdata[0], wide->findings->pdata[0]};

    g_assert_true(((DelcoreLinkCounter *)links[0]->counters->pdata[0])->saturated);
    g_assert_false(((DelcoreLinkCounter *)links[1]->counters->pdata[0])->saturated);
}

static void test_terminal_breaks_words(void)
{
    const Case c = {"PCIe device degraded below-capability 4 8 GT/s", NULL, NULL};

    check(&c, "folded",
          "LnkCap: Port #0, Speed 16G\nT/s, Wid\nth x4\nLnk\nSta: Speed 8GT/s (down\ngraded), "
          "Width x\n4\n");
}

/* As Linux 6.12's drivers word them. Another controller's success must not hide any. */
static void test_controller_messages(void)
{
    static const char *const cases[][2] = {
        {" down no-link",
         "link never came up|PHY link never came up|(rc) link down|link up timeout|"
         "PHY or data link is INACTIVE!|link: DOWN|PCIe Link is DOWN|Link is DOWN|LINK DOWN!|link "
         "not up|"
         "Failed to bring link up!|error: wait linkup timeout|error: link did not start|"
         "LTSSM failed to get into L0 state|Link is down in DLL|PCIe link training timeout|"
         "link bring-up failed|port link down|Failed to start link|/soc/pci@0,0 link didn't come "
         "up|"
         "probe with driver acme-pcie failed with error -110|retraining failed"},
        {" port 1 down no-link",
         "Port1 link down|link 1 down, ignoring|pcie1 no card, disable it (RST & CLK)"},
        {" down no-phy",
         "Failed to initialize PHY (-110)|PLL failed to lock: -110|failed to power on PHY#0: -5|"
         "phy not ready|init phy0 err -110|PHY PLLs could not lock, -110|PCIe PLL lock timeout|"
         "waiting for PHY ready timeout!|MPLLA is not locked|Failed to init UPHY: -22|missing PHY|"
         "could not enable PHYs|failed to initialize port0 phy|Access to PCIe phy timed out"},
        {" degraded slow", "Speed change failed|Speed change timeout|link retrain timeout|failed "
                           "to retrain link of port 0"},
        {" degraded narrow", "PCIe link is bad, width reduced"},
        {" healthy ok",
         "link: UP|(rc) x4 gen-2 link up|PCIe Link is UP|Link up, Gen2|port link up"},
    };

    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(GStrv) messages = g_strsplit(cases[i][1], "|", -1);
        g_autofree char *expected =
            g_strconcat("1000.pcie healthy ok - -; 2000.pcie", cases[i][0], " - -", NULL);

        for (char **message = messages; *message; message++) {
            g_autofree char *text = g_strconcat(
                "[ 1.0] acme-pcie 1000.pcie: link up\n[ 2.0] acme-pcie 2000.pcie: ", *message,
                NULL);

            check(&(Case){expected, NULL, NULL}, *message, text);
        }
    }
}

static void test_random_input(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    guint8 data[1 + 4 * 256];

    for (guint round = 0; round < 2000; round++) {
        for (gsize i = 0; i < sizeof(data); i++)
            data[i] = g_rand_boolean(random) ? g_rand_int(random) : 0x10u << i % 4;
        fuzz_config(data, sizeof(data));
        if (round % 10 == 0)
            fuzz_text(data, sizeof(data));
    }
    g_assert_null(diagnose_text(NULL, 0));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_cases("lspci");
    add_cases("infiniband");
    add_cases("logs");
    add_cases("errors");
    add_cases("unread");
    add_cases("attributes");
    add_cases("tools");
    add_cases("paths");
    g_test_add_func("/details/controller-messages", test_controller_messages);
    g_test_add_func("/details/sticky-bits-are-notes", test_sticky_bits_are_notes);
    g_test_add_func("/details/saturation-depends-on-width", test_saturation_depends_on_width);
    g_test_add_func("/details/terminal-breaks-words", test_terminal_breaks_words);
    g_test_add_func("/details/random-input", test_random_input);
    return g_test_run();
}
