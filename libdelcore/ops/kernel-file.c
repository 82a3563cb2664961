#include "libdelcore/ops/kernel-file.h"

#include "libdelcore/driver/image.h"

#include <delcore/error.h>
#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAGIC "delcore-kernel "
#define FIRST_LINE MAGIC "1\n"
#define DIGEST_LENGTH 64
#define HEADER_SIZE (sizeof FIRST_LINE + DIGEST_LENGTH)
#define MAX_FILE_MIB 16

#define REFUSE(error, ...)                                                                         \
    (g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_FIRMWARE, __VA_ARGS__), NULL)

GBytes *delcore_kernel_file_pack(GVariant *parts)
{
    g_autoptr(GBytes) body = g_variant_get_data_as_bytes(parts);
    g_autofree char *digest = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, body);
    GString *file = g_string_new(FIRST_LINE);

    g_string_append_printf(file, "%s\n", digest);
    g_string_append_len(file, g_bytes_get_data(body, NULL), g_bytes_get_size(body));
    return g_string_free_to_bytes(file);
}

static gboolean starts_with(const char *data, gsize size, const char *prefix)
{
    return size >= strlen(prefix) && memcmp(data, prefix, strlen(prefix)) == 0;
}

static GVariant *unpack(GBytes *file, char **digest, GError **error)
{
    gsize size;
    const char *data = g_bytes_get_data(file, &size);

    if (!starts_with(data, size, MAGIC))
        return REFUSE(error, "it is not a built kernel; `delcore kernel build` makes one from C");

    g_autofree char *line = g_strndup(data + strlen(MAGIC), MIN(size - strlen(MAGIC), 9));
    const guint64 version = g_ascii_strtoull(line, NULL, 10);

    if (version > 1)
        return REFUSE(error, "its format has version %u, and this release reads 1; build it again",
                      (guint)version);
    if (size > HEADER_SIZE && starts_with(data, size, FIRST_LINE)) {
        g_autoptr(GBytes) body = g_bytes_new(data + HEADER_SIZE, size - HEADER_SIZE);

        *digest = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, body);
        if (memcmp(*digest, data + strlen(FIRST_LINE), DIGEST_LENGTH) == 0 &&
            data[HEADER_SIZE - 1] == '\n')
            return g_variant_ref_sink(g_variant_new_from_bytes(KERNEL_PARTS_TYPE, body, FALSE));
    }
    return REFUSE(error, "it is damaged or cut off; build or copy it again");
}

static const char *find_bad_member(const DelcoreKernelInfo *info)
{
    if (info->halo < 0 || info->halo > DELCORE_KERNEL_MAX_HALO)
        return "halo must be from 0 to " G_STRINGIFY(DELCORE_KERNEL_MAX_HALO);
    if (info->scratch < 0 || info->scratch > DELCORE_KERNEL_MAX_SCRATCH)
        return "scratch must be from 0 to " G_STRINGIFY(DELCORE_KERNEL_MAX_SCRATCH);
    if (info->n_params < 0 || info->n_params > DELCORE_KERNEL_MAX_PARAMS)
        return "n_params must be from 0 to " G_STRINGIFY(DELCORE_KERNEL_MAX_PARAMS);
    if (info->models & ~(DELCORE_KERNEL_GRAY | DELCORE_KERNEL_YUV | DELCORE_KERNEL_RGB))
        return "models must be made of DELCORE_KERNEL_GRAY, _YUV and _RGB";
    return NULL;
}

static KernelCode *bind_object(void *object, const char *path, GError **error)
{
    const DelcoreKernelInfo *info = dlsym(object, KERNEL_INFO_SYMBOL);
    UserFunction *function = (UserFunction *)dlsym(object, KERNEL_FUNCTION_SYMBOL);

    if (!info)
        return REFUSE(error, "it has no DELCORE_KERNEL(...) declaration");
    if (!function)
        return REFUSE(error, "it has no function " KERNEL_FUNCTION_SYMBOL);
    if (info->interface != DELCORE_KERNEL_INTERFACE)
        return REFUSE(error, "it is for interface %u, and this release has %d; build it again",
                      info->interface, DELCORE_KERNEL_INTERFACE);
    if (find_bad_member(info))
        return REFUSE(error, "its %s", find_bad_member(info));

    KernelCode *code = g_new(KernelCode, 1);

    *code = (KernelCode){delcore_user_host_kernel,
                         info,
                         function,
                         delcore_image_new_for_tile_function(path, KERNEL_FUNCTION_SYMBOL),
                         NULL,
                         NULL};
    return code;
}

