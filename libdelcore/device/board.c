/* Recognises an MCom-02, and what keeps its DSP from working. */
#include <delcore/device.h>

#include <string.h>
#include <unistd.h>

#define SDMA_DEVICE "37220000.dma"
#define PL330_DRIVER "/sys/bus/amba/drivers/dma-pl330"

static char *locate(const char *root, const char *path)
{
    if (!root)
        root = g_getenv("DELCORE_ROOT");
    return g_build_filename(root && *root ? root : "/", path, NULL);
}

static gboolean can_access(const char *root, const char *path, int mode)
{
    g_autofree char *located = locate(root, path);

    return access(located, mode) == 0;
}

static gboolean is_compatible(const char *root, const char *path)
{
    g_autofree char *located = locate(root, path);
    g_autofree char *names = NULL;
    gsize length;

    if (!g_file_get_contents(located, &names, &length, NULL))
        return FALSE;
    for (const char *name = names; name < names + length; name += strlen(name) + 1)
        if (g_str_equal(name, "elvees,mcom02"))
            return TRUE;
    return FALSE;
}

gboolean delcore_board_is_present(const char *root)
{
    return is_compatible(root, "/proc/device-tree/compatible") ||
           is_compatible(root, "/sys/firmware/devicetree/base/compatible");
}

char *delcore_board_describe_obstacles(const char *root)
{
    if (!delcore_board_is_present(root))
        return NULL;

    gboolean pl330 = can_access(root, PL330_DRIVER "/" SDMA_DEVICE, F_OK);
    gboolean has_device = can_access(root, "/dev/elcore0", F_OK);
    GString *text = g_string_new(NULL);

    if (can_access(root, "/sys/module/avico", F_OK))
        g_string_append(text, "The VPU's driver is loaded, and the VPU cannot run with the DSP. "
                              "As root: modprobe -r avico\n");
    if (pl330)
        g_string_append(text, "The pl330 driver holds SDMA. "
                              "As root: echo " SDMA_DEVICE " > " PL330_DRIVER "/unbind\n");
    if (pl330 || !has_device)
        g_string_append_printf(text, "%s. As root: modprobe -r delcore30m; modprobe delcore30m\n",
                               has_device ? "The DSP's driver must then be reloaded"
                                          : "/dev/elcore0 is missing");
    else if (!can_access(root, "/dev/elcore0", R_OK | W_OK))
        g_string_append_printf(text,
                               "This user may not open /dev/elcore0. "
                               "As root: chown %u /dev/elcore0\n",
                               (guint)getuid());
    if (text->len)
        g_string_truncate(text, text->len - 1);
    return g_string_free(text, text->len == 0);
}
