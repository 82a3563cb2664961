#include "libdelcore/tools/plan-operations.h"

#include <delcore/delcore.h>
#include <math.h>

typedef struct {
    DelcoreConvertSettings convert;
    DelcoreBlurSettings blur;
    DelcoreMedianSettings median;
    DelcoreDebayerSettings debayer;
} Settings;

typedef enum {
    KIND_NUMBER, /* a gdouble */
    KIND_COUNT,  /* a gint32 */
    KIND_CHOICE, /* an enum or a gboolean */
} Kind;

typedef struct {
    const char *name;
    Kind kind;
    gsize offset;
    const char *choices[26]; /* by value */
} Setting;

#define SETTING(name, kind, member, ...)                                                           \
    {                                                                                              \
        name, KIND_##kind, G_STRUCT_OFFSET(Settings, member), .choices = { __VA_ARGS__ }           \
    }
#define BALANCE_SETTINGS                                                                           \
    SETTING("contrast", NUMBER, convert.balance.contrast, NULL),                                   \
        SETTING("brightness", NUMBER, convert.balance.brightness, NULL),                           \
        SETTING("hue", NUMBER, convert.balance.hue, NULL),                                         \
        SETTING("saturation", NUMBER, convert.balance.saturation, NULL),                           \
        SETTING("gamma", NUMBER, convert.balance.gamma, NULL)

static const Setting convert_settings[] = {
    SETTING("left", COUNT, convert.left, NULL),
    SETTING("right", COUNT, convert.right, NULL),
    SETTING("top", COUNT, convert.top, NULL),
    SETTING("bottom", COUNT, convert.bottom, NULL),
    SETTING("video-direction", CHOICE, convert.direction, "identity", "90r", "180", "90l", "horiz",
            "vert", "ul-lr", "ur-ll"),
    SETTING("method", CHOICE, convert.method, "nearest-neighbour", "bilinear", "4-tap", "lanczos",
            "bilinear2", "sinc", "hermite", "spline", "catrom", "mitchell"),
    SETTING("chroma-resampler", CHOICE, convert.chroma_resampler, "nearest", "linear"),
    BALANCE_SETTINGS,
    {0},
};
static const Setting balance_settings[] = {BALANCE_SETTINGS, {0}};
static const Setting blur_settings[] = {SETTING("sigma", NUMBER, blur.sigma, NULL), {0}};
static const Setting median_settings[] = {
    SETTING("filtersize", CHOICE, median.size, [5] = "5", [9] = "9", [25] = "25"),
    SETTING("lum-only", CHOICE, median.luma_only, "false", "true"),
    {0},
};
static const Setting debayer_settings[] = {
    SETTING("method", CHOICE, debayer.method, "bilinear", "malvar"),
    SETTING("auto-white-balance", CHOICE, debayer.auto_white_balance, "false", "true"),
    {0},
};

typedef struct {
    const DelcoreVideoInfo *input, *output;
    Settings settings;
} Request;

static DelcoreOp *new_convert(const Request *request, GError **error)
{
    return delcore_op_new_convert(request->input, request->output, &request->settings.convert,
                                  error);
}

static DelcoreOp *new_blur(const Request *request, GError **error)
{
    return delcore_op_new_blur(request->input, &request->settings.blur, error);
}

static DelcoreOp *new_median(const Request *request, GError **error)
{
    return delcore_op_new_median(request->input, &request->settings.median, error);
}

static DelcoreOp *new_debayer(const Request *request, GError **error)
{
    if (request->input->format == DELCORE_FORMAT_GRAY8)
        return delcore_op_new_debayer(request->output, &request->settings.debayer, error);
    g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                "give the Bayer mosaic's format as GRAY8");
    return NULL;
}

typedef struct {
    const char *name;
    DelcoreOp *(*create)(const Request *request, GError **error);
    const Setting *settings;
    gboolean changes_format, changes_size;
} Operation;

static const Operation operations[] = {
    {"convert", new_convert, convert_settings, TRUE, TRUE},
    {"balance", new_convert, balance_settings, FALSE, FALSE},
    {"blur", new_blur, blur_settings, FALSE, FALSE},
    {"median", new_median, median_settings, FALSE, FALSE},
    {"debayer", new_debayer, debayer_settings, TRUE, FALSE},
    {0},
};

