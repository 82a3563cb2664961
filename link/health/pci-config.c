/* Config space, from a dump or from sysfs. Only the registers needed are read. */
#include "link/health/pci.h"

enum {
    HEADER_ID = 0x00,
    HEADER_STATUS = 0x04,
    HEADER_CLASS = 0x08,
    HEADER_TYPE = 0x0c,
    HEADER_BUSES = 0x18,
    HEADER_CAPABILITIES = 0x34,
    HEADER_END = 0x40,
    EXTENDED_START = 0x100,
    CONFIG_END = 0x1000,

    EXPRESS_ID = 0x10,
    EXPRESS_LINK_CAPABILITIES = 0x0c,
    EXPRESS_LINK_CONTROL = 0x10,
    EXPRESS_SLOT_CAPABILITIES = 0x14,
    EXPRESS_SLOT_CONTROL = 0x18,
    EXPRESS_LINK_CONTROL_2 = 0x30,

    AER_ID = 0x01,
    AER_UNCORRECTABLE_STATUS = 0x04,
    AER_CORRECTABLE_STATUS = 0x10,
    SECONDARY_ID = 0x19,
    SECONDARY_LANE_ERRORS = 0x08,
};

typedef struct {
    PciConfigRead read;
    gconstpointer source;
} Config;

static gboolean fetch(const Config *config, guint offset, guint32 *value)
{
    return offset < CONFIG_END && config->read(config->source, offset, value);
}

static Bit bit(guint32 value, guint position)
{
    return value >> position & 1 ? BIT_SET : BIT_CLEAR;
}

static guint8 speed_field(guint32 value)
{
    return (value & 0xf) <= PCI_MAX_SPEED ? value & 0xf : 0;
}

static PciRate rate_fields(guint32 value)
{
    return (PciRate){TRUE, speed_field(value), value >> 4 & 0x3f};
}

static PciRole role_of_type(guint type)
{
    switch (type) {
    case 0:
    case 1:
        return PCI_ROLE_ENDPOINT;
    case 5:
    case 7:
        return PCI_ROLE_UPSTREAM;
    case 4:
    case 6:
    case 8:
        return PCI_ROLE_PORT;
    default:
        return PCI_ROLE_INTEGRATED;
    }
}

static void decode_express(PciFunction *function, const Config *config, guint at, guint flags)
{
    guint32 value;

    function->role = role_of_type(flags >> 4 & 0xf);
    if (function->role == PCI_ROLE_INTEGRATED)
        return;
    if (fetch(config, at + EXPRESS_LINK_CAPABILITIES, &value)) {
        function->capability = rate_fields(value);
        function->reports_link_active = bit(value, 20);
    }
    if (fetch(config, at + EXPRESS_LINK_CONTROL, &value)) {
        function->aspm = value & 3 ? BIT_SET : BIT_CLEAR;
        function->disabled = bit(value, 4);
        function->status = rate_fields(value >> 16);
        function->training = bit(value, 16 + 11);
        function->link_active = bit(value, 16 + 13);
        function->bandwidth_changed = bit(value, 16 + 14);
    } else {
        function->hidden = TRUE;
    }
    /* Without a slot, presence is wired to 1. */
    function->has_slot = bit(flags, 8);
    if (function->role == PCI_ROLE_PORT && function->has_slot == BIT_SET) {
        if (fetch(config, at + EXPRESS_SLOT_CAPABILITIES, &value)) {
            function->hot_plug = bit(value, 6);
            function->slot_number = value >> 19;
        }
        if (fetch(config, at + EXPRESS_SLOT_CONTROL, &value))
            function->card_present = bit(value, 16 + 6);
    }
    if ((flags & 0xf) >= 2 && fetch(config, at + EXPRESS_LINK_CONTROL_2, &value) &&
        value != G_MAXUINT32) {
        function->target_speed = speed_field(value);
        function->enter_compliance = bit(value, 4);
        function->equalized = bit(value, 16 + 1);
        for (guint phase = 0; phase < G_N_ELEMENTS(function->equalization_phases); phase++)
            function->equalization_phases[phase] = bit(value, 16 + 2 + phase);
    }
}

/* A list that loops ends when it has had more entries than would fit. */
static void decode_capabilities(PciFunction *function, const Config *config)
{
    guint32 entry;

    if (!fetch(config, HEADER_CAPABILITIES, &entry)) {
        function->hidden = TRUE;
        return;
    }
    guint at = entry & 0xfc;
    for (guint left = (EXTENDED_START - HEADER_END) / 4; left && at >= HEADER_END; left--) {
        if (!fetch(config, at, &entry)) {
            function->hidden = TRUE;
            return;
        }
        if ((entry & 0xff) == EXPRESS_ID) {
            decode_express(function, config, at, entry >> 16);
            return;
        }
        at = entry >> 8 & 0xfc;
    }
}

static void decode_extended_capabilities(PciFunction *function, const Config *config)
{
    guint at = EXTENDED_START;
    guint32 entry;

    for (guint left = (CONFIG_END - EXTENDED_START) / 4; left && at >= EXTENDED_START; left--) {
        if (!fetch(config, at, &entry) || entry == G_MAXUINT32)
            return;
        if ((entry & 0xffff) == AER_ID) {
            fetch(config, at + AER_UNCORRECTABLE_STATUS, &function->uncorrectable_status);
            fetch(config, at + AER_CORRECTABLE_STATUS, &function->correctable_status);
        } else if ((entry & 0xffff) == SECONDARY_ID) {
            fetch(config, at + SECONDARY_LANE_ERRORS, &function->lane_errors);
        }
        at = entry >> 20 & 0xffc;
    }
}

void pci_config_decode(PciFunction *function, PciConfigRead read, gconstpointer source)
{
    const Config config = {read, source};
    guint32 id, status, value;

    if (!fetch(&config, HEADER_ID, &id) || !fetch(&config, HEADER_STATUS, &status))
        return;
    if (id == G_MAXUINT32 && status == G_MAXUINT32) {
        function->unreachable = TRUE;
        return;
    }
    /* A virtual function answers, but has no IDs of its own. */
    function->is_virtual_function |= id == G_MAXUINT32;
    pci_function_set_ids(function, id & 0xffff, id >> 16);
    if (fetch(&config, HEADER_CLASS, &value))
        pci_function_set_class(function, value >> 16);
    if (fetch(&config, HEADER_TYPE, &value) && (value >> 16 & 0x7f) == 1 &&
        fetch(&config, HEADER_BUSES, &value))
        function->secondary_bus = value >> 8 & 0xff;
    if (bit(status, 16 + 4) == BIT_SET)
        decode_capabilities(function, &config);
    if (function->status.seen)
        decode_extended_capabilities(function, &config);
}
