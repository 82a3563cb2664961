#include "libdelcore/tools/plan-order.h"

#include <string.h>

static const char *const usages[] = {
    [PLAN_FILTER] = "INPUT",
    [PLAN_REFORMAT] = "INPUT [OUTPUT]",
    [PLAN_CONVERSION] = "INPUT [OUTPUT]",
    [PLAN_FAN_OUT] = "INPUT OUTPUT...",
    [PLAN_FAN_IN] = "INPUT... OUTPUT",
    [PLAN_IN_PLACE] = "INPUT [INPUT...]",
    [PLAN_AUDIO] = "AUDIO",
};

static void describe_settings(GString *text, const PlanSetting *table, const char *pad_prefix)
{
    for (const PlanSetting *setting = table; setting && setting->name; setting++) {
        g_autofree char *values = plan_setting_describe(setting);

        g_string_append_printf(text, "    %s%s%s=%s\n", pad_prefix ? pad_prefix : "",
                               pad_prefix ? "N::" : "", setting->name, values);
    }
}

char *plan_order_describe_all(void)
{
    GString *text = g_string_new("Operations, and their settings, which are the elements':\n");

    for (const PlanOperation *operation = plan_operations; operation->name; operation++) {
        g_string_append_printf(text, "  %s %s\n", operation->name, usages[operation->shape]);
        describe_settings(text, operation->settings, NULL);
        describe_settings(text, operation->pad_settings, operation->pad_prefix);
    }
    return g_string_free(text, FALSE);
}

const PlanOperation *plan_operation_find(const char *name, GError **error)
{
    for (const PlanOperation *operation = plan_operations; operation->name; operation++)
        if (g_str_equal(operation->name, name))
            return operation;
    g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                "no operation \"%s\"; --help lists them", name);
    return NULL;
}

/* How many of the @n_words before the first setting are pictures or audio. */
static guint count_media(PlanShape shape, guint n_words)
{
    if (shape == PLAN_FAN_OUT || shape == PLAN_FAN_IN || shape == PLAN_IN_PLACE)
        return n_words;
    return MIN(n_words, shape == PLAN_AUDIO ? 1 : 2);
}

static gboolean read_media(PlanOrder *order, PlanShape shape, const char *const *words, guint count,
                           GError **error)
{
    const guint n_inputs = shape == PLAN_FAN_IN ? count - 1 : shape == PLAN_IN_PLACE ? count : 1;
    PlanMedium first = {0}, medium;

    for (guint i = 0; i < count; i++) {
        const gboolean may_be_short = i >= n_inputs && shape != PLAN_FAN_IN;

        if (shape == PLAN_AUDIO
                ? !plan_medium_read_audio(&medium, words[i], error)
                : !plan_medium_read_picture(&medium, words[i], may_be_short ? &first : NULL, error))
            return FALSE;
        g_array_append_val(i < n_inputs ? order->inputs : order->outputs, medium);
        if (i == 0)
            first = medium;
    }
    if (order->outputs->len == 0) {
        first.video.width = first.video.height = 0;
        g_array_append_val(order->outputs, first);
    }
    return TRUE;
}

static gboolean apply(PlanOrder *order, const PlanOperation *operation, const char *word,
                      GError **error)
{
    const char *name = strstr(word, "::");

    if (!name || !operation->pad_prefix || !g_str_has_prefix(word, operation->pad_prefix))
        return plan_settings_apply(operation->settings, operation->name, word, &order->values,
                                   error);

    /* The picture that is drawn on has no place. */
    const guint lowest = operation->shape == PLAN_IN_PLACE;
    g_autofree char *pad = g_strndup(word, name - word);
    guint64 index;

    if (order->pads->len > lowest &&
        g_ascii_string_to_unsigned(pad + strlen(operation->pad_prefix), 10, lowest,
                                   order->pads->len - 1, &index, NULL))
        return plan_settings_apply(operation->pad_settings, pad, name + 2,
                                   &g_array_index(order->pads, PlanValues, index), error);
    g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID, "no picture has been given for %s",
                pad);
    return FALSE;
}

/* An output without a size gets that of the cropped and rotated input. */
static void choose_size(const DelcoreVideoInfo *input, const DelcoreConvertSettings *settings,
                        DelcoreVideoInfo *output)
{
    const gint32 width = MAX(input->width - settings->left - settings->right, 1);
    const gint32 height = MAX(input->height - settings->top - settings->bottom, 1);
    const gboolean transposed = delcore_direction_is_transposed(settings->direction);

    if (output->width > 0)
        return;
    output->width = transposed ? height : width;
    output->height = transposed ? width : height;
}

static gboolean settle_outputs(PlanOrder *order, const PlanOperation *operation, GError **error)
{
    const DelcoreVideoInfo *input = &g_array_index(order->inputs, PlanMedium, 0).video;
    const PlanShape shape = operation->shape;

    for (guint i = 0; shape != PLAN_AUDIO && i < order->outputs->len; i++) {
        DelcoreVideoInfo *output = &g_array_index(order->outputs, PlanMedium, i).video;
        const PlanValues *values =
            shape == PLAN_FAN_OUT ? &g_array_index(order->pads, PlanValues, i) : &order->values;

        choose_size(input, &values->convert, output);

        const gboolean resized = output->width != input->width || output->height != input->height;

        if ((resized && (shape == PLAN_FILTER || shape == PLAN_REFORMAT)) ||
            (output->format != input->format && shape == PLAN_FILTER)) {
            g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID, "%s keeps the input's %s",
                        operation->name, resized ? "size" : "format");
            return FALSE;
        }
    }
    return TRUE;
}

gboolean plan_order_read(PlanOrder *order, const PlanOperation *operation, const char *const *words,
                         GError **error)
{
    const PlanShape shape = operation->shape;
    guint count = 1;

    order->inputs = g_array_new(FALSE, FALSE, sizeof(PlanMedium));
    order->outputs = g_array_new(FALSE, FALSE, sizeof(PlanMedium));
    order->pads = g_array_new(FALSE, FALSE, sizeof(PlanValues));
    plan_values_init(&order->values);
    while (words[count] && !strchr(words[count], '='))
        count++;
    count = count_media(shape, count);
    if (count == 1 && (shape == PLAN_FAN_OUT || shape == PLAN_FAN_IN)) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID, "%s takes %s", operation->name,
                    usages[shape]);
        return FALSE;
    }
    if (!read_media(order, shape, words, count, error))
        return FALSE;
    g_array_set_size(order->pads, (shape == PLAN_FAN_OUT ? order->outputs : order->inputs)->len);
    for (guint i = 0; i < order->pads->len; i++)
        plan_values_init(&g_array_index(order->pads, PlanValues, i));
    for (words += count; *words; words++)
        if (!apply(order, operation, *words, error))
            return FALSE;
    return settle_outputs(order, operation, error);
}

void plan_order_clear(PlanOrder *order, const PlanOperation *operation)
{
    plan_settings_clear(operation->settings, &order->values);
    for (guint i = 0; i < order->pads->len; i++)
        plan_settings_clear(operation->pad_settings, &g_array_index(order->pads, PlanValues, i));
    g_array_unref(order->inputs);
    g_array_unref(order->outputs);
    g_array_unref(order->pads);
}
