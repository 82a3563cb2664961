#include "tests/link-health/fuzz.h"

#include "link/health/choice.h"
#include "link/health/diagnose.h"
#include "link/health/pci.h"

#include <string.h>

static void check_text(const char *text)
{
    if (!text)
        return;
    g_assert_true(g_utf8_validate(text, -1, NULL));
    g_assert_null(strstr(text, "\033"));
    g_assert_null(strchr(text, '\n'));
}

static void check_report(const Report *report)
{
    static const char safe[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 =:,.-@";

    for (guint i = 0; report && i < report->findings->len; i++) {
        const DelcoreLink *link = report->findings->pdata[i];
        const char *texts[] = {link->name, link->partner, link->description, link->summary,
                               link->next_step};

        g_assert_true(link->name && link->reason && link->summary);
        g_assert_false(verdict_is_worse(link->verdict, verdict_of_links(report->findings)));
        if (link->verdict == DELCORE_LINK_DEGRADED || link->verdict == DELCORE_LINK_DOWN)
            g_assert_true(link->causes[0] && link->next_step);
        if (link->reproduce)
            g_assert_cmpuint(strspn(link->reproduce, safe), ==, strlen(link->reproduce));
        for (gsize n = 0; n < G_N_ELEMENTS(texts); n++)
            check_text(texts[n]);
        for (char **line = link->evidence; *line; line++)
            check_text(*line);
        for (char **line = link->causes; *line; line++)
            check_text(*line);
        for (char **line = link->notes; *line; line++)
            check_text(*line);
    }
}

void fuzz_text(const guint8 *data, gsize size)
{
    static const Expectation expectation = {{8, 4}, {4, 8}};
    g_autoptr(Report) report = diagnose_text((const char *)data, size);
    g_auto(GStrv) patterns = choice_split(size % 2 ? "01:00.0,hca_*" : NULL);

    check_report(report);
    if (report)
        choice_apply(report, patterns, &expectation);
    check_report(report);
}

typedef struct {
    const guint8 *data;
    gsize size;
} Space;

static gboolean read_space(gconstpointer source, guint offset, guint32 *value)
{
    const Space *space = source;

    g_assert_true(offset % 4 == 0 && offset < 4096);
    if (offset + 4 > space->size)
        return FALSE;
    memcpy(value, space->data + offset, 4);
    return TRUE;
}

void fuzz_config(const guint8 *data, gsize size)
{
    static const gsize sizes[] = {64, 128, 256, 384, 512, 1024, 2048, 4096};
    g_autoptr(GPtrArray) functions =
        g_ptr_array_new_with_free_func((GDestroyNotify)pci_function_free);
    g_autoptr(Report) report = report_new();

    if (!size)
        return;
    for (gsize at = 1, step = sizes[data[0] & 7]; at < size; at += step) {
        const Space space = {data + at, MIN(step, size - at)};
        PciFunction *function = pci_function_new();

        pci_function_set_address(function, (PciAddress){.bus = functions->len >> (data[0] >> 7)});
        pci_config_decode(function, read_space, &space);
        g_ptr_array_add(functions, function);
    }
    pci_diagnose(functions, data[0] >> 6 & 1, report);
    diagnose_together(report, TRUE);
    check_report(report);
}

#ifdef FUZZ_TARGET
int LLVMFuzzerTestOneInput(const guint8 *data, gsize size);

int LLVMFuzzerTestOneInput(const guint8 *data, gsize size)
{
    FUZZ_TARGET(data, size);
    return 0;
}
#endif
