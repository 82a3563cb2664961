#include "libdelcore/tools/device-commands.h"

#include "libdelcore/device/private.h"

static gboolean choose_backend(const char *name, DelcoreBackend *backend, GError **error)
{
    *backend = DELCORE_BACKEND_AUTO;
    if (name && !delcore_backend_from_name(name, backend)) {
        g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                    "--backend takes auto, dsp, emulator or cpu, not \"%s\"", name);
        return FALSE;
    }
    if (!delcore_backend_resolve(backend, error))
        return FALSE;
    if (*backend == DELCORE_BACKEND_AUTO)
        *backend = delcore_backend_for_this_machine();
    return TRUE;
}

gboolean device_format_parse(const char *format, gboolean *json)
{
    *json = g_strcmp0(format, "json") == 0;
    if (format && !*json && !g_str_equal(format, "text"))
        return command_fail(FALSE, "--format takes text or json, not \"%s\"", format);
    return TRUE;
}

gboolean device_options_parse(DeviceOptions *options, const char *summary,
                              const GOptionEntry *extra, int argc, char **argv)
{
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_autoptr(GError) error = NULL;
    g_autofree char *backend = NULL, *format = NULL;
    const GOptionEntry entries[] = {
        {"backend", 0, 0, G_OPTION_ARG_STRING, &backend,
         "auto (the default: dsp on a board, else emulator), dsp, emulator or cpu", "NAME"},
        {"device", 0, 0, G_OPTION_ARG_FILENAME, &options->path, "For dsp (/dev/elcore0)", "PATH"},
        {"format", 0, 0, G_OPTION_ARG_STRING, &format, "text (the default) or json", "FORMAT"},
        {0},
    };

    g_option_context_set_summary(context, summary);
    g_option_context_add_main_entries(context, entries, NULL);
    if (extra)
        g_option_context_add_main_entries(context, extra, NULL);
    if (!g_option_context_parse(context, &argc, &argv, &error) ||
        !choose_backend(backend, &options->backend, &error))
        return command_fail(FALSE, "%s", error->message);
    if (argc > 1)
        return command_fail(FALSE, "unexpected argument \"%s\"", argv[1]);
    return device_format_parse(format, &options->json);
}

void device_options_clear(DeviceOptions *options)
{
    g_free(options->path);
}
