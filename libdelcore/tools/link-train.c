/* `delcore link train`. */
#include "libdelcore/tools/command.h"
#include "libdelcore/tools/link.h"
#include "link/print/timeline.h"
#include "link/train/faults.h"
#include "link/train/settings.h"

static const struct {
    const char *name;
    void (*print)(const DelcoreTraining *training);
} formats[] = {{"text", link_train_print_text},
               {"json", link_train_print_json},
               {"vcd", link_train_print_vcd}};

static gboolean collect_setting(const char *option, const char *value, gpointer settings,
                                G_GNUC_UNUSED GError **error)
{
    g_ptr_array_add(settings, g_strconcat(option + 2, value ? "=" : NULL, value, NULL));
    return TRUE;
}

static void add_options(GOptionGroup *group, const TrainSetting *table, GStringChunk *strings)
{
    static const char *const placeholders[] = {
        [TRAIN_SETTING_NUMBER] = "N",   [TRAIN_SETTING_TIME] = "TIME",
        [TRAIN_SETTING_CHOICE] = "N",   [TRAIN_SETTING_SET] = "LIST",
        [TRAIN_SETTING_LANES] = "LIST", [TRAIN_SETTING_FAULT] = "FAULT",
    };

    for (const TrainSetting *setting = table; setting->name; setting++) {
        g_autoptr(GString) help = g_string_new(setting->help);

        if (setting->names) {
            g_autofree char *names = g_strjoinv(" ", (char **)setting->names);

            g_string_append_printf(help, " [%s]", names);
        }
        if (setting->initial)
            g_string_append_printf(help, " (default: %s)", setting->initial);

        const GOptionEntry entries[] = {
            {setting->name, 0, setting->type == TRAIN_SETTING_FLAG ? G_OPTION_FLAG_NO_ARG : 0,
             G_OPTION_ARG_CALLBACK, collect_setting, g_string_chunk_insert(strings, help->str),
             placeholders[setting->type]},
            {0},
        };

        g_option_group_add_entries(group, entries);
    }
}

static int train(DelcoreTrainingModel model, int argc, char **argv)
{
    g_autoptr(GPtrArray) settings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1024);
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_autoptr(GError) error = NULL;
    g_autofree char *format = NULL;
    g_autofree char *faults = train_faults_describe(model);
    g_autofree char *description =
        g_strconcat("Faults are written [partner-]KIND[@FROM[-UNTIL]], such as dead:2@13ms-20ms.\n"
                    "They strike the local port, or with the prefix the partner:\n",
                    faults, NULL);
    GOptionGroup *group = g_option_group_new("train", "", "", settings, NULL);
    const GOptionEntry entries[] = {
        {"format", 0, 0, G_OPTION_ARG_STRING, &format, "text (the default), json or vcd", "FORMAT"},
        {0},
    };
    guint chosen = 0;

    g_option_group_add_entries(group, entries);
    add_options(group, train_common_settings, strings);
    add_options(group, train_model_get(model)->settings, strings);
    g_option_context_set_main_group(context, group);
    g_option_context_set_summary(context, "Simulates a link from power-on. Touches no hardware.");
    g_option_context_set_description(context, description);
    if (!g_option_context_parse(context, &argc, &argv, &error))
        return command_fail(LINK_STATUS_ERROR, "%s", error->message);
    if (argc > 1)
        return command_fail(LINK_STATUS_ERROR, "\"%s\" is no option; --help lists them", argv[1]);
    while (format && !g_str_equal(format, formats[chosen].name)) {
        if (++chosen == G_N_ELEMENTS(formats))
            return command_fail(LINK_STATUS_ERROR, "no format \"%s\"; use text, json or vcd",
                                format);
    }
    g_ptr_array_add(settings, NULL);

    g_autoptr(DelcoreTraining) training =
        delcore_training_run(model, (const char *const *)settings->pdata, &error);

    if (!training)
        return command_fail(LINK_STATUS_ERROR, "%s", error->message);
    formats[chosen].print(training);
    return link_finish_output(0);
}

static int train_pcie(int argc, char **argv)
{
    return train(DELCORE_TRAINING_PCIE, argc, argv);
}

static int train_ib(int argc, char **argv)
{
    return train(DELCORE_TRAINING_INFINIBAND, argc, argv);
}

int link_train_main(int argc, char **argv)
{
    static const Command models[] = {
        {"pcie", "Train a simulated PCIe link, from Detect to L0", train_pcie},
        {"ib", "Train a simulated InfiniBand link, from Polling to Active", train_ib},
        {NULL, NULL, NULL},
    };

    return command_dispatch(models, LINK_STATUS_ERROR, argc, argv);
}
