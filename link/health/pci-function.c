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

PciFunction *pci_function_new(void)
{
    return g_new0(PciFunction, 1);
}

void pci_function_free(PciFunction *function)
{
    if (!function)
        return;
    g_free(function->description);
    g_free(function->driver);
    g_free(function->slot);
    g_free(function->aer_details);
    g_free(function);
}

void pci_function_set_address(PciFunction *function, PciAddress address)
{
    function->address = address;
    function->has_address = TRUE;
    pci_address_format(address, function->name);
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

gboolean pci_address_find_last(const char *text, PciAddress *address)
{
    gboolean found = FALSE;

    while (*text) {
        if (pci_address_parse(&text, address))
            found = TRUE;
        else
            text++;
    }
    return found;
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
