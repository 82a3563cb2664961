#include "libdelcore/driver/options.h"

#include "libdelcore/driver/log.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>

static atomic_uint operation_counts[FAULT_KINDS];

static gboolean parse_size(char *text, guint64 *size)
{
    static const char units[] = "KMG";
    size_t length = strlen(text);
    const char *unit = length ? strchr(units, g_ascii_toupper(text[length - 1])) : NULL;
    guint shift = unit ? 10 * (unit - units + 1) : 0;

    if (unit)
        text[length - 1] = '\0';
    if (!g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT64 >> shift, size, NULL))
        return FALSE;
    *size <<= shift;
    return TRUE;
}

static gboolean parse_fault(char *text, Fault *fault)
{
    static const char *const prefixes[FAULT_KINDS] = {"alloc@", "import@", "error@",
                                                      "hang@",  "dma@",    "wrong@"};
    gboolean lasting = g_str_has_suffix(text, "+");
    guint64 first;

    if (lasting)
        text[strlen(text) - 1] = '\0';
    for (FaultKind kind = 0; kind < FAULT_KINDS; kind++) {
        if (g_str_has_prefix(text, prefixes[kind]) &&
            g_ascii_string_to_unsigned(text + strlen(prefixes[kind]), 10, 1, G_MAXUINT, &first,
                                       NULL)) {
            *fault = (Fault){kind, first, lasting ? G_MAXUINT : first};
            return TRUE;
        }
    }
    return FALSE;
}

static int parse_option(Options *options, const char *option)
{
    const char *equals = strchr(option, '=');
    g_autofree char *value = g_strdup(equals ? equals + 1 : "");

    if (g_str_equal(option, "strict")) {
        options->strict = TRUE;
    } else if (g_str_equal(option, "manual")) {
        options->manual = TRUE;
    } else if (g_str_equal(option, "vpu")) {
        options->vpu = TRUE;
    } else if (g_str_equal(option, "pl330")) {
        options->pl330 = TRUE;
    } else if (g_str_has_prefix(option, "share=") && *value) {
        options->share = g_intern_string(value);
    } else if (g_str_has_prefix(option, "cma=")) {
        if (!parse_size(value, &options->cma))
            return delcore_refuse(EINVAL, "DELCORE_EMULATOR: \"%s\" needs a size such as 128M",
                                  option);
    } else if (g_str_has_prefix(option, "slow=")) {
        guint64 factor;

        if (!g_ascii_string_to_unsigned(value, 10, 1, MAX_SLOW, &factor, NULL))
            return delcore_refuse(EINVAL, "DELCORE_EMULATOR: \"%s\" needs a factor from 1 to %d",
                                  option, MAX_SLOW);
        options->slow = factor;
    } else if (g_str_has_prefix(option, "fault=")) {
        if (options->n_faults == MAX_FAULTS)
            return delcore_refuse(EINVAL, "DELCORE_EMULATOR has over %d faults", MAX_FAULTS);
        if (!parse_fault(value, &options->faults[options->n_faults++]))
            return delcore_refuse(EINVAL,
                                  "DELCORE_EMULATOR: \"%s\" needs alloc, import, error, hang, "
                                  "dma or wrong, then @ and a count from 1",
                                  option);
    } else if (*option) {
        return delcore_refuse(EINVAL,
                              "DELCORE_EMULATOR has no option \"%s\"; it takes strict, manual, "
                              "vpu, pl330, cma=SIZE, share=DIR, slow=N and fault=KIND@N",
                              option);
    }
    return 0;
}

int delcore_options_parse(Options *options, const char *text)
{
    g_auto(GStrv) words = g_strsplit(text, ",", -1);
    int result = 0;

    *options = (Options){.cma = G_MAXUINT64};
    for (char **word = words; *word && !result; word++)
        result = parse_option(options, g_strstrip(*word));
    return result;
}

gboolean delcore_fault_is_due(const Options *options, FaultKind kind)
{
    if (!options->n_faults)
        return FALSE;

    guint count = ++operation_counts[kind];

    for (guint i = 0; i < options->n_faults; i++) {
        const Fault *fault = &options->faults[i];

        if (fault->kind == kind && count >= fault->first && count <= fault->last)
            return TRUE;
    }
    return FALSE;
}

void delcore_fault_restart_counts(void)
{
    for (FaultKind kind = 0; kind < FAULT_KINDS; kind++)
        operation_counts[kind] = 0;
}
