#include "libdelcore/tools/plan-settings.h"

#include <delcore/error.h>
#include <delcore/video.h>
#include <math.h>
#include <string.h>

char *plan_setting_describe(const PlanSetting *setting)
{
    static const char *const kinds[] = {
        [PLAN_NUMBER] = "NUMBER",     [PLAN_PIXELS] = "PIXELS",
        [PLAN_COUNT] = "COUNT",       [PLAN_POSITION] = "PIXELS",
        [PLAN_CHOICE] = "",           [PLAN_FILE] = "FILE",
        [PLAN_LIST] = "<NUMBER,...>", [PLAN_LISTS] = "<<NUMBER,...>,...>"};
    GString *text = g_string_new(kinds[setting->kind]);

    for (gsize i = 0; i < G_N_ELEMENTS(setting->choices); i++)
        if (setting->choices[i])
            g_string_append_printf(text, "%s%s", text->len ? "|" : "", setting->choices[i]);
    return g_string_free(text, FALSE);
}

/* These readers move *@text past what they have read, and past spaces. */
static gboolean skip(const char **text, char wanted)
{
    *text += strspn(*text, " ");
    if (**text != wanted)
        return FALSE;
    *text += wanted != '\0';
    return TRUE;
}

static gboolean read_number(const char **text, gdouble *number)
{
    const char *start = *text;
    char *end;

    *number = g_ascii_strtod(start, &end);
    *text = end;
    return end != start && isfinite(*number);
}

static gboolean read_list(const char **text, GArray *list)
{
    gdouble number;

    if (!skip(text, '<'))
        return FALSE;
    while (!skip(text, '>')) {
        if ((list->len > 0 && !skip(text, ',')) || !read_number(text, &number))
            return FALSE;
        g_array_append_val(list, number);
    }
    return TRUE;
}

static GArray *new_list(void)
{
    return g_array_new(FALSE, FALSE, sizeof(gdouble));
}

static gboolean read_lists(const char **text, GPtrArray *lists)
{
    if (!skip(text, '<'))
        return FALSE;
    while (!skip(text, '>')) {
        if (lists->len > 0 && !skip(text, ','))
            return FALSE;
        g_ptr_array_add(lists, new_list());
        if (!read_list(text, lists->pdata[lists->len - 1]))
            return FALSE;
    }
    return TRUE;
}

static gboolean read_integer(const char *text, gint64 least, gint32 *integer)
{
    gint64 value;

    if (!g_ascii_string_to_signed(text, 10, least, DELCORE_MAX_SIZE, &value, NULL))
        return FALSE;
    *integer = (gint32)value;
    return TRUE;
}

static gboolean read_choice(const PlanSetting *setting, const char *text, gint *choice)
{
    for (gsize i = 0; i < G_N_ELEMENTS(setting->choices); i++) {
        if (g_strcmp0(setting->choices[i], text) == 0) {
            *choice = (gint)i;
            return TRUE;
        }
    }
    return FALSE;
}

static void clear_member(const PlanSetting *setting, gpointer member)
{
    if (setting->kind == PLAN_LIST)
        g_clear_pointer((GArray **)member, g_array_unref);
    else if (setting->kind == PLAN_LISTS)
        g_clear_pointer((GPtrArray **)member, g_ptr_array_unref);
}

static gboolean read_value(const PlanSetting *setting, const char *text, gpointer member)
{
    clear_member(setting, member);
    switch (setting->kind) {
    case PLAN_NUMBER:
        return read_number(&text, member) && skip(&text, '\0');
    case PLAN_PIXELS:
    case PLAN_COUNT:
        return read_integer(text, 0, member);
    case PLAN_POSITION:
        return read_integer(text, -DELCORE_MAX_SIZE, member);
    case PLAN_CHOICE:
        return read_choice(setting, text, member);
    case PLAN_FILE:
        *(const char **)member = text;
        return TRUE;
    case PLAN_LIST:
        *(GArray **)member = new_list();
        return read_list(&text, *(GArray **)member) && skip(&text, '\0');
    case PLAN_LISTS:
        *(GPtrArray **)member = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
        return read_lists(&text, *(GPtrArray **)member) && skip(&text, '\0');
    }
    return FALSE;
}

gboolean plan_settings_apply(const PlanSetting *table, const char *owner, const char *word,
                             gpointer values, GError **error)
{
    const char *equals = strchr(word, '=');
    g_autofree char *name = g_strndup(word, equals ? (gsize)(equals - word) : 0);
    const PlanSetting *setting = table;

    while (setting->name && !g_str_equal(setting->name, name))
        setting++;
    if (!equals || !setting->name) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "\"%s\" is no NAME=VALUE of %s; --help lists them", word, owner);
        return FALSE;
    }
    if (read_value(setting, equals + 1, G_STRUCT_MEMBER_P(values, setting->offset)))
        return TRUE;

    g_autofree char *allowed = plan_setting_describe(setting);

    g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID, "%s takes %s, not \"%s\"",
                setting->name, allowed, equals + 1);
    return FALSE;
}

void plan_settings_clear(const PlanSetting *table, gpointer values)
{
    for (const PlanSetting *setting = table; setting && setting->name; setting++)
        clear_member(setting, G_STRUCT_MEMBER_P(values, setting->offset));
}
