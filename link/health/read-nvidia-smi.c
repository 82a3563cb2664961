/* `nvidia-smi -q`. */
#include "link/health/paste.h"

#include <string.h>

/* P0 to P2 are the states in which a GPU works. */
#define LAST_BUSY_STATE 2

typedef struct {
    Paste *paste;
    PciFunction *current;
    char name[PCI_NAME_SIZE];
} Reader;

static PciFunction *begin_gpu(Reader *reader)
{
    PciFunction *gpu = reader->current = pci_function_new();
    const char *name = reader->name;
    PciAddress address;

    if (pci_address_parse(&name, &address))
        pci_function_set_address(gpu, address);
    *reader->name = '\0';
    gpu->role = PCI_ROLE_ENDPOINT;
    gpu->device_class = PCI_CLASS_DISPLAY;
    gpu->partial = TRUE;
    g_ptr_array_add(reader->paste->functions, gpu);
    return gpu;
}

static gboolean read_address(gpointer data, Cursor *cursor, int is_heading)
{
    Reader *reader = data;
    PciAddress address;

    if (!scan(cursor, " %a", &address) || (is_heading && *cursor->at != '\n'))
        return FALSE;
    pci_address_format(address, reader->name);
    reader->current = NULL;
    return TRUE;
}

static gboolean read_product(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    Reader *reader = data;
    PciFunction *identity = *reader->name ? paste_identity(reader->paste, reader->name) : NULL;

    if (identity && !identity->description)
        identity->description = peek_line(cursor, 100);
    return identity != NULL;
}

/* A value that is no number, such as "N/A", gives 0. */
static gboolean read_field(Cursor *cursor, const char *label, guint64 *value)
{
    char word[WORD_SIZE];

    if (!scan(cursor, label) || !scan(cursor, " :"))
        return FALSE;
    if (scan(cursor, " %u", value)) {
        scan(cursor, "x");
        return TRUE;
    }
    *value = 0;
    return scan(cursor, " N/A") || scan(cursor, " Unknown Error") || scan(cursor, " %w", word);
}

/* "Max" is the lower of the GPU's and the host's, where the driver knows the host's. */
static gboolean read_link(gpointer data, Cursor *cursor, int of_width)
{
    Reader *reader = data;
    guint64 maximum, current, other;

    if (!read_field(cursor, " Max", &maximum) || !read_field(cursor, " Current", &current))
        return FALSE;
    while (read_field(cursor, " Device Current", &other) ||
           read_field(cursor, " Device Max", &other) || read_field(cursor, " Host Max", &other))
        continue;
    guint limit = of_width ? 32 : PCI_MAX_SPEED;
    if (!current || current > limit || maximum > limit)
        return TRUE;

    PciFunction *gpu = reader->current;
    if (!gpu || gpu->status.width || (!of_width && gpu->status.speed))
        gpu = begin_gpu(reader);
    gpu->capability.seen = gpu->status.seen = TRUE;
    *(of_width ? &gpu->capability.width : &gpu->capability.speed) = maximum;
    *(of_width ? &gpu->status.width : &gpu->status.speed) = current;
    return TRUE;
}

static gboolean read_replays(gpointer data, Cursor *cursor, int of_rollovers)
{
    PciFunction *gpu = ((Reader *)data)->current;

    return gpu && scan(cursor, " : %u", of_rollovers ? &gpu->replay_rollovers : &gpu->replays);
}

static gboolean read_performance_state(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    PciFunction *gpu = ((Reader *)data)->current;
    guint64 state;

    if (!gpu || !scan(cursor, " : P%u", &state))
        return FALSE;
    gpu->is_busy = state <= LAST_BUSY_STATE;
    return TRUE;
}

/* Newer versions put "0: " before the address. */
static gboolean read_lost_gpu(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    Reader *reader = data;

    if (g_ascii_isdigit(*cursor->at) && strspn(cursor->at, G_CSET_DIGITS) < 4)
        scan(cursor, "%#:");
    if (!read_address(reader, cursor, FALSE))
        return FALSE;
    begin_gpu(reader)->unreachable = TRUE;
    reader->current = NULL;
    cursor->at = line_end(cursor);
    return TRUE;
}

static const Rule rules[] = {
    {"GPU", read_address, TRUE},
    {"Bus Id :", read_address, FALSE},
    {"Product Name :", read_product, 0},
    {"PCIe Generation", read_link, FALSE},
    {"Link Width", read_link, TRUE},
    {"~Replays since reset", read_replays, FALSE},
    {"Replay Number Rollovers", read_replays, TRUE},
    {"Performance State", read_performance_state, 0},
    {"Unable to determine the device handle for GPU", read_lost_gpu, 0},
    {NULL, NULL, 0},
};

const Format nvidia_smi_format = {rules, sizeof(Reader), NULL, FALSE};
