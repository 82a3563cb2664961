#include "libdelcore/device/handles.h"
#include "libdelcore/driver/driver.h"
#include "libdelcore/driver/image.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

/* The last line of a built-in kernel's image, as silicon/build-image.sh writes it. */
#define STAMP_START "\ndelcore-layout 1 "
#define STAMP_SIZE (sizeof STAMP_START - 1 + 9)

struct DelcoreFirmware {
    GBytes *image;
    char *name;
};

DelcoreFirmware *delcore_firmware_new_take(GBytes *image, const char *name)
{
    DelcoreFirmware *firmware = g_new(DelcoreFirmware, 1);

    *firmware = (DelcoreFirmware){image, g_strdup(name)};
    return firmware;
}

DelcoreFirmware *delcore_firmware_new_from_file(const char *path, GError **error)
{
    /* One byte more than fits shows a file to be too long, however long it is. */
    g_autofree guint8 *data = g_malloc(DELCORE_PRAM_SIZE + 1);
    FILE *file = fopen(path, "rbe");
    gsize size = file ? fread(data, 1, DELCORE_PRAM_SIZE + 1, file) : 0;
    const char *problem = !file || ferror(file)      ? g_strerror(errno)
                          : size > DELCORE_PRAM_SIZE ? "it is larger than the 32 KiB of PRAM"
                          : size == 0                ? "it is empty"
                                                     : NULL;

    if (file)
        fclose(file);
    if (problem) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_FIRMWARE, "cannot use the firmware %s: %s",
                    path, problem);
        return NULL;
    }
    return delcore_firmware_new_take(g_bytes_new(data, size), path);
}

const char *delcore_firmware_get_folder(void)
{
    const char *folder = g_getenv("DELCORE_FIRMWARE_DIR");

    return folder && *folder ? folder : DELCORE_FIRMWARE_DIR;
}

/* The runtime would refuse the job too, but only by a timeout, after which the driver may wedge. */
static gboolean is_stale(GBytes *image)
{
    g_autofree char *stamp = g_strdup_printf(STAMP_START "%08x\n", tile_job_version());
    gsize size;
    const char *data = g_bytes_get_data(image, &size);
    const char *end = data + size - MIN(size, STAMP_SIZE);

    if (size >= STAMP_SIZE && memcmp(end, STAMP_START, strlen(STAMP_START)) == 0)
        return memcmp(end, stamp, STAMP_SIZE) != 0;
    /* An emulator's image only names the code. */
    return !delcore_image_is_for_emulator(data, size);
}

DelcoreFirmware *delcore_firmware_find(DelcoreDevice *device, const char *name, GError **error)
{
    const DelcoreKernel *kernel = delcore_kernel_find(name);

    if (!kernel) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_FIRMWARE,
                    "there is no built-in kernel \"%s\"", name);
        return NULL;
    }
    if (device->backend == DELCORE_BACKEND_EMULATOR)
        return delcore_firmware_new_take(delcore_image_new_for_kernel(name), name);

    g_autofree char *path = g_strdup_printf("%s/%s.fw.bin", delcore_firmware_get_folder(), name);

    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        g_set_error(
            error, DELCORE_ERROR, DELCORE_ERROR_FIRMWARE,
            "no DSP firmware is installed at %s; build it with the vendor's toolchain, by "
            "`./run firmware` or the Meson option -Dfirmware=enabled, or set DELCORE_FIRMWARE_DIR",
            path);
        return NULL;
    }

    g_autoptr(DelcoreFirmware) firmware = delcore_firmware_new_from_file(path, error);

    if (firmware && kernel->process_tile && is_stale(firmware->image)) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_FIRMWARE,
                    "the firmware %s is from another release, whose jobs have another layout; "
                    "build it again",
                    path);
        return NULL;
    }
    return g_steal_pointer(&firmware);
}

void delcore_firmware_free(DelcoreFirmware *firmware)
{
    if (!firmware)
        return;
    g_bytes_unref(firmware->image);
    g_free(firmware->name);
    g_free(firmware);
}

static const char *find_mismatch(const DelcoreDevice *device, const void *data, gsize size)
{
    if (!device->emulated)
        return delcore_image_is_for_emulator(data, size)
                   ? "it is an image for the emulator, not DSP machine code"
                   : NULL;

    Program program = {0};
    int result = delcore_program_load(&program, data, size);

    delcore_program_clear(&program);
    return result < 0 ? delcore_driver_get_message() : NULL;
}

static gboolean write_pram(const DelcoreResource *cores, guint core, const guint8 *data, gsize size,
                           GError **error)
{
    gsize n_words = (size + 3) / 4;
    volatile guint32 *pram = cores->device->calls->mmap(NULL, n_words * 4, PROT_WRITE, MAP_SHARED,
                                                        cores->fd, core * DELCORE_PAGE_SIZE);

    if (pram == MAP_FAILED) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_FIRMWARE,
                    "cannot map the PRAM of core %u: %s", core, g_strerror(errno));
        return FALSE;
    }
    /* Device memory: whole aligned words, which memcpy does not promise. */
    for (gsize i = 0; i < n_words; i++) {
        guint32 word = 0;

        memcpy(&word, data + 4 * i, MIN(4, size - 4 * i));
        pram[i] = word;
    }
    munmap((void *)pram, n_words * 4);
    return TRUE;
}

gboolean delcore_resource_load_firmware(DelcoreResource *cores, const DelcoreFirmware *firmware,
                                        GError **error)
{
    gsize size;
    const guint8 *data = g_bytes_get_data(firmware->image, &size);
    const char *mismatch = find_mismatch(cores->device, data, size);
    gboolean loaded = TRUE;

    if (mismatch) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_FIRMWARE, "cannot load %s: %s",
                    firmware->name, mismatch);
        return FALSE;
    }
    if (!delcore_resource_lock_idle(cores, error))
        return FALSE;
    for (guint core = 0; core < MAX_CORES && loaded; core++)
        if (cores->mask & 1u << core)
            loaded = write_pram(cores, core, data, size, error);
    pthread_mutex_unlock(&cores->lock);
    return loaded;
}
