#include "libdelcore/hardware/foreign.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

gboolean delcore_fd_is_dmabuf(int fd)
{
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
    g_autofree char *target = g_file_read_link(path, NULL);

    /* The first is their name before Linux 5.3. */
    return target &&
           (g_str_equal(target, "anon_inode:dmabuf") || g_str_has_prefix(target, "/dmabuf:"));
}

static char *read_fdinfo(int fd)
{
    g_autofree char *path = g_strdup_printf("/proc/self/fdinfo/%d", fd);
    char *text;

    return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

static const char *find_field(const char *fdinfo, const char *key)
{
    const char *line = strstr(fdinfo, key);

    return line ? line + strlen(key) : NULL;
}

gboolean delcore_fdinfo_is_scattered(const char *fdinfo)
{
    static const char *const prefixes[] = {
        "system", "udmabuf", "videobuf2_vmalloc", "videobuf2_dma_sg", "i915", "amdgpu",
    };
    const char *exporter = find_field(fdinfo, "\nexp_name:\t");

    for (gsize i = 0; exporter && i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(exporter, prefixes[i]))
            return TRUE;
    return FALSE;
}

gint64 delcore_dmabuf_count_references(int fd)
{
    g_autofree char *fdinfo = read_fdinfo(fd);
    const char *count = find_field(fdinfo, "\ncount:\t");

    return count ? g_ascii_strtoll(count, NULL, 10) : -1;
}

const char *delcore_foreign_inspect(int fd, gboolean emulated, gsize *size)
{
    struct stat status;
    off_t length;

    if (fstat(fd, &status) != 0)
        return "it is not open";
    if (delcore_fd_is_dmabuf(fd)) {
        g_autofree char *fdinfo = read_fdinfo(fd);

        if (delcore_fdinfo_is_scattered(fdinfo) &&
            !(emulated && strstr(fdinfo, "\nname:\t" EMULATED_MEMORY_NAME "\n")))
            return "its pages are scattered, and SDMA needs contiguous memory";
        length = lseek(fd, 0, SEEK_END);
    } else if (emulated && fcntl(fd, F_GET_SEALS) >= 0) {
        length = status.st_size;
    } else {
        return emulated ? "it is neither a dma-buf nor a memfd" : "it is not a dma-buf";
    }
    if (length <= 0 || length > G_MAXINT32)
        return "it is empty, or 2 GiB or more";
    *size = length;
    return NULL;
}