static char *describe_values(const Setting *setting)
{
    if (setting->kind != KIND_CHOICE)
        return g_strdup(setting->kind == KIND_COUNT ? "PIXELS" : "NUMBER");

    GString *text = g_string_new(NULL);

    for (gsize i = 0; i < G_N_ELEMENTS(setting->choices); i++)
        if (setting->choices[i])
            g_string_append_printf(text, "%s%s", text->len ? "|" : "", setting->choices[i]);
    return g_string_free(text, FALSE);
}

char *plan_operations_describe(void)
{
    GString *text = g_string_new("Operations, and their settings, which are the elements':");

    for (const Operation *operation = operations; operation->name; operation++) {
        for (const Setting *setting = operation->settings; setting->name; setting++) {
            g_autofree char *values = describe_values(setting);

            g_string_append_printf(text, "\n  %-8s %s=%s",
                                   setting == operation->settings ? operation->name : "",
                                   setting->name, values);
        }
    }
    return g_string_free(g_string_append_c(text, '\n'), FALSE);
}

static gboolean read_value(const Setting *setting, const char *text, gpointer member)
{
    guint64 count;
    char *end;

    if (setting->kind == KIND_NUMBER) {
        *(gdouble *)member = g_ascii_strtod(text, &end);
        return end != text && !*end && isfinite(*(gdouble *)member);
    }
    if (setting->kind == KIND_COUNT) {
        if (!g_ascii_string_to_unsigned(text, 10, 0, DELCORE_MAX_SIZE, &count, NULL))
            return FALSE;
        *(gint32 *)member = (gint32)count;
        return TRUE;
    }
    for (gsize i = 0; i < G_N_ELEMENTS(setting->choices); i++) {
        if (g_strcmp0(setting->choices[i], text) == 0) {
            *(gint *)member = (gint)i;
            return TRUE;
        }
    }
    return FALSE;
}

static gboolean apply(const Operation *operation, const char *word, Settings *settings,
                      GError **error)
{
    g_auto(GStrv) parts = g_strsplit(word, "=", 2);
    const Setting *setting = operation->settings;

    while (setting->name && g_strcmp0(setting->name, parts[0]) != 0)
        setting++;
    if (!setting->name || !parts[1]) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "\"%s\" is no NAME=VALUE of %s; --help lists them", word, operation->name);
        return FALSE;
    }
    if (read_value(setting, parts[1], G_STRUCT_MEMBER_P(settings, setting->offset)))
        return TRUE;

    g_autofree char *values = describe_values(setting);

    g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID, "%s takes %s, not \"%s\"",
                setting->name, values, parts[1]);
    return FALSE;
}

static void choose_size(const DelcoreVideoInfo *input, const DelcoreConvertSettings *settings,
                        DelcoreVideoInfo *output)
{
    const gint32 width = MAX(input->width - settings->left - settings->right, 1);
    const gint32 height = MAX(input->height - settings->top - settings->bottom, 1);
    const gboolean transposed = delcore_direction_is_transposed(settings->direction);

    output->width = transposed ? height : width;
    output->height = transposed ? width : height;
}

DelcoreOp *plan_operation_new(const char *name, const DelcoreVideoInfo *input,
                              DelcoreVideoInfo *output, const char *const *settings, GError **error)
{
    const Operation *operation = operations;
    Request request = {.input = input, .output = output};

    while (operation->name && !g_str_equal(operation->name, name))
        operation++;
    if (!operation->name) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "no operation \"%s\"; --help lists them", name);
        return NULL;
    }
    delcore_convert_settings_init(&request.settings.convert);
    delcore_blur_settings_init(&request.settings.blur);
    delcore_median_settings_init(&request.settings.median);
    delcore_debayer_settings_init(&request.settings.debayer);
    for (; *settings; settings++)
        if (!apply(operation, *settings, &request.settings, error))
            return NULL;
    if (output->width == 0)
        choose_size(input, &request.settings.convert, output);

    const gboolean resized = output->width != input->width || output->height != input->height;

    if ((resized && !operation->changes_size) ||
        (output->format != input->format && !operation->changes_format)) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID, "%s keeps the input's %s", name,
                    resized ? "size" : "format");
        return NULL;
    }
    return operation->create(&request, error);
}
