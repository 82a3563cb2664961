#include "link/health/pci.h"

static const struct {
    const char *name;
    guint megatransfers, payload_bits, line_bits;
} speeds[PCI_MAX_SPEED + 1] = {
    {NULL, 0, 0, 1},
    {"2.5 GT/s", 2500, 8, 10},
    {"5 GT/s", 5000, 8, 10},
    {"8 GT/s", 8000, 128, 130},
    {"16 GT/s", 16000, 128, 130},
    {"32 GT/s", 32000, 128, 130},
    {"64 GT/s", 64000, 242, 256},
    {"128 GT/s", 128000, 242, 256},
};

const char *const pci_correctable_names[32] = {
    [0] = "RxErr",    [6] = "BadTLP",          [7] = "BadDLLP",     [8] = "Rollover",
    [12] = "Timeout", [13] = "AdvNonFatalErr", [14] = "CorrIntErr", [15] = "HeaderOF",
};

const char *const pci_uncorrectable_names[32] = {
    [4] = "DLP",      [5] = "SDES",       [12] = "TLP",      [13] = "FCP",
    [14] = "CmpltTO", [15] = "CmpltAbrt", [16] = "UnxCmplt", [17] = "RxOF",
    [18] = "MalfTLP", [19] = "ECRC",      [20] = "UnsupReq", [21] = "ACSViol",
};

PciFunction *pci_function_new(void)
{
    return g_new0(PciFunction, 1);
}

void pci_function_free(PciFunction *function)
{
    if (!function)
        return;
    g_free(function->description);
    g_free(function->aer_details);
    g_free(function);
}

void pci_function_set_address(PciFunction *function, PciAddress address)
{
    function->address = address;
    function->has_address = TRUE;
    pci_address_format(address, function->name);
}

void pci_function_set_class(PciFunction *function, guint base_and_subclass)
{
    if (base_and_subclass == 0x0604 || base_and_subclass == 0x0609)
        function->device_class = PCI_CLASS_BRIDGE;
    else if (base_and_subclass >> 8 == 0x03)
        function->device_class = PCI_CLASS_DISPLAY;
    else
        function->device_class = PCI_CLASS_OTHER;
}

void pci_function_set_vendor(PciFunction *function, guint vendor)
{
    enum {
        VIRTIO = 0x1af4,
        QEMU = 0x1b36,
        VMWARE = 0x15ad,
    };

    function->is_emulated |= vendor == VIRTIO || vendor == QEMU || vendor == VMWARE;
}

static guint read_hex(const char **text, guint32 *value)
{
    guint digits = 0;

    for (*value = 0; digits <= 8 && g_ascii_isxdigit(**text); digits++)
        *value = *value << 4 | (guint)g_ascii_xdigit_value(*(*text)++);
    return digits;
}

gboolean pci_address_parse(const char **text, PciAddress *address)
{
    const char *at = *text;
    guint32 domain = 0, bus, device, function;
    guint digits = read_hex(&at, &bus);

    if (digits >= 4 && digits <= 8 && *at == ':') {
        at++;
        domain = bus;
        digits = read_hex(&at, &bus);
    }
    if (digits != 2 || *at++ != ':' || read_hex(&at, &device) != 2 || *at++ != '.' ||
        read_hex(&at, &function) != 1 || device > 0x1f || function > 7)
        return FALSE;
    *address = (PciAddress){domain, bus, device, function};
    *text = at;
    return TRUE;
}

void pci_address_format(PciAddress address, char name[PCI_NAME_SIZE])
{
    g_snprintf(name, PCI_NAME_SIZE, "%04x:%02x:%02x.%x", address.domain, address.bus,
               address.device, address.function);
}

guint8 pci_speed_from_rate(gdouble gigatransfers)
{
    for (guint8 speed = 1; speed <= PCI_MAX_SPEED; speed++)
        if (ABS(gigatransfers * 1000 - speeds[speed].megatransfers) < 1)
            return speed;
    return 0;
}

const char *pci_speed_name(guint8 speed)
{
    return speeds[speed].name;
}

guint64 pci_capacity(guint8 speed, guint width)
{
    return (guint64)speeds[speed].megatransfers * 125000 * width * speeds[speed].payload_bits /
           speeds[speed].line_bits;
}

guint pci_model_lanes(guint width)
{
    return width == 12 || (width && width <= 32 && !(width & (width - 1))) ? width : 1;
}
