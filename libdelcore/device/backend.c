#include "libdelcore/device/private.h"

static const char *const names[] = {
    [DELCORE_BACKEND_AUTO] = "auto",
    [DELCORE_BACKEND_DSP] = "dsp",
    [DELCORE_BACKEND_EMULATOR] = "emulator",
    [DELCORE_BACKEND_CPU] = "cpu",
};

const char *delcore_backend_get_name(DelcoreBackend backend)
{
    g_return_val_if_fail((guint)backend < G_N_ELEMENTS(names), NULL);
    return names[backend];
}

gboolean delcore_backend_from_name(const char *name, DelcoreBackend *backend)
{
    for (guint i = 0; i < G_N_ELEMENTS(names); i++) {
        if (g_str_equal(name, names[i])) {
            *backend = i;
            return TRUE;
        }
    }
    return FALSE;
}

gboolean delcore_backend_resolve(DelcoreBackend *backend, GError **error)
{
    const char *wanted = g_getenv("DELCORE_BACKEND");

    if (*backend != DELCORE_BACKEND_AUTO || !wanted || !*wanted ||
        delcore_backend_from_name(wanted, backend))
        return TRUE;
    g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                "DELCORE_BACKEND is \"%s\"; it takes auto, dsp, emulator or cpu", wanted);
    return FALSE;
}

DelcoreBackend delcore_backend_for_this_machine(void)
{
    return delcore_board_is_present(NULL) ? DELCORE_BACKEND_DSP : DELCORE_BACKEND_EMULATOR;
}
