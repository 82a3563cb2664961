#include <delcore/device.h>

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

gboolean delcore_backend_resolve(DelcoreBackend *backend, GError **error)
{
    const char *wanted = g_getenv("DELCORE_BACKEND");

    if (*backend != DELCORE_BACKEND_AUTO || !wanted || !*wanted)
        return TRUE;
    for (guint i = 0; i < G_N_ELEMENTS(names); i++) {
        if (g_str_equal(wanted, names[i])) {
            *backend = i;
            return TRUE;
        }
    }
    g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                "DELCORE_BACKEND is \"%s\"; it takes auto, dsp, emulator or cpu", wanted);
    return FALSE;
}
