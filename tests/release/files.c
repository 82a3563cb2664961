/* The kernel file and the emulator images that the release wrote still work. */
#include "libdelcore/driver/image.h"
#include "tests/support/op.h"

#include <string.h>

#define IMAGE_SUFFIX ".fw.bin"
#define N_IMAGES 12

static void assert_kernel_output(const TestFrame *input, const TestFrame *output, gint bias)
{
    for (gint c = 0; c < 3; c++) {
        const gint width = test_frame_get_width(input, c), height = test_frame_get_height(input, c);

        for (gint i = 0; i < width * height; i++) {
            const gint x = i % width, y = i / width;
            const gint slope =
                test_frame_get(input, c, x - 2, y + 1) - test_frame_get(input, c, x + 1, y - 2);

            g_assert_cmpint(test_frame_get(output, c, x, y), ==,
                            (slope + bias + c + width - 2 * height + x + 3 * y) & 255);
        }
    }
}

static void test_the_kernel_file_runs(void)
{
#if defined(__x86_64__) || defined(__aarch64__) || defined(__ARM_PCS_VFP)
    g_autoptr(GError) error = NULL;
    g_autoptr(DelcoreUserKernel) kernel = delcore_user_kernel_open(BASELINE "/kernel.dck", &error);
    const DelcoreUserKernelSettings settings = {(const gdouble[]){5}, 1, .amount = 4};

    g_assert_no_error(error);
    g_assert_false(delcore_user_kernel_takes_format(kernel, DELCORE_FORMAT_GRAY8));
    for (gint i = 0; i < 4; i++) {
        const gboolean is_rgb = i % 2;
        const DelcoreVideoInfo info =
            test_video(is_rgb ? DELCORE_FORMAT_RGB : DELCORE_FORMAT_NV12, 322, 130);
        g_autoptr(DelcoreStream) stream =
            test_stream_new(i / 2 ? DELCORE_BACKEND_CPU : DELCORE_BACKEND_EMULATOR);
        g_autoptr(DelcoreOp) op = delcore_op_new_user_kernel(kernel, &info, &settings, &error);

        g_assert_no_error(error);

        g_autoptr(TestFrame) input = test_frame_new_noise(info);
        g_autoptr(TestFrame) output = test_run_op(stream, op, input, &info);

        /* The first parameter times the amount, the second's default, and the model. */
        assert_kernel_output(input, output, 5 * 4 + 7 + (is_rgb ? 4 : 2));
    }
#else
    (void)assert_kernel_output;
    g_test_skip("the file has code for x86-64, armhf and aarch64 only");
#endif
}

static void assert_image_opens(DelcoreDevice *device, DelcoreResource *cores, const char *file)
{
    g_autofree char *path = g_build_filename(BASELINE, "images", file, NULL);
    g_autofree char *name = g_strndup(file, strlen(file) - strlen(IMAGE_SUFFIX));
    g_autofree char *text = NULL;
    g_autoptr(GError) error = NULL;
    g_autoptr(DelcoreFirmware) stored = delcore_firmware_new_from_file(path, &error);
    Program program = {0};
    gsize size;

    g_assert_no_error(error);
    delcore_resource_load_firmware(cores, stored, &error);
    g_assert_no_error(error);
    delcore_firmware_free(delcore_firmware_find(device, name, &error));
    g_assert_no_error(error);

    /* What a core does with its PRAM when a job starts. */
    g_assert_true(g_file_get_contents(path, &text, &size, NULL));
    if (delcore_program_load(&program, text, size) != 0 || !program.entry)
        g_error("the emulator finds no program in the release's %s", file);
    delcore_program_clear(&program);
}

static void test_the_images_open(void)
{
    g_autoptr(DelcoreDevice) device = delcore_device_open(DELCORE_BACKEND_EMULATOR, NULL, NULL);
    g_autoptr(DelcoreResource) cores = delcore_resource_request_cores(device, 1, NULL);
    g_autoptr(GDir) folder = g_dir_open(BASELINE "/images", 0, NULL);
    gint count = 0;

    for (const char *file; (file = g_dir_read_name(folder)); count++)
        assert_image_opens(device, cores, file);
    g_assert_cmpint(count, ==, N_IMAGES);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/release/the-kernel-file-runs", test_the_kernel_file_runs);
    g_test_add_func("/release/the-images-open", test_the_images_open);
    return g_test_run();
}
