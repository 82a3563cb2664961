/* Lines that look like the failure of a link, and that healthy machines print. */
#include "link/health/paste.h"

static gboolean read_routine(gpointer data G_GNUC_UNUSED, Cursor *cursor G_GNUC_UNUSED,
                             int unused G_GNUC_UNUSED)
{
    return TRUE;
}

/* A range of a type that the kernel has no name for: "err 0x00f0000000..0x00f00fffff". */
static gboolean read_range(gpointer data G_GNUC_UNUSED, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    guint64 start;

    return scan(cursor, "%x..", &start);
}

/* Drivers ask for optional regulators, pins and interrupts. If one is needed, the probe fails too.
 */
static gboolean read_missing_resource(gpointer data G_GNUC_UNUSED, Cursor *cursor,
                                      int unused G_GNUC_UNUSED)
{
    static const char *const kinds[] = {"~regulator", "~supply",   "~gpio",        "~irq",
                                        "~interrupt", "~optional", "current limit"};

    for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (line_has(cursor, kinds[i]))
            return TRUE;
    return FALSE;
}

static const Rule rules[] = {
    /* What the user typed. */
    {"~command line:", read_routine, 0},
    {"| grep", read_routine, 0},
    {"| egrep", read_routine, 0},

    /* Firmware, address space and interrupts. */
    {"_OSC", read_routine, 0},
    {"~interrupt link", read_routine, 0},
    {"failed to assign", read_routine, 0},
    {"can't assign", read_routine, 0},
    {"can't claim", read_routine, 0},
    {"err 0x", read_range, 0},
    {"extended config space not accessible", read_routine, 0},
    {"bridge window", read_routine, 0},
    {"can't derive routing", read_routine, 0},
    {"of_irq_parse_pci", read_routine, 0},
    {"ENXIO: IRQ", read_routine, 0},
    {"can't disable ASPM", read_routine, 0},
    {"can't override BIOS ASPM", read_routine, 0},
    {"error containment capabilities", read_routine, 0},
    {"Timeout on hotplug command", read_routine, 0},
    {"Link Down/Up ignored", read_routine, 0},

    /* Probing: what is optional, or will be tried again. */
    {"-supply property in node", read_routine, 0},
    {"~failed to get", read_missing_resource, 0},
    {"~unable to get", read_missing_resource, 0},
    {"~can't get", read_missing_resource, 0},
    {"-517", read_routine, 0},
    {"EPROBE_DEFER", read_routine, 0},
    {"~failed to create device link", read_routine, 0},
    {"firmware load", read_routine, 0},
    {"firmware: failed to load", read_routine, 0},

    /* Other things called a link. */
    {"ADDRCONF(", read_routine, 0},
    {"SATA link", read_routine, 0},
    {NULL, NULL, 0},
};

const Format routine_format = {rules, sizeof(Paste *), NULL, TRUE};
