/* delcore plan: how an operation is cut into tiles, and what that moves through DDR. */
#include "libdelcore/stream/plan.h"
#include "libdelcore/ops/format.h"
#include "libdelcore/stream/graph.h"
#include "libdelcore/tools/device-commands.h"
#include "libdelcore/tools/plan-operations.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    const char *kernel;
    guint n_tiles;
    DelcorePlan plan; /* without its tiles */
} PassReport;

typedef struct {
    DelcoreVideoInfo input, output;
    GArray *passes; /* of PassReport */
    guint64 bytes;
} Report;

static gboolean read_size(const char *text, DelcoreVideoInfo *info)
{
    g_auto(GStrv) sides = g_strsplit(text, "x", -1);
    guint64 width, height;

    if (g_strv_length(sides) != 2 ||
        !g_ascii_string_to_unsigned(sides[0], 10, 1, DELCORE_MAX_SIZE, &width, NULL) ||
        !g_ascii_string_to_unsigned(sides[1], 10, 1, DELCORE_MAX_SIZE, &height, NULL))
        return FALSE;
    info->width = (gint32)width;
    info->height = (gint32)height;
    return TRUE;
}

/* FORMAT:WxH, or unless @needs_both either alone. */
static gboolean read_picture(const char *text, gboolean needs_both, DelcoreVideoInfo *info)
{
    g_auto(GStrv) parts = g_strsplit(text, ":", 2);

    if (g_strv_length(parts) == 2
            ? delcore_format_from_name(parts[0], &info->format) && read_size(parts[1], info)
            : !needs_both &&
                  (delcore_format_from_name(text, &info->format) || read_size(text, info)))
        return TRUE;
    return command_fail(FALSE,
                        "\"%s\" is not a picture such as NV12:1920x1080, in one of the elements' "
                        "formats and with sides from 1 to %d",
                        text, DELCORE_MAX_SIZE);
}

/* Chroma's siting decides which samples a tile needs. These are GStreamer's defaults. */
static void assume_colours(const DelcoreVideoInfo *input, DelcoreVideoInfo *info)
{
    info->cosited_x = input->height > 576;
    info->matrix = input->height > 576 ? DELCORE_MATRIX_BT709 : DELCORE_MATRIX_BT601;
}

static void note_pass(Report *report, DelcorePass *pass)
{
    const DelcorePlan *plan = delcore_pass_get_plan(pass, DELCORE_PLAN_DSP, 0, 0);
    PassReport entry = {pass->kernel->name, plan->tiles->len, *plan};

    entry.plan.tiles = NULL;
    g_array_append_val(report->passes, entry);
    report->bytes += plan->fits ? plan->bytes : 0;
}

static gboolean find_passes(Report *report, DelcoreOp *op, GError **error)
{
    g_autoptr(DelcoreRequest) request = delcore_request_new();
    g_auto(DelcoreGraph) graph;

    delcore_graph_init(&graph);
    graph.is_for_jobs = TRUE;
    for (guint i = 0; i < delcore_format_count_frames(report->input.format); i++)
        delcore_request_add_input(request, &(DelcoreFrame){0});
    for (guint i = 0; i < delcore_format_count_frames(report->output.format); i++)
        delcore_request_add_output(request, &(DelcoreFrame){0});
    if (!delcore_graph_declare(&graph, op, request, error))
        return FALSE;
    for (guint i = 0; i < graph.steps->len; i++)
        if (delcore_graph_get_step(&graph, i)->pass)
            note_pass(report, delcore_graph_get_step(&graph, i)->pass);
    return TRUE;
}

static guint64 count_bytes(const DelcoreVideoInfo *info)
{
    guint64 bytes = 0;

    for (guint frame = 0; frame < delcore_format_count_frames(info->format); frame++) {
        const DelcoreLayout layout = delcore_video_info_get_frame_layout(info, frame);

        for (guint i = 0; i < layout.n_planes; i++)
            bytes += (guint64)layout.planes[i].row_bytes * layout.planes[i].rows;
    }
    return bytes;
}

static double get_ratio(const Report *report)
{
    return (double)report->bytes /
           (double)(count_bytes(&report->input) + count_bytes(&report->output));
}

static void print_picture(const char *label, const DelcoreVideoInfo *info)
{
    printf("%-15s%s %dx%d, %" G_GUINT64_FORMAT " bytes\n", label,
           delcore_format_get_name(info->format), info->width, info->height, count_bytes(info));
}

static void print_text(const Report *report)
{
    print_picture("Input:", &report->input);
    print_picture("Output:", &report->output);
    for (guint i = 0; i < report->passes->len; i++) {
        const PassReport *pass = &g_array_index(report->passes, PassReport, i);
        const DelcorePlan *plan = &pass->plan;

        printf("Pass %u:        %s\n", i + 1, pass->kernel);
        if (!plan->fits) {
            puts("  Runs on the CPU: not even its smallest tile fits XYRAM");
            continue;
        }
        printf("  Tiles:       %u of at most %dx%d\n", pass->n_tiles, plan->tile_width,
               plan->tile_height);
        printf("  XYRAM:       %d of %d bytes: parameters %d, scratch %d, input 2 x %d, "
               "output 2 x %d\n",
               plan->arena_used, DELCORE_ARENA_SIZE, plan->scratch_offset, plan->scratch_size,
               plan->input_slot_size, plan->output_slot_size);
        printf("  Descriptors: %u\n", plan->n_descriptors);
        printf("  Bytes:       %" G_GUINT64_FORMAT "\n", plan->bytes);
    }
    printf("SDMA moves:    %" G_GUINT64_FORMAT " bytes, %.3f times input plus output\n",
           report->bytes, get_ratio(report));
}

