/* delcore kernel check: runs a kernel in a child process, which may crash or hang. */
#include "libdelcore/tools/kernel/kernel.h"
#include "libdelcore/tools/kernel/probe.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

/* Odd, and small enough to be one tile. */
#define PICTURE_WIDTH 75
#define PICTURE_HEIGHT 41

static const DelcoreFormat formats[] = {DELCORE_FORMAT_GRAY8, DELCORE_FORMAT_I420,
                                        DELCORE_FORMAT_Y42B, DELCORE_FORMAT_Y444,
                                        DELCORE_FORMAT_RGB};
static const struct {
    gint32 width, height;
} tile_sizes[] = {{PICTURE_WIDTH, PICTURE_HEIGHT}, {32, 16}, {24, 6}, {8, 2}, {1, 1}};

typedef struct {
    const DelcoreUserKernel *kernel;
    DelcoreUserKernelSettings settings;
    gdouble timeout; /* in seconds */
} Check;

/* Ends the process after so much processor time, so that a busy machine is not taken for a hang. */
static void set_watchdog(gdouble seconds)
{
    const gint64 microseconds = (gint64)(seconds * G_USEC_PER_SEC);
    const struct itimerval timer = {
        .it_value = {microseconds / G_USEC_PER_SEC, microseconds % G_USEC_PER_SEC}};

    setitimer(ITIMER_VIRTUAL, &timer, NULL);
}

