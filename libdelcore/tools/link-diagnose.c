/* `delcore link status` and `delcore link explain`. */
#include "libdelcore/tools/command.h"
#include "libdelcore/tools/link.h"
#include "link/health/choice.h"
#include "link/health/diagnose.h"
#include "link/print/findings.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#define INPUT_LIMIT_MIB 64
#define INPUT_LIMIT ((gsize)INPUT_LIMIT_MIB << 20)
#define EXIT_CODES "Exit status: 0 healthy, 1 degraded, 2 down, 3 unknown or an error."
#define FORMATS_TAKEN                                                                              \
    "lspci -vv, lspci -x dumps, ibstat, ibstatus, iblinkinfo, ibportstate, perfquery, "            \
    "ibv_devinfo, rdma link, ibqueryerrors, ibdiagnet, mlxlink, nvidia-smi -q, sysfs attributes, " \
    "and kernel or U-Boot log lines, in UTF-8"

/* The options that both commands have. */
typedef struct {
    gboolean json, verbose;
    char **patterns;
    Expectation expectation;
} Options;

static void options_clear(Options *options)
{
    g_strfreev(options->patterns);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)

static gboolean parse_options(GOptionContext *context, int *argc, char ***argv, Options *options)
{
    g_autofree char *format = NULL, *links = NULL, *expect = NULL;
    g_autoptr(GError) error = NULL;
    const GOptionEntry entries[] = {
        {"links", 0, 0, G_OPTION_ARG_STRING, &links,
         "Judge only these, such as 01:00.0,mlx5_*, and the links above them", "LIST"},
        {"expect", 0, 0, G_OPTION_ARG_STRING, &expect,
         "The rate that they should have, such as x8,16GT/s or 4X,NDR", "RATE"},
        {"format", 0, 0, G_OPTION_ARG_STRING, &format, "text (the default) or json", "FORMAT"},
        {"verbose", 'v', 0, G_OPTION_ARG_NONE, &options->verbose,
         "Show the evidence for healthy links too", NULL},
        {NULL},
    };

    g_option_context_add_main_entries(context, entries, NULL);
    g_option_context_set_description(context, EXIT_CODES);
    if (!g_option_context_parse(context, argc, argv, &error))
        return command_fail(FALSE, "%s", error->message);
    options->json = !g_strcmp0(format, "json");
    if (format && !options->json && !g_str_equal(format, "text"))
        return command_fail(FALSE, "no format \"%s\": use text or json", format);
    options->patterns = choice_split(links);

    g_autofree char *wrong =
        expect ? choice_parse_expectation(expect, &options->expectation) : NULL;
    if (wrong)
        return command_fail(FALSE,
                            "--expect cannot take \"%s\": give at most one width and one speed of "
                            "each kind, such as x8,16GT/s (PCIe) or 4X,NDR (InfiniBand)",
                            wrong);
    return TRUE;
}

static int print_report(Report *report, const Options *options)
{
    choice_apply(report, options->patterns, &options->expectation);
    diagnose_name_devices(report);
    if (options->json)
        link_print_json(report);
    else
        link_print_text(report, options->verbose);
    return link_finish_output(verdict_of_links(report->findings));
}

/* A program that asked for JSON gets a verdict, whatever went wrong. */
G_GNUC_PRINTF(2, 3)
static int give_up(const Options *options, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);
    if (options->json) {
        g_autoptr(Report) report = report_new();
        g_autofree char *note = printable_text(message);

        lines_add(&report->notes, "%s", note);
        link_print_json(report);
    }
    return command_fail(LINK_STATUS_ERROR, "%s", message);
}

int link_status_main(int argc, char **argv)
{
    g_autoptr(GOptionContext) context = g_option_context_new("- judge this machine's links");
    g_autofree char *root = NULL;
    g_auto(Options) options = {0};
    const GOptionEntry entries[] = {
        {"root", 0, 0, G_OPTION_ARG_FILENAME, &root, "Read DIR/sys instead of /sys", "DIR"},
        {NULL},
    };

    g_option_context_add_main_entries(context, entries, NULL);
    if (!parse_options(context, &argc, &argv, &options))
        return LINK_STATUS_ERROR;
    if (argc > 1)
        return command_fail(LINK_STATUS_ERROR, "unexpected argument \"%s\"", argv[1]);

    g_autofree char *sysfs = diagnose_find_sysfs(root ? root : "/");
    if (!sysfs)
        return give_up(&options, "%s has no sys folder, and is no sysfs itself", root ? root : "/");
    g_autoptr(Report) report = diagnose_sysfs(sysfs);
    return print_report(report, &options);
}

/* Returns 0 or an errno. A pipe is read no further than the limit, a file not at all. */
static int read_input(FILE *file, GString *text)
{
    struct stat status;
    char block[65536];

    if (!fstat(fileno(file), &status) && (guint64)status.st_size > INPUT_LIMIT)
        return EFBIG;
    for (gsize length; (length = fread(block, 1, sizeof(block), file));) {
        if (text->len + length > INPUT_LIMIT)
            return EFBIG;
        g_string_append_len(text, block, length);
    }
    return ferror(file) ? errno : 0;
}

static int read_path(const char *path, GString *text)
{
    FILE *file = fopen(path, "rb");

    if (!file)
        return errno == EOVERFLOW ? EFBIG : errno;
    int failure = read_input(file, text);
    fclose(file);
    return failure;
}

int link_explain_main(int argc, char **argv)
{
    g_autoptr(GOptionContext) context = g_option_context_new("FILE|- - judge the links in a paste");
    g_autoptr(GString) text = g_string_new(NULL);
    g_auto(Options) options = {0};

    g_option_context_set_summary(context, "Takes " FORMATS_TAKEN ".");
    if (!parse_options(context, &argc, &argv, &options))
        return LINK_STATUS_ERROR;
    if (argc != 2 && (argc != 3 || !g_str_equal(argv[1], "--")))
        return command_fail(LINK_STATUS_ERROR, "name one file, or - for standard input");

    gboolean is_stdin = g_str_equal(argv[argc - 1], "-");
    const char *name = is_stdin ? "standard input" : argv[argc - 1];
    int failure = is_stdin ? read_input(stdin, text) : read_path(name, text);
    if (failure == EFBIG)
        return give_up(&options, "%s is over the limit of %d MiB", name, INPUT_LIMIT_MIB);
    if (failure)
        return give_up(&options, "cannot read %s: %s", name, g_strerror(failure));

    g_autoptr(Report) report = diagnose_text(text->str, text->len);
    if (!report)
        return give_up(&options,
                       "nothing about a link is recognised in %s. The "
                       "formats taken are " FORMATS_TAKEN,
                       name);
    if (report->is_over_limit)
        return give_up(&options,
                       "%s is over the limit of %d devices and ports; split it, or grep it", name,
                       DIAGNOSE_MAX_RECORDS);
    return print_report(report, &options);
}