static void add_picture(JsonBuilder *builder, const char *name, const DelcoreVideoInfo *info)
{
    json_builder_begin_object(json_builder_set_member_name(builder, name));
    command_add_json_text(builder, "format", delcore_format_get_name(info->format));
    command_add_json_count(builder, "width", info->width);
    command_add_json_count(builder, "height", info->height);
    command_add_json_count(builder, "bytes", (gint64)count_bytes(info));
    json_builder_end_object(builder);
}

static void add_pass(JsonBuilder *builder, const PassReport *pass)
{
    const DelcorePlan *plan = &pass->plan;

    json_builder_begin_object(builder);
    command_add_json_text(builder, "kernel", pass->kernel);
    json_builder_add_boolean_value(json_builder_set_member_name(builder, "fits"), plan->fits);
    if (plan->fits) {
        command_add_json_count(builder, "tiles", pass->n_tiles);
        command_add_json_count(builder, "tile_width", plan->tile_width);
        command_add_json_count(builder, "tile_height", plan->tile_height);
        command_add_json_count(builder, "xyram_bytes", plan->arena_used);
        command_add_json_count(builder, "parameter_bytes", plan->scratch_offset);
        command_add_json_count(builder, "scratch_bytes", plan->scratch_size);
        command_add_json_count(builder, "input_slot_bytes", plan->input_slot_size);
        command_add_json_count(builder, "output_slot_bytes", plan->output_slot_size);
        command_add_json_count(builder, "descriptors", plan->n_descriptors);
        command_add_json_count(builder, "dma_bytes", (gint64)plan->bytes);
    }
    json_builder_end_object(builder);
}

static void print_json(const Report *report)
{
    g_autoptr(JsonBuilder) builder = json_builder_new();

    json_builder_begin_object(builder);
    command_add_json_count(builder, "version", 1);
    add_picture(builder, "input", &report->input);
    add_picture(builder, "output", &report->output);
    json_builder_begin_array(json_builder_set_member_name(builder, "passes"));
    for (guint i = 0; i < report->passes->len; i++)
        add_pass(builder, &g_array_index(report->passes, PassReport, i));
    json_builder_end_array(builder);
    command_add_json_count(builder, "dma_bytes", (gint64)report->bytes);
    json_builder_add_double_value(json_builder_set_member_name(builder, "ratio"),
                                  get_ratio(report));
    json_builder_end_object(builder);
    command_print_json(builder);
}

int plan_main(int argc, char **argv)
{
    g_autoptr(GOptionContext) context =
        g_option_context_new("OPERATION INPUT [OUTPUT] [NAME=VALUE...]");
    g_autofree char *format = NULL, *operations = plan_operations_describe();
    g_autoptr(GError) error = NULL;
    gboolean json;
    const GOptionEntry entries[] = {
        {"format", 0, 0, G_OPTION_ARG_STRING, &format, "text (the default) or json", "FORMAT"},
        {0},
    };

    g_option_context_set_summary(
        context, "Shows how the DSP would do one frame: tiles, XYRAM, SDMA descriptors and bytes "
                 "moved.\nINPUT is such as NV12:1920x1080. OUTPUT is a format, a size or both. No "
                 "device is opened.\nExit status: 0, or 2 for bad usage.");
    g_option_context_set_description(context, operations);
    g_option_context_add_main_entries(context, entries, NULL);
    if (!g_option_context_parse(context, &argc, &argv, &error))
        return command_fail(DEVICE_STATUS_USAGE, "%s", error->message);
    if (!device_format_parse(format, &json))
        return DEVICE_STATUS_USAGE;
    if (argc < 3)
        return command_fail(DEVICE_STATUS_USAGE,
                            "give an operation and its input, as in: convert NV12:1920x1080 BGRx");

    g_autoptr(GArray) passes = g_array_new(FALSE, FALSE, sizeof(PassReport));
    const gboolean has_output = argc > 3 && !strchr(argv[3], '=');
    Report report = {.passes = passes};

    if (!read_picture(argv[2], TRUE, &report.input))
        return DEVICE_STATUS_USAGE;
    report.output.format = report.input.format;
    if (has_output && !read_picture(argv[3], FALSE, &report.output))
        return DEVICE_STATUS_USAGE;
    assume_colours(&report.input, &report.input);
    assume_colours(&report.input, &report.output);

    g_autoptr(DelcoreOp) op = plan_operation_new(
        argv[1], &report.input, &report.output, (const char *const *)argv + 3 + has_output, &error);

    if (!op || !find_passes(&report, op, &error))
        return command_fail(DEVICE_STATUS_USAGE, "%s", error->message);
    (json ? print_json : print_text)(&report);
    return DEVICE_STATUS_OK;
}
