/* What kind of device a function is. Every source comes here, so all know the same exceptions. */
#include "link/health/pci.h"

#include <string.h>

enum {
    VENDOR_ATI = 0x1002,
    VENDOR_AMD = 0x1022,
    VENDOR_APPLE = 0x106b,
    VENDOR_VMWARE = 0x15ad,
    VENDOR_MELLANOX = 0x15b3,
    VENDOR_VIRTIO = 0x1af4,
    VENDOR_ASMEDIA = 0x1b21,
    VENDOR_QEMU = 0x1b36,
    VENDOR_INTEL = 0x8086,
    RADEON_SWITCH = 0x1478,
};

/* Thunderbolt and USB4 bridges, then the root ports that lead into a tunnel. */
static const guint16 intel_tunnels[] = {
    0x0b26, 0x1136, 0x1513, 0x151a, 0x151b, 0x1547, 0x1548, 0x1549, 0x1567, 0x1569,
    0x156b, 0x156d, 0x1576, 0x1578, 0x157e, 0x15c0, 0x15d3, 0x15da, 0x15e7, 0x15ea,
    0x15ef, 0x5780, 0x5786, 0x461f, 0x462f, 0x463f, 0x466e, 0x7ec4, 0x7ec5, 0x7ec6,
    0x7ec7, 0x8a1d, 0x8a1f, 0x8a21, 0x8a23, 0x9a23, 0x9a25, 0x9a27, 0x9a29, 0x9a2b,
    0x9a2d, 0x9a2f, 0x9a31, 0xa71f, 0xa72f, 0xa73f, 0xa76e, 0xa84e, 0xa84f, 0xa860,
};

static gboolean is_tunnel(guint vendor, guint device)
{
    for (gsize i = 0; vendor == VENDOR_INTEL && i < G_N_ELEMENTS(intel_tunnels); i++)
        if (intel_tunnels[i] == device)
            return TRUE;
    return (vendor == VENDOR_AMD && (device == 0x14cd || device == 0x14ef)) ||
           (vendor == VENDOR_ASMEDIA && device == 0x2463) ||
           (vendor == VENDOR_APPLE && device == 0x1010);
}

void pci_function_set_ids(PciFunction *function, guint vendor, guint device)
{
    if (vendor == G_MAXUINT16)
        return;
    function->ids = vendor << 16 | device;
    function->is_emulated |=
        vendor == VENDOR_VIRTIO || vendor == VENDOR_QEMU || vendor == VENDOR_VMWARE;
    function->is_tunnel |= is_tunnel(vendor, device);
    function->feeds_gpu |= vendor == VENDOR_ATI && device == RADEON_SWITCH;
}

/* Since Ice Lake, Intel's processors have their tunnels at 00:07.x, reporting 2.5 GT/s x4. */
void pci_function_guess_tunnel(PciFunction *port, const char *address, PciRate rate)
{
    port->is_tunnel |= !port->ids && !port->description &&
                       g_str_has_prefix(address, "0000:00:07.") && rate.speed == 1 &&
                       rate.width == 4;
}

void pci_function_set_class(PciFunction *function, guint base_and_subclass)
{
    function->class_code = base_and_subclass;
    if (base_and_subclass == 0x0604 || base_and_subclass == 0x0609)
        function->device_class = PCI_CLASS_BRIDGE;
    else if (base_and_subclass >> 8 == 0x03)
        function->device_class = PCI_CLASS_DISPLAY;
    else
        function->device_class = PCI_CLASS_OTHER;
}

void pci_function_set_driver(PciFunction *function, const char *driver)
{
    static const char *const of_gpus[] = {"amdgpu", "i915", "nouveau", "nvidia",
                                          "radeon", "xe",   NULL};

    g_free(function->driver);
    function->driver = printable_text(driver);
    if (g_strv_contains(of_gpus, driver))
        function->device_class = PCI_CLASS_DISPLAY;
}

void pci_function_learn(PciFunction *function, const PciFunction *other)
{
    if (!function->device_class)
        function->device_class = other->device_class;
    if (!function->class_code)
        function->class_code = other->class_code;
    if (!function->ids)
        function->ids = other->ids;
    if (!function->description)
        function->description = g_strdup(other->description);
    if (!function->driver)
        function->driver = g_strdup(other->driver);
    if (!function->slot)
        function->slot = g_strdup(other->slot);
    if (!function->aspm)
        function->aspm = other->aspm;
    function->is_emulated |= other->is_emulated;
    function->is_tunnel |= other->is_tunnel;
    function->feeds_gpu |= other->feeds_gpu;
}

static gboolean is_rdma_adapter(const PciFunction *function)
{
    const char *text = function->description ? function->description : "";

    if (function->device_class == PCI_CLASS_BRIDGE)
        return FALSE;
    return function->class_code == 0x0207 || function->class_code == 0x0c06 ||
           function->ids >> 16 == VENDOR_MELLANOX || strstr(text, "Mellanox") ||
           !g_ascii_strncasecmp(text, "InfiniBand", strlen("InfiniBand")) ||
           (function->driver && g_str_has_prefix(function->driver, "mlx"));
}

static const char *class_name(guint code)
{
    static const struct {
        guint16 code, mask;
        const char *name;
    } classes[] = {
        {0x0108, 0xffff, "NVMe drive"},         {0x0100, 0xff00, "Storage controller"},
        {0x0207, 0xffff, "InfiniBand adapter"}, {0x0c06, 0xffff, "InfiniBand adapter"},
        {0x0200, 0xff00, "Network controller"}, {0x0300, 0xff00, "Display controller"},
        {0x0400, 0xff00, "Multimedia device"},  {0x0600, 0xff00, "Bridge"},
        {0x0c03, 0xffff, "USB controller"},     {0x1200, 0xff00, "Accelerator"},
    };

    for (gsize i = 0; i < G_N_ELEMENTS(classes); i++)
        if ((code & classes[i].mask) == classes[i].code)
            return classes[i].name;
    return "Device";
}

void pci_describe(Finding *finding, const PciFunction *function)
{
    finding->is_rdma_adapter = is_rdma_adapter(function);
    if (function->slot && !finding->slot)
        finding->slot = g_strdup(function->slot);
    if (function->description || (!function->ids && !function->class_code && !function->driver)) {
        finding->link.description = g_strdup(function->description);
        return;
    }
    GString *text =
        g_string_new(function->ids || function->class_code ? class_name(function->class_code) : "");
    if (function->ids)
        g_string_append_printf(text, " [%04x:%04x]", function->ids >> 16, function->ids & 0xffff);
    if (function->driver)
        g_string_append_printf(text, "%sdriver %s", text->len ? ", " : "", function->driver);
    finding->link.description = g_string_free(text, FALSE);
    finding->unnamed_ids = function->ids;
}
