#include "libdelcore/ops/user-kernel.h"

#include "libdelcore/device/private.h"
#include "libdelcore/ops/format.h"
#include "libdelcore/stream/graph.h"

#include <math.h>
#include <string.h>

typedef struct {
    DelcoreOp op;
    char *name;
    DelcoreFirmware *for_emulator, *for_dsp;
} UserOp;

DelcoreKernelModel delcore_kernel_model_of(DelcoreFormat format)
{
    const DelcoreFamily family = delcore_format_get_info(format)->family;

    return family == DELCORE_FAMILY_GRAY  ? DELCORE_KERNEL_GRAY
           : family == DELCORE_FAMILY_YUV ? DELCORE_KERNEL_YUV
                                          : DELCORE_KERNEL_RGB;
}

gboolean delcore_user_kernel_takes_format(const DelcoreUserKernel *kernel, DelcoreFormat format)
{
    const guint32 models = kernel->code->info->models;

    return delcore_format_suits(format, DELCORE_USE_BYTES) &&
           (!models || models & delcore_kernel_model_of(format));
}

void delcore_user_kernel_settings_init(DelcoreUserKernelSettings *settings)
{
    *settings = (DelcoreUserKernelSettings){.amount = 1};
}

static void describe_tile(const DelcorePass *pass, DelcoreTileNeeds *tile)
{
    const UserParams *params = pass->params;

    for (gint32 i = 0; i < params->n_packings; i++) {
        const Packing *packing = &params->packings[i];
        const DelcoreRect samples[] = {
            user_find_source(params, packing, tile->rect),
            rect_subsample(tile->rect, packing->x_shift, packing->y_shift)};

        for (guint port = 0; port < G_N_ELEMENTS(samples); port++) {
            DelcoreRect *window = &tile->windows[port][packing->plane];

            *window = rect_union(*window, packing_window(packing, samples[port]));
        }
    }
    tile->scratch_size = user_count_scratch(params, tile->rect);
}

static gboolean declare(DelcoreOp *op, DelcoreGraph *graph, const DelcoreFrame *inputs,
                        const DelcoreFrame *const *outputs, G_GNUC_UNUSED GError **error)
{
    const UserOp *self = (UserOp *)op;

    op->pass.firmware = graph->is_for_board ? self->for_dsp : self->for_emulator;
    delcore_graph_add_pass(graph, &op->pass,
                           DELCORE_SURFACES({.frame = inputs}, {.frame = outputs[0]}));
    return TRUE;
}

static void finalize(DelcoreOp *op)
{
    UserOp *self = (UserOp *)op;

    delcore_firmware_free(self->for_emulator);
    delcore_firmware_free(self->for_dsp);
    g_free(self->name);
}

static gboolean check_settings(const DelcoreUserKernel *kernel, DelcoreFormat format,
                               const DelcoreUserKernelSettings *settings, GError **error)
{
    const guint n_params = kernel->code->info->n_params;
    gboolean in_range = fabs(settings->amount) <= G_MAXFLOAT;

    for (guint i = 0; i < MIN(settings->n_params, n_params); i++)
        in_range &= fabs(settings->params[i]) <= G_MAXFLOAT;
    if (!delcore_user_kernel_takes_format(kernel, format))
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID, "the kernel %s does not take %s",
                    kernel->name, delcore_format_get_name(format));
    else if (settings->n_params > n_params)
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "too many params for the kernel %s: it takes %u, not %u", kernel->name,
                    n_params, settings->n_params);
    else if (settings->table_size > DELCORE_KERNEL_MAX_TABLE)
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "the table has %" G_GSIZE_FORMAT " bytes; the limit is %d",
                    settings->table_size, DELCORE_KERNEL_MAX_TABLE);
    else if (!in_range)
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "a kernel's params and amount must be finite, and fit a float");
    else
        return TRUE;
    return FALSE;
}

void delcore_kernel_fill_params(const KernelCode *code, const DelcoreUserKernelSettings *settings,
                                UserParams *params)
{
    for (guint i = 0; i < DELCORE_KERNEL_MAX_PARAMS; i++)
        params->values[i] =
            i < settings->n_params ? (float)settings->params[i] : code->info->defaults[i];
    params->amount = (float)settings->amount;
    params->table_size = (gint32)settings->table_size;
    if (settings->table_size > 0)
        memcpy(params->table, settings->table, settings->table_size);
}

static UserHostParams *make_params(const KernelCode *code, const DelcoreVideoInfo *video,
                                   const DelcoreUserKernelSettings *settings)
{
    const DelcoreFormatInfo *format = delcore_format_get_info(video->format);
    UserHostParams *host = g_new0(UserHostParams, 1);

    host->cpu_function = code->function;
    host->params = (UserParams){.width = video->width,
                                .height = video->height,
                                .stored_area = delcore_video_info_get_stored_area(video),
                                .model = delcore_kernel_model_of(video->format),
                                .halo = code->info->halo,
                                .scratch = code->info->scratch,
                                .n_packings = format->n_packings};
    memcpy(host->params.packings, format->packings, sizeof format->packings);
    delcore_kernel_fill_params(code, settings, &host->params);
    return host;
}

/* Without an image of its own, a board refuses the emulator's, under a name that says why. */
static DelcoreFirmware *make_dsp_firmware(const DelcoreUserKernel *kernel)
{
    if (kernel->code->dsp_image)
        return delcore_firmware_new_take(g_bytes_ref(kernel->code->dsp_image), kernel->name);

    g_autofree char *name = g_strdup_printf(
        "%s, which has no DSP code (%s)", kernel->name,
        kernel->code->dsp_obstacle ? kernel->code->dsp_obstacle
                                   : "build it with this release and the vendor's toolchain");

    return delcore_firmware_new_take(g_bytes_ref(kernel->code->emulator_image), name);
}

DelcoreOp *delcore_op_new_user_kernel(const DelcoreUserKernel *kernel,
                                      const DelcoreVideoInfo *video,
                                      const DelcoreUserKernelSettings *settings, GError **error)
{
    static const DelcoreOpClass klass = {.declare = declare, .finalize = finalize};
    DelcoreUserKernelSettings defaults;

    delcore_user_kernel_settings_init(&defaults);
    if (!settings)
        settings = &defaults;
    if (!delcore_video_info_check(video, "picture", error) ||
        !check_settings(kernel, video->format, settings, error))
        return NULL;

    const KernelCode *code = kernel->code;
    const DelcoreLayout layout = delcore_video_info_get_layout(video);
    UserOp *self = g_new0(UserOp, 1);

    self->name = g_strdup(kernel->name);
    self->for_emulator = delcore_firmware_new_take(g_bytes_ref(code->emulator_image), self->name);
    self->for_dsp = make_dsp_firmware(kernel);
    self->op.klass = &klass;
    self->op.n_inputs = 1;
    self->op.pass = (DelcorePass){.kernel = &code->kernel,
                                  .may_hang = TRUE,
                                  .title = self->name,
                                  .n_inputs = 1,
                                  .n_outputs = 1,
                                  .layouts = {layout, layout},
                                  .area = delcore_video_info_get_stored_area(video),
                                  .align_x = 8,
                                  .align_y = 2,
                                  .describe_tile = describe_tile,
                                  .params = make_params(code, video, settings),
                                  .params_size = sizeof(UserHostParams)};
    return &self->op;
}
