/* delcore info: the back end, its hardware, and what is in the way. */
#include "dsp_kernels/host/kernels.h"
#include "libdelcore/device/private.h"
#include "libdelcore/tools/device-commands.h"

#include <stdio.h>

typedef struct {
    DelcoreBackend backend;
    gboolean board;
    /* NULL on cpu, or if it cannot be opened. */
    DelcoreDevice *device;
    /* The names of the kernels that the device has firmware for. */
    GPtrArray *kernels;
    GPtrArray *problems;
} Findings;

static void add_lines(GPtrArray *problems, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);

    for (char **line = lines; *line; line++)
        g_ptr_array_add(problems, g_strdup(*line));
}

static void find_kernels(Findings *findings)
{
    g_autoptr(GError) first_error = NULL;

    for (const DelcoreKernel *const *kernel = delcore_kernel_list(); *kernel; kernel++) {
        if (!(*kernel)->process_tile)
            continue;

        g_autoptr(DelcoreFirmware) firmware = delcore_firmware_find(
            findings->device, (*kernel)->name, first_error ? NULL : &first_error);

        if (firmware)
            g_ptr_array_add(findings->kernels, (char *)(*kernel)->name);
    }
    if (first_error)
        g_ptr_array_add(findings->problems,
                        g_strconcat("Filters run on the CPU: ", first_error->message, NULL));
}

static void investigate(Findings *findings, const char *path)
{
    g_autoptr(GError) error = NULL;

    if (findings->backend == DELCORE_BACKEND_CPU)
        return;

    g_autofree char *obstacles =
        findings->backend == DELCORE_BACKEND_DSP ? delcore_board_describe_obstacles(NULL) : NULL;

    findings->device = delcore_device_open(findings->backend, path, &error);
    /* The error of a failed open lists the obstacles itself. */
    if (error || obstacles)
        add_lines(findings->problems, error ? error->message : obstacles);
    if (findings->device)
        find_kernels(findings);
}

static void print_text(const Findings *findings)
{
    const DelcoreDevice *device = findings->device;

    printf("Back end:  %s%s\n", delcore_backend_get_name(findings->backend),
           device && findings->backend == DELCORE_BACKEND_DSP && delcore_device_is_emulated(device)
               ? " (emulated)"
               : "");
    printf("Board:     %s\n", findings->board ? "MCom-02" : "none");
    if (device) {
        const char *driver = delcore_device_get_driver_name(device);

        printf("Driver:    %s\n", driver ? driver : "too old to give its name");
        printf("Cores:     %u\n", delcore_device_get_n_cores(device));
        printf("XYRAM:     %" G_GSIZE_FORMAT " KiB in all\n",
               delcore_device_get_xyram_size(device) / 1024);
        printf("PRAM:      %" G_GSIZE_FORMAT " KiB a core\n",
               delcore_device_get_pram_size(device) / 1024);
        printf("Firmware: ");
        for (guint i = 0; i < findings->kernels->len; i++)
            printf(" %s", (const char *)findings->kernels->pdata[i]);
        puts(findings->kernels->len ? "" : " none");
    }
    if (findings->problems->len)
        puts("\nIn the way:");
    for (guint i = 0; i < findings->problems->len; i++)
        printf("  %s\n", (const char *)findings->problems->pdata[i]);
}

static void add_list(JsonBuilder *builder, const char *name, const GPtrArray *texts)
{
    json_builder_set_member_name(builder, name);
    json_builder_begin_array(builder);
    for (guint i = 0; i < texts->len; i++) {
        g_autofree char *valid = g_utf8_make_valid(texts->pdata[i], -1);

        json_builder_add_string_value(builder, valid);
    }
    json_builder_end_array(builder);
}

static void print_json(const Findings *findings)
{
    g_autoptr(JsonBuilder) builder = json_builder_new();
    const DelcoreDevice *device = findings->device;

    json_builder_begin_object(builder);
    command_add_json_count(builder, "version", 1);
    command_add_json_text(builder, "backend", delcore_backend_get_name(findings->backend));
    json_builder_add_boolean_value(json_builder_set_member_name(builder, "board"), findings->board);
    if (device) {
        json_builder_add_boolean_value(json_builder_set_member_name(builder, "emulated"),
                                       delcore_device_is_emulated(device));
        command_add_json_text(builder, "driver", delcore_device_get_driver_name(device));
        command_add_json_count(builder, "hardware_id", delcore_device_get_hardware_id(device));
        command_add_json_count(builder, "cores", delcore_device_get_n_cores(device));
        command_add_json_count(builder, "xyram_bytes", delcore_device_get_xyram_size(device));
        command_add_json_count(builder, "pram_bytes", delcore_device_get_pram_size(device));
        add_list(builder, "firmware", findings->kernels);
    }
    add_list(builder, "problems", findings->problems);
    json_builder_end_object(builder);
    command_print_json(builder);
}

int info_main(int argc, char **argv)
{
    g_auto(DeviceOptions) options = {0};

    if (!device_options_parse(&options,
                              "Shows the back end and its hardware, and on a board what is in the "
                              "DSP's way.\nExit status: 0 nothing is, 1 something is, 2 bad usage.",
                              NULL, argc, argv))
        return DEVICE_STATUS_USAGE;

    g_autoptr(GPtrArray) kernels = g_ptr_array_new();
    g_autoptr(GPtrArray) problems = g_ptr_array_new_with_free_func(g_free);
    Findings findings = {options.backend, delcore_board_is_present(NULL), NULL, kernels, problems};

    investigate(&findings, options.path);
    if (options.json)
        print_json(&findings);
    else
        print_text(&findings);
    delcore_device_unref(findings.device);
    return problems->len ? DEVICE_STATUS_FAILED : DEVICE_STATUS_OK;
}