static gboolean check_single_tiles(const Check *check, DelcoreFormat format, GError **error)
{
    for (gsize i = 0; i < 2 * G_N_ELEMENTS(tile_sizes); i++) {
        set_watchdog(check->timeout);
        if (!kernel_probe(check->kernel->code, &check->settings, format, tile_sizes[i / 2].width,
                          tile_sizes[i / 2].height, i % 2, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean filter(DelcoreOp *op, const DelcoreStreamConfig *config,
                       const DelcoreVideoInfo *video, guint8 *from, guint8 *to, GError **error)
{
    g_autoptr(DelcoreStream) stream = delcore_stream_new(config, error);
    DelcoreFrame input, output;

    delcore_video_info_lay_out(video, from, &input);
    delcore_video_info_lay_out(video, to, &output);
    return stream && delcore_stream_run(stream, op, &input, 1, &output, error);
}

static gboolean check_tilings(const Check *check, DelcoreOp *op, const DelcoreVideoInfo *video,
                              GError **error)
{
    DelcoreFrame frame;
    const gsize size = delcore_video_info_lay_out(video, NULL, &frame);
    g_autofree guint8 *input = g_malloc(size);
    g_autofree guint8 *first = g_malloc0(size);
    g_autofree guint8 *other = g_malloc0(size);
    g_autoptr(GRand) noise = g_rand_new_with_seed(1);

    for (gsize i = 0; i < size; i++)
        input[i] = g_rand_int(noise);
    /* The planner makes no tile as small as the last size. */
    for (gsize i = 0; i + 1 < G_N_ELEMENTS(tile_sizes); i++) {
        const DelcoreStreamConfig config = {.backend = DELCORE_BACKEND_EMULATOR,
                                            .timeout_ms = G_MAXUINT,
                                            .no_fallback = TRUE,
                                            .max_tile_width = tile_sizes[i].width,
                                            .max_tile_height = tile_sizes[i].height};

        set_watchdog(check->timeout);
        if (!filter(op, &config, video, input, i ? other : first, error))
            return FALSE;
        if (i > 0 && memcmp(first, other, size) != 0)
            return KERNEL_FAIL(error,
                               "the result depends on the tiling: tiles of %dx%d give another "
                               "picture than larger ones; add the plane's x and y to positions",
                               tile_sizes[i].width, tile_sizes[i].height);
    }
    return TRUE;
}

static int check_formats(const Check *check)
{
    g_setenv("DELCORE_EMULATOR", "strict", TRUE);
    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++) {
        const DelcoreVideoInfo video = {
            .format = formats[i], .width = PICTURE_WIDTH, .height = PICTURE_HEIGHT};
        const char *name = delcore_format_get_name(formats[i]);
        g_autoptr(GError) error = NULL;

        if (!delcore_user_kernel_takes_format(check->kernel, formats[i]))
            continue;

        g_autoptr(DelcoreOp) op =
            delcore_op_new_user_kernel(check->kernel, &video, &check->settings, &error);

        if (!op)
            return command_fail(KERNEL_STATUS_USAGE, "%s", error->message);
        if (!check_single_tiles(check, formats[i], &error) ||
            !check_tilings(check, op, &video, &error))
            return command_fail(KERNEL_STATUS_FAILED, "%s fails on %s: %s", check->kernel->name,
                                name, error->message);
        printf("%-5s ok\n", name);
        fflush(stdout);
    }
    return KERNEL_STATUS_OK;
}

static int check_in_child(const Check *check)
{
    const char *name = check->kernel->name;
    int status;

    signal(SIGCHLD, SIG_DFL);

    const pid_t child = fork();

    if (child == 0) {
        /* Whoever started the command may ignore it. */
        signal(SIGVTALRM, SIG_DFL);
        /* A sanitizer's handler would hide the signal from the parent. */
        signal(SIGSEGV, SIG_DFL);
        signal(SIGFPE, SIG_DFL);
        _exit(check_formats(check));
    }
    if (child < 0 || waitpid(child, &status, 0) < 0)
        return command_fail(KERNEL_STATUS_FAILED, "cannot run %s: %s", name, g_strerror(errno));
    if (WIFEXITED(status))
        return WEXITSTATUS(status);
    if (WTERMSIG(status) == SIGVTALRM)
        return command_fail(KERNEL_STATUS_FAILED,
                            "%s hangs: at most %dx%d pixels took over %g s of processor time", name,
                            PICTURE_WIDTH, PICTURE_HEIGHT, check->timeout);
    return command_fail(KERNEL_STATUS_FAILED, "%s crashes: %s%s", name,
                        g_strsignal(WTERMSIG(status)),
                        WTERMSIG(status) == SIGFPE ? "; does it divide by zero?"
                                                   : "; does it reach far outside the tile?");
}

/* Takes the element's <1,2> as well as 1,2. */
static gboolean parse_params(char *text, GArray *params)
{
    g_auto(GStrv) words = g_strsplit(g_strstrip(g_strdelimit(text, "<>", ' ')), ",", -1);

    for (char **word = words; *word; word++) {
        char *end;
        const gdouble value = g_ascii_strtod(g_strstrip(*word), &end);

        if (end == *word || *end)
            return FALSE;
        g_array_append_val(params, value);
    }
    return TRUE;
}

static gboolean parse_table(char *text, GByteArray *table)
{
    g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(gdouble));

    if (!parse_params(text, numbers))
        return FALSE;
    for (guint i = 0; i < numbers->len; i++) {
        const gdouble number = g_array_index(numbers, gdouble, i);

        if (!(number >= 0 && number <= G_MAXUINT8) || number != (guint8)number)
            return FALSE;
        g_byte_array_append(table, &(guint8){(guint8)number}, 1);
    }
    return TRUE;
}

int kernel_check_main(int argc, char **argv)
{
    Check check = {.timeout = 2};
    g_autofree char *list = NULL;
    g_autofree char *table_list = NULL;
    const GOptionEntry options[] = {
        {"params", 0, 0, G_OPTION_ARG_STRING, &list, "The kernel's parameters", "A,B,..."},
        {"table", 0, 0, G_OPTION_ARG_STRING, &table_list, "The bytes of its table", "A,B,..."},
        {"amount", 0, 0, G_OPTION_ARG_DOUBLE, &check.settings.amount, "Its amount (1)", "NUMBER"},
        {"timeout", 0, 0, G_OPTION_ARG_DOUBLE, &check.timeout, "What counts as a hang (2)",
         "SECONDS"},
        {0}};
    g_autoptr(GArray) params = g_array_new(FALSE, FALSE, sizeof(gdouble));
    g_autoptr(GByteArray) table = g_byte_array_new();
    g_autoptr(GError) error = NULL;

    delcore_user_kernel_settings_init(&check.settings);

    g_autofree char *path = kernel_parse_options(
        "FILE" KERNEL_EXTENSION,
        "Runs a built kernel on noise: on single tiles in marked memory, then on the strict\n"
        "emulator with several tile sizes. The exit status is 1 if it is at fault.",
        options, argc, argv);

    if (!path)
        return KERNEL_STATUS_USAGE;
    if (list && !parse_params(list, params))
        return command_fail(KERNEL_STATUS_USAGE, "--params takes numbers with commas between");
    if (table_list && !parse_table(table_list, table))
        return command_fail(KERNEL_STATUS_USAGE,
                            "--table takes whole numbers from 0 to 255 with commas between");
    if (!(check.timeout >= 0.01 && check.timeout <= 3600))
        return command_fail(KERNEL_STATUS_USAGE, "--timeout takes from 0.01 to 3600 seconds");

    g_autoptr(DelcoreUserKernel) kernel = delcore_user_kernel_open(path, &error);

    if (!kernel)
        return command_fail(KERNEL_STATUS_FAILED, "%s", error->message);
    check.kernel = kernel;
    check.settings.params = (const gdouble *)(gconstpointer)params->data;
    check.settings.n_params = params->len;
    check.settings.table = table->data;
    check.settings.table_size = table->len;
    if (kernel->code->dsp_obstacle)
        printf(KERNEL_NO_DSP_CODE "%s\n", kernel->code->dsp_obstacle);
    fflush(stdout);
    return check_in_child(&check);
}
