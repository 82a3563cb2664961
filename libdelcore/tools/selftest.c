/* delcore selftest: runs the checks and reports them. */
#include "libdelcore/tools/selftest.h"

#include "libdelcore/device/private.h"
#include "libdelcore/driver/driver.h"
#include "libdelcore/stream/choice.h"
#include "libdelcore/tools/device-commands.h"

#include <stdio.h>

#define BOARD_TIMEOUT_MS 2000
/* Emulated cores share the host with whatever else it runs. */
#define EMULATOR_TIMEOUT_MS 30000

typedef enum {
    PASSED,
    FAILED,
    SKIPPED,
} Verdict;

static const char *const verdict_names[] = {"passed", "failed", "skipped"};

static const struct {
    const char *name;
    gboolean (*run)(const Selftest *test, guint n_cores, Throughput *throughput, GError **error);
    guint n_cores;
} driver_checks[] = {
    {"sum-1-core", selftest_sum, 1},
    {"sum-2-cores", selftest_sum, 2},
    {"cancel", selftest_cancel, 1},
    {"inversion-1-core", selftest_inversion, 1},
    {"inversion-2-cores", selftest_inversion, 2},
};

typedef struct {
    /* NULL for text. */
    JsonBuilder *json;
    guint counts[G_N_ELEMENTS(verdict_names)];
} Report;

static void add_rate(JsonBuilder *json, const char *name, double rate)
{
    if (rate > 0)
        json_builder_add_double_value(json_builder_set_member_name(json, name), rate);
}

/* On a board, for a stream of this operation alone at 30 frames a second. */
static const char *foretell_auto(const Throughput *throughput)
{
    return throughput->bytes_agree &&
                   delcore_choice_prefers_dsp((gint64)(1e9 / throughput->frames_per_second),
                                              (gint64)(1e9 / throughput->cpu_frames_per_second),
                                              DELCORE_DEFAULT_INTERVAL_NS)
               ? "dsp"
               : "cpu";
}

/* @choice is NULL for a check that is not of an operation. */
static void report_check(Report *report, const char *name, Verdict verdict, const GError *error,
                         const Throughput *throughput, const char *choice)
{
    report->counts[verdict]++;
    if (report->json) {
        json_builder_begin_object(report->json);
        command_add_json_text(report->json, "name", name);
        command_add_json_text(report->json, "result", verdict_names[verdict]);
        command_add_json_text(report->json, "message", error ? error->message : NULL);
        add_rate(report->json, "megabytes_per_second", throughput->megabytes_per_second);
        add_rate(report->json, "frames_per_second", throughput->frames_per_second);
        add_rate(report->json, "cpu_frames_per_second", throughput->cpu_frames_per_second);
        if (throughput->frames_per_second > 0)
            json_builder_add_boolean_value(
                json_builder_set_member_name(report->json, "bytes_agree"), throughput->bytes_agree);
        if (choice)
            command_add_json_text(report->json, "auto", choice);
        json_builder_end_object(report->json);
        return;
    }
    printf("%-24s %s", name, verdict_names[verdict]);
    if (error)
        printf(": %s", error->message);
    if (throughput->megabytes_per_second > 0)
        printf("  %.0f MB/s", throughput->megabytes_per_second);
    if (throughput->frames_per_second > 0)
        printf("  bytes %s  %.1f frames/s (cpu: %.1f)",
               throughput->bytes_agree ? "agree" : "differ", throughput->frames_per_second,
               throughput->cpu_frames_per_second);
    if (choice)
        printf("  auto: %s", choice);
    putchar('\n');
    /* If a board hangs, its owner should see how far it got. */
    fflush(stdout);
}

static void run_checks(const Selftest *test, Report *report)
{
    for (gsize i = 0; i < G_N_ELEMENTS(driver_checks); i++) {
        g_autoptr(GError) error = NULL;
        Throughput throughput = {0};
        gboolean passed = driver_checks[i].run(test, driver_checks[i].n_cores, &throughput, &error);

        report_check(report, driver_checks[i].name, passed ? PASSED : FAILED, error, &throughput,
                     NULL);
    }
    for (guint i = 0; selftest_get_operation_name(i); i++) {
        g_autoptr(GError) error = NULL;
        Throughput throughput = {0};
        Verdict verdict = selftest_operation(test, i, &throughput, &error) ? PASSED : FAILED;

        /* Our kernels need the vendor's toolchain, which most owners of a board lack. */
        if (g_error_matches(error, DELCORE_ERROR, DELCORE_ERROR_FIRMWARE) &&
            !g_file_test(delcore_firmware_get_folder(), G_FILE_TEST_IS_DIR))
            verdict = SKIPPED;
        report_check(report, selftest_get_operation_name(i), verdict, error, &throughput,
                     foretell_auto(&throughput));
    }
}

static void begin_report(const Report *report, DelcoreBackend backend, gboolean emulated)
{
    if (!report->json) {
        printf("Back end: %s%s\n", delcore_backend_get_name(backend),
               emulated ? " (speeds are the host's, not a DSP's)" : "");
        return;
    }
    json_builder_begin_object(report->json);
    command_add_json_count(report->json, "version", 1);
    command_add_json_text(report->json, "backend", delcore_backend_get_name(backend));
    json_builder_add_boolean_value(json_builder_set_member_name(report->json, "emulated"),
                                   emulated);
    json_builder_begin_array(json_builder_set_member_name(report->json, "checks"));
}

static void end_report(const Report *report)
{
    if (!report->json) {
        printf("Passed %u, failed %u, skipped %u\n", report->counts[PASSED], report->counts[FAILED],
               report->counts[SKIPPED]);
        return;
    }
    json_builder_end_array(report->json);
    for (gsize i = 0; i < G_N_ELEMENTS(verdict_names); i++)
        command_add_json_count(report->json, verdict_names[i], report->counts[i]);
    json_builder_end_object(report->json);
    command_print_json(report->json);
}

int selftest_main(int argc, char **argv)
{
    g_auto(DeviceOptions) options = {0};
    g_autofree char *firmware_folder = NULL;
    const GOptionEntry entries[] = {
        {"test-firmware", 0, 0, G_OPTION_ARG_FILENAME, &firmware_folder,
         "The folder of sum.fw.bin and the like (on a board " DELCORE_BOARD_FIRMWARE_DIR ")",
         "DIR"},
        {0},
    };

    if (!device_options_parse(
            &options,
            "Checks jobs, cancelling and SDMA, then each kernel against the cpu "
            "back end,\nand says what auto would choose at 30 frames a second.\nExit status: 0 "
            "nothing failed, 1 something did, 2 bad usage.",
            entries, argc, argv))
        return DEVICE_STATUS_USAGE;

    g_autoptr(GError) error = NULL;
    g_autoptr(DelcoreDevice) device = delcore_device_open(options.backend, options.path, &error);
    g_autoptr(JsonBuilder) json = options.json ? json_builder_new() : NULL;
    gboolean emulated = device && delcore_device_is_emulated(device);
    Selftest test = {device, options.path,
                     firmware_folder || emulated ? firmware_folder : DELCORE_BOARD_FIRMWARE_DIR,
                     emulated ? EMULATOR_TIMEOUT_MS : BOARD_TIMEOUT_MS};
    Report report = {json, {0}};

    begin_report(&report, options.backend, emulated);
    report_check(&report, "open", device ? PASSED : FAILED, error, &(Throughput){0}, NULL);
    if (device)
        run_checks(&test, &report);
    end_report(&report);
    return report.counts[FAILED] ? DEVICE_STATUS_FAILED : DEVICE_STATUS_OK;
}
