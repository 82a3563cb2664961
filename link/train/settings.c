#include "link/train/settings.h"

#include "link/train/faults.h"

#include <string.h>

#define DURATION_UNSET (-1)

const TrainSetting train_common_settings[] = {
    {"fault", TRAIN_SETTING_FAULT, offsetof(TrainScenario, faults),
     .help = "Add a fault; see below"},
    {"duration", TRAIN_SETTING_TIME, offsetof(TrainScenario, duration),
     .help = "Simulated time after which to give up"},
    {"every-symbol", TRAIN_SETTING_FLAG, offsetof(TrainScenario, every_symbol),
     .help = "Skip no steady stretch: slow, with the same result"},
    {0},
};

gboolean train_refuse(GError **error, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_propagate_error(error,
                      g_error_new_valist(DELCORE_ERROR, DELCORE_ERROR_INVALID, format, args));
    va_end(args);
    return FALSE;
}

gboolean train_parse_number(const char *text, guint max, guint *number, GError **error)
{
    guint64 value;

    if (!g_ascii_string_to_unsigned(text, 10, 0, max, &value, NULL))
        return train_refuse(error, "\"%s\" is not a number from 0 to %u", text, max);
    *number = value;
    return TRUE;
}

gboolean train_parse_time(const char *text, gint64 *time_ns, GError **error)
{
    static const struct {
        const char *name;
        gint64 ns;
    } units[] = {{"ns", 1}, {"us", TRAIN_US}, {"ms", TRAIN_MS}, {"s", TRAIN_SECOND}};
    char *unit;
    double value = g_ascii_strtod(text, &unit);

    for (guint i = 0; i < G_N_ELEMENTS(units) && g_ascii_isdigit(*text); i++) {
        if (!g_str_equal(unit, units[i].name) && !g_str_equal(text, "0"))
            continue;
        value *= (double)units[i].ns;
        if (value > (double)TRAIN_MAX_TIME)
            return train_refuse(error, "%s is over the limit of %ds", text,
                                (int)(TRAIN_MAX_TIME / TRAIN_SECOND));
        *time_ns = ((gint64)(value + 0.001) + TRAIN_TICK - 1) / TRAIN_TICK * TRAIN_TICK;
        return TRUE;
    }
    return train_refuse(error, "\"%s\" is not a time such as 24ms (ns, us, ms or s)", text);
}

/* Widths come as 4, x4 or 4X, and rates as 5, 5.0 or 5 GT/s. */
static gboolean means(const char *text, const char *name)
{
    char *unit;

    if (!g_ascii_isdigit(*name))
        return g_ascii_strcasecmp(text, name) == 0;
    if (g_ascii_tolower(*text) == 'x')
        text++;
    if (!g_ascii_isdigit(*text) || g_ascii_strtod(text, &unit) != g_ascii_strtod(name, NULL))
        return FALSE;
    unit += *unit == ' ';
    return !*unit || !g_ascii_strcasecmp(unit, "x") || !g_ascii_strcasecmp(unit, "GT/s");
}

static gboolean parse_choice(const char *text, const char *const *names, guint *index,
                             GError **error)
{
    for (guint i = 0; names[i]; i++) {
        if (means(text, names[i])) {
            *index = i;
            return TRUE;
        }
    }

    g_autofree char *known = g_strjoinv(", ", (char **)names);

    return train_refuse(error, "\"%s\" is not one of %s", text, known);
}

/* A list of @names, or of lane numbers if that is NULL. */
static gboolean parse_set(const char *text, const char *const *names, guint32 *set, GError **error)
{
    g_auto(GStrv) items = g_strsplit(text, ",", -1);

    *set = 0;
    if (!g_ascii_strcasecmp(text, "all") || (names && !g_ascii_strcasecmp(text, "auto"))) {
        *set = train_first_lanes(names ? g_strv_length((char **)names) : TRAIN_MAX_LANES);
        return TRUE;
    }
    if (!names && !g_ascii_strcasecmp(text, "any"))
        return TRUE;
    for (char **item = items; *item; item++) {
        guint index = 0;

        g_strstrip(*item);
        if (names ? !parse_choice(*item, names, &index, error)
                  : !train_parse_number(*item, TRAIN_MAX_LANES - 1, &index, error))
            return FALSE;
        *set |= 1u << index;
    }
    return *set || train_refuse(error, "the list is empty");
}

static gboolean add_fault(const char *text, DelcoreTrainingModel model, GArray *faults,
                          GError **error)
{
    TrainFault fault;

    if (faults->len == TRAIN_MAX_FAULTS)
        return train_refuse(error, "over the limit of %d faults", TRAIN_MAX_FAULTS);
    if (!train_fault_parse(text, model, &fault, error))
        return FALSE;
    g_array_append_val(faults, fault);
    return TRUE;
}

static gboolean store(const TrainModel *model, const TrainSetting *setting, const char *value,
                      TrainScenario *settings, GError **error)
{
    void *field = G_STRUCT_MEMBER_P(settings, setting->offset);

    if (setting->type == TRAIN_SETTING_FLAG) {
        *(gboolean *)field = TRUE;
        return !value || train_refuse(error, "it takes no value");
    }
    if (!value)
        return train_refuse(error, "it needs a value");
    switch (setting->type) {
    case TRAIN_SETTING_NUMBER:
        return train_parse_number(value, setting->max, field, error);
    case TRAIN_SETTING_TIME:
        return train_parse_time(value, field, error);
    case TRAIN_SETTING_CHOICE:
        return parse_choice(value, setting->names, field, error);
    case TRAIN_SETTING_FAULT:
        return add_fault(value, model->id, settings->faults, error);
    default:
        return parse_set(value, setting->names, field, error);
    }
}

static const TrainSetting *find(const TrainSetting *table, const char *name)
{
    while (table->name && !g_str_equal(table->name, name))
        table++;
    return table->name ? table : NULL;
}

static gboolean apply(const TrainModel *model, const char *text, TrainScenario *settings,
                      GError **error)
{
    const char *equals = strchr(text, '=');
    g_autofree char *name = g_strndup(text, strcspn(text, "="));
    const TrainSetting *setting = find(model->settings, name);

    if (!setting)
        setting = find(train_common_settings, name);
    if (!setting)
        return train_refuse(error, "no such setting");
    return store(model, setting, equals ? equals + 1 : NULL, settings, error);
}

TrainScenario *train_settings_parse(const TrainModel *model, const char *const *texts,
                                    GError **error)
{
    g_autoptr(TrainScenario) settings = g_malloc0(model->settings_size);

    settings->faults = g_array_new(FALSE, FALSE, sizeof(TrainFault));
    settings->duration = DURATION_UNSET;
    for (const TrainSetting *setting = model->settings; setting->name; setting++) {
        if (setting->initial && !store(model, setting, setting->initial, settings, error))
            return NULL;
    }
    for (; texts && *texts; texts++) {
        if (!apply(model, *texts, settings, error)) {
            g_prefix_error(error, "%s: ", *texts);
            return NULL;
        }
    }
    settings->duration_given = settings->duration != DURATION_UNSET;
    if (!settings->duration_given)
        settings->duration = train_faults_last_change(settings->faults) + model->usual_duration;
    return g_steal_pointer(&settings);
}

void train_settings_free(TrainScenario *settings)
{
    g_array_unref(settings->faults);
    g_free(settings);
}