/* From memory, so that the file may be rebuilt under a running pipeline. The descriptor stays open,
 * since the dynamic linker would take another object at the same path for this one. */
static KernelCode *load_object(GVariant *part, GString *refusal, GError **error)
{
    const gssize size = g_variant_get_size(part);
    const int fd = memfd_create("delcore-kernel", MFD_CLOEXEC);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
    KernelCode *code = NULL;
    void *object = NULL;

    if (fd < 0 || write(fd, g_variant_get_data(part), size) != size)
        (void)REFUSE(error, "it cannot be put in memory: %s", g_strerror(errno));
    else if (!(object = dlopen(path, RTLD_NOW | RTLD_LOCAL)))
        g_string_append_printf(refusal, " (%s)", dlerror());
    else if (!(code = bind_object(object, path, error)))
        dlclose(object);
    if (!code && fd >= 0)
        close(fd);
    return code;
}

static KernelCode *load_for_this_machine(GVariant *parts, GError **error)
{
    g_autoptr(GString) refusals = g_string_new(NULL);

    for (gsize i = 0; i < g_variant_n_children(parts); i++) {
        g_autoptr(GVariant) part = NULL;
        GError *cause = NULL;
        const char *name;

        g_variant_get_child(parts, i, "{&s@ay}", &name, &part);
        if (!g_str_has_prefix(name, KERNEL_PART_HOST))
            continue;
        g_string_append_printf(refusals, "; it has %s", name + strlen(KERNEL_PART_HOST));

        KernelCode *code = load_object(part, refusals, &cause);

        if (cause)
            g_propagate_error(error, cause);
        if (code || cause)
            return code;
    }
    return REFUSE(error,
                  "it has no code for this machine, which `delcore kernel build --cc` adds%s",
                  refusals->str);
}

const KernelCode *delcore_kernel_file_load(GBytes *file, GError **error)
{
    static GMutex lock;
    static GHashTable *loaded;
    g_autofree char *digest = NULL;
    g_autoptr(GVariant) parts = unpack(file, &digest, error);

    if (!parts)
        return NULL;
    g_mutex_lock(&lock);
    if (!loaded)
        loaded = g_hash_table_new(g_str_hash, g_str_equal);

    KernelCode *code = g_hash_table_lookup(loaded, digest);

    if (!code && (code = load_for_this_machine(parts, error))) {
        g_autofree char *dsp_part = g_strdup_printf(KERNEL_PART_DSP_FORMAT, tile_job_version());
        g_autoptr(GVariant) image = g_variant_lookup_value(parts, dsp_part, NULL);
        g_autoptr(GVariant) obstacle = g_variant_lookup_value(parts, KERNEL_PART_NO_DSP, NULL);

        code->kernel.name = g_strdup_printf("user-%.16s", digest);
        code->dsp_image = image ? g_variant_get_data_as_bytes(image) : NULL;
        if (obstacle && g_variant_get_size(obstacle) > 0)
            code->dsp_obstacle =
                g_utf8_make_valid(g_variant_get_data(obstacle), g_variant_get_size(obstacle));
        g_hash_table_insert(loaded, g_steal_pointer(&digest), code);
    }
    g_mutex_unlock(&lock);
    return code;
}

static GBytes *read_file(const char *path, GError **error)
{
    g_autoptr(GError) cause = NULL;
    struct stat status;
    char *data;
    gsize size;

    if (stat(path, &status) != 0)
        return REFUSE(error, "%s", g_strerror(errno));
    if (!S_ISREG(status.st_mode) || status.st_size > MAX_FILE_MIB << 20)
        return REFUSE(error, "it is not a regular file of at most %d MiB", MAX_FILE_MIB);
    if (!g_file_get_contents(path, &data, &size, &cause))
        return REFUSE(error, "%s", cause->message);
    return g_bytes_new_take(data, size);
}

DelcoreUserKernel *delcore_user_kernel_open(const char *path, GError **error)
{
    g_autofree char *name = g_filename_display_name(path);
    g_autoptr(GBytes) file = read_file(path, error);
    const KernelCode *code = file ? delcore_kernel_file_load(file, error) : NULL;

    if (!code) {
        g_prefix_error(error, "cannot use the kernel %s: ", name);
        return NULL;
    }

    DelcoreUserKernel *kernel = g_new(DelcoreUserKernel, 1);

    *kernel = (DelcoreUserKernel){g_steal_pointer(&name), code};
    return kernel;
}

void delcore_user_kernel_free(DelcoreUserKernel *kernel)
{
    if (!kernel)
        return;
    g_free(kernel->name);
    g_free(kernel);
}
