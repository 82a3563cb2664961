/* delcore plan: how an operation is cut into tiles, and what that moves through DDR. */
#include "libdelcore/stream/plan.h"
#include "libdelcore/stream/graph.h"
#include "libdelcore/tools/device-commands.h"
#include "libdelcore/tools/plan-order.h"

#include <stdio.h>

typedef struct {
    const PlanOrder *order;
    DelcoreGraph graph;
    GPtrArray *stores; /* in the order in which passes first use them */
} Report;

static PlanMedium *get_medium(const GArray *media, guint index)
{
    return &g_array_index(media, PlanMedium, index);
}

/* No step is run, so a frame needs no memory: its address only tells whose it is. */
static DelcoreFrame make_frame(PlanMedium *medium)
{
    return (DelcoreFrame){
        .planes = {{.data = (guint8 *)medium,
                    .size = (gsize)MIN(plan_medium_count_bytes(medium), G_MAXSIZE)}}};
}

static DelcoreRequest *make_request(const PlanOrder *order, gboolean is_in_place)
{
    DelcoreRequest *request = delcore_request_new();

    for (guint i = 0; i < order->inputs->len; i++) {
        const DelcoreFrame frame = make_frame(get_medium(order->inputs, i));

        for (guint k = 0; k < plan_medium_count_frames(get_medium(order->inputs, i)); k++)
            delcore_request_add_input(request, &frame);
    }
    for (guint i = 0; i < order->outputs->len; i++) {
        const DelcoreFrame frame =
            make_frame(get_medium(is_in_place ? order->inputs : order->outputs, i));

        for (guint k = 0; k < plan_medium_count_frames(get_medium(order->outputs, i)); k++)
            delcore_request_add_output(request, &frame);
    }
    if (order->outputs->len == 0)
        delcore_request_add_output(request, NULL);
    return request;
}

/* The plan of a step, or NULL if it is a task for the host. */
static const DelcorePlan *get_plan(const DelcoreStep *step)
{
    return step->pass ? delcore_pass_get_plan(step->pass, DELCORE_PLAN_DSP, 0, 0) : NULL;
}

static guint64 count_dma_bytes(const Report *report)
{
    guint64 bytes = 0;

    for (guint i = 0; i < report->graph.steps->len; i++) {
        const DelcorePlan *plan = get_plan(delcore_graph_get_step(&report->graph, i));

        bytes += plan && plan->fits ? plan->bytes : 0;
    }
    return bytes;
}

static double get_ratio(const Report *report)
{
    const PlanOrder *order = report->order;
    guint64 least = 0;

    for (guint i = 0; i < order->inputs->len; i++)
        least += plan_medium_count_bytes(get_medium(order->inputs, i));
    for (guint i = 0; i < order->outputs->len; i++)
        least += plan_medium_count_bytes(get_medium(order->outputs, i));
    return (double)count_dma_bytes(report) / (double)least;
}

/* One of several has its number, which is its pad's. */
static char *name_medium(const char *role, const GArray *media, guint index)
{
    return media->len > 1 ? g_strdup_printf("%s %u", role, index) : g_strdup(role);
}

static char *name_surface(const Report *report, const DelcoreSurface *surface)
{
    const GArray *inputs = report->order->inputs, *outputs = report->order->outputs;
    guint index = 0;

    if (surface->store) {
        if (!g_ptr_array_find(report->stores, surface->store, &index)) {
            index = report->stores->len;
            g_ptr_array_add(report->stores, surface->store);
        }
        return g_strdup_printf("store %u", index);
    }

    const PlanMedium *medium = (const PlanMedium *)surface->frame->planes[0].data;

    for (guint i = 0; i < inputs->len; i++)
        if (medium == get_medium(inputs, i))
            return name_medium("input", inputs, i);
    return name_medium("output", outputs, (guint)(medium - get_medium(outputs, 0)));
}

static void print_media(const char *role, const GArray *media)
{
    for (guint i = 0; i < media->len; i++) {
        const PlanMedium *medium = get_medium(media, i);
        g_autofree char *name = name_medium(role, media, i);
        g_autofree char *label = g_strconcat(name, ":", NULL);

        printf("%-15s%s %dx%d, %" G_GUINT64_FORMAT " bytes\n", label,
               plan_medium_get_format(medium),
               medium->is_audio ? medium->audio.channels : medium->video.width,
               medium->is_audio ? medium->n_samples : medium->video.height,
               plan_medium_count_bytes(medium));
    }
}

static void print_pass(const Report *report, const DelcoreStep *step, guint number)
{
    const DelcorePlan *plan = get_plan(step);
    g_autofree char *label = g_strdup_printf("Pass %u:", number);

    printf("%-15s%s\n  Surfaces:    ", label,
           step->pass->title ? step->pass->title : step->pass->kernel->name);
    for (guint i = 0; i < step->n_surfaces; i++) {
        g_autofree char *name = name_surface(report, &step->surfaces[i]);

        printf("%s%s", i == step->pass->n_inputs ? (i ? " to " : "to ") : i ? ", " : "", name);
    }
    if (!plan->fits) {
        puts("\n  Runs on the CPU: not even its smallest tile fits XYRAM");
        return;
    }
    printf("\n  Tiles:       %u of at most %dx%d\n", plan->tiles->len, plan->tile_width,
           plan->tile_height);
    printf("  XYRAM:       %d of %d bytes: parameters %d, scratch %d, input 2 x %d, "
           "output 2 x %d\n",
           plan->arena_used, DELCORE_ARENA_SIZE, plan->scratch_offset, plan->scratch_size,
           plan->input_slot_size, plan->output_slot_size);
    printf("  Descriptors: %u\n", plan->n_descriptors);
    printf("  Bytes:       %" G_GUINT64_FORMAT "\n", plan->bytes);
}

static void print_text(const Report *report)
{
    print_media("Input", report->order->inputs);
    print_media("Output", report->order->outputs);
    for (guint i = 0, number = 1; i < report->graph.steps->len; i++)
        if (delcore_graph_get_step(&report->graph, i)->pass)
            print_pass(report, delcore_graph_get_step(&report->graph, i), number++);
    printf("SDMA moves:    %" G_GUINT64_FORMAT " bytes, %.3f times input plus output\n",
           count_dma_bytes(report), get_ratio(report));
}

static void add_medium(JsonBuilder *builder, const PlanMedium *medium)
{
    json_builder_begin_object(builder);
    command_add_json_text(builder, "format", plan_medium_get_format(medium));
    if (medium->is_audio) {
        command_add_json_count(builder, "channels", medium->audio.channels);
        command_add_json_count(builder, "samples", medium->n_samples);
    } else {
        command_add_json_count(builder, "width", medium->video.width);
        command_add_json_count(builder, "height", medium->video.height);
    }
    command_add_json_count(builder, "bytes", (gint64)plan_medium_count_bytes(medium));
    json_builder_end_object(builder);
}

/* The first under one name, and all of them under the other. */
static void add_media(JsonBuilder *builder, const char *first, const char *all, const GArray *media)
{
    if (media->len > 0)
        add_medium(json_builder_set_member_name(builder, first), get_medium(media, 0));
    json_builder_begin_array(json_builder_set_member_name(builder, all));
    for (guint i = 0; i < media->len; i++)
        add_medium(builder, get_medium(media, i));
    json_builder_end_array(builder);
}

static void add_surfaces(JsonBuilder *builder, const char *member, const Report *report,
                         const DelcoreSurface *surfaces, guint count)
{
    json_builder_begin_array(json_builder_set_member_name(builder, member));
    for (guint i = 0; i < count; i++) {
        g_autofree char *name = name_surface(report, &surfaces[i]);

        json_builder_add_string_value(builder, name);
    }
    json_builder_end_array(builder);
}

static void add_pass(JsonBuilder *builder, const Report *report, const DelcoreStep *step)
{
    const DelcorePass *pass = step->pass;
    const DelcorePlan *plan = get_plan(step);

    json_builder_begin_object(builder);
    command_add_json_text(builder, "kernel", pass->title ? pass->title : pass->kernel->name);
    add_surfaces(builder, "reads", report, step->surfaces, pass->n_inputs);
    add_surfaces(builder, "writes", report, step->surfaces + pass->n_inputs, pass->n_outputs);
    json_builder_add_boolean_value(json_builder_set_member_name(builder, "fits"), plan->fits);
    if (plan->fits) {
        command_add_json_count(builder, "tiles", plan->tiles->len);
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
    add_media(builder, "input", "inputs", report->order->inputs);
    add_media(builder, "output", "outputs", report->order->outputs);
    json_builder_begin_array(json_builder_set_member_name(builder, "passes"));
    for (guint i = 0; i < report->graph.steps->len; i++)
        if (delcore_graph_get_step(&report->graph, i)->pass)
            add_pass(builder, report, delcore_graph_get_step(&report->graph, i));
    json_builder_end_array(builder);
    command_add_json_count(builder, "dma_bytes", (gint64)count_dma_bytes(report));
    json_builder_add_double_value(json_builder_set_member_name(builder, "ratio"),
                                  get_ratio(report));
    json_builder_end_object(builder);
    command_print_json(builder);
}

static gboolean report_on(const PlanOperation *operation, PlanOrder *order, gboolean json,
                          GError **error)
{
    g_autoptr(DelcoreOp) op = operation->create(order, error);

    if (!op)
        return FALSE;

    g_autoptr(DelcoreRequest) request = make_request(order, operation->shape == PLAN_IN_PLACE);
    g_autoptr(GPtrArray) stores = g_ptr_array_new();
    Report report = {.order = order, .stores = stores};

    delcore_graph_init(&report.graph);
    report.graph.is_for_jobs = TRUE;

    const gboolean is_declared = delcore_graph_declare(&report.graph, op, request, error);

    if (is_declared)
        (json ? print_json : print_text)(&report);
    delcore_graph_clear(&report.graph);
    return is_declared;
}

int plan_main(int argc, char **argv)
{
    g_autoptr(GOptionContext) context =
        g_option_context_new("OPERATION INPUT... [OUTPUT...] [NAME=VALUE...]");
    g_autofree char *format = NULL, *operations = plan_order_describe_all();
    g_autoptr(GError) error = NULL;
    gboolean json;
    const GOptionEntry entries[] = {
        {"format", 0, 0, G_OPTION_ARG_STRING, &format, "text (the default) or json", "FORMAT"},
        {0},
    };

    g_option_context_set_summary(
        context, "Shows how the DSP would do one frame: tiles, XYRAM, SDMA descriptors and bytes "
                 "moved.\nINPUT is such as NV12:1920x1080. OUTPUT is a format, a size or both. "
                 "AUDIO is such as\nF32:2x1024, for 2 channels of 1024 samples. No "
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

    const PlanOperation *operation = plan_operation_find(argv[1], &error);
    PlanOrder order;

    if (operation) {
        if (plan_order_read(&order, operation, (const char *const *)argv + 2, &error))
            report_on(operation, &order, json, &error);
        plan_order_clear(&order, operation);
    }
    return error ? command_fail(DEVICE_STATUS_USAGE, "%s", error->message) : DEVICE_STATUS_OK;
}
