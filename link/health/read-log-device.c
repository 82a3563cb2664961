/* What the PCI core and device drivers log: what a device is, its bandwidth, and its loss. */
#include "link/health/log.h"

#include <string.h>

/* How soon after an NVMe drive's loss the PCI core names it by its address. */
#define RESET_LENGTH 600

typedef struct {
    Paste *paste;
    Subject *lost_drive;
    const char *lost_at;
} Reader;

static gboolean read_event(gpointer data, Cursor *cursor, int event)
{
    log_record(log_subject_at(((Reader *)data)->paste->log, cursor), event, cursor);
    return TRUE;
}

/* "[8086:15da] type 01 class 0x060400" */
static gboolean read_identity(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    const Cursor message = *cursor;
    guint64 vendor, device, class_code;

    if (!scan(cursor, "%x:%x] type %# class %x", &vendor, &device, &class_code))
        return FALSE;
    g_autofree char *name = log_find_name(&message);
    if (!log_is_address(name))
        return FALSE;
    PciFunction *identity = paste_identity(((Reader *)data)->paste, name);
    pci_function_set_ids(identity, vendor & 0xffff, device & 0xffff);
    pci_function_set_class(identity, class_code >> 8 & 0xffff);
    return TRUE;
}

/* "DRIVER ADDRESS:" starts a driver's every message. It is noted, and left for the other rules. */
static gboolean note_driver(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    Reader *reader = data;
    Cursor word = {cursor->start, cursor->at};
    char name[PCI_NAME_SIZE], driver[WORD_SIZE];
    PciAddress address;

    if (word.at - word.start < 2 || word.at[-1] != ' ' || !scan(cursor, "%a:", &address))
        return FALSE;
    for (word.at--;
         word.at > word.start && cursor->at - word.at < WORD_SIZE && !g_ascii_isspace(word.at[-1]);)
        word.at--;
    if (!scan(&word, "%w", driver) || *word.at != ' ' || !g_ascii_islower(*driver) ||
        g_str_equal(driver, "pci") || g_str_equal(driver, "at") || g_str_equal(driver, "device"))
        return FALSE;
    pci_address_format(address, name);
    PciFunction *identity = paste_identity(reader->paste, name);
    if (!identity->driver)
        pci_function_set_driver(identity, driver);
    if (reader->lost_drive && g_str_equal(driver, "nvme") && !*reader->lost_drive->address &&
        cursor->at - reader->lost_at < RESET_LENGTH)
        pci_address_format(address, reader->lost_drive->address);
    return FALSE;
}

static gboolean read_rate(Cursor *cursor, PciRate *rate)
{
    gdouble gigatransfers = 0;
    guint64 width;

    if (!scan(cursor, " %f GT/s", &gigatransfers) && !scan(cursor, " Unknown speed") &&
        !scan(cursor, " Unknown"))
        return FALSE;
    scan(cursor, " PCIe");
    if (!scan(cursor, " x%u link", &width) || width > G_MAXUINT8)
        return FALSE;
    *rate = (PciRate){TRUE, pci_speed_from_rate(gigatransfers), width};
    return TRUE;
}

static gboolean read_bandwidth(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    const Cursor message = *cursor;
    gboolean limited = scan(cursor, ", limited by");
    PciRate rate, capability = {0};
    PciAddress port;
    gdouble gigabits;

    if ((!limited && !scan(cursor, " (")) || !read_rate(cursor, &rate))
        return FALSE;
    Subject *subject = log_subject_at(((Reader *)data)->paste->log, &message);
    *subject->limiting_port = '\0';
    if (scan(cursor, " at %a", &port))
        pci_address_format(port, subject->limiting_port);
    if (scan(cursor, " (capable of %f Gb/s with", &gigabits))
        read_rate(cursor, &capability);
    subject->rate = rate;
    subject->capability = limited ? capability : rate;
    subject->is_limited = limited;
    log_record(subject, LOGGED_UP, &message);
    return TRUE;
}

/* "not ready 1023ms after FLR; waiting", until it gives up or says "ready 2047ms after FLR". */
static gboolean read_readiness(gpointer data, Cursor *cursor, int event)
{
    guint64 milliseconds;

    if (!scan(cursor, " %ums after", &milliseconds) && !scan(cursor, " after %ums", &milliseconds))
        return FALSE;
    g_autofree char *name = log_find_name(cursor);
    return log_is_address(name) && read_event(data, cursor, event);
}

/* An Xid report has "(PCI:0000:02:00)", without the function. */
static gboolean read_fallen_gpu(gpointer data, Cursor *cursor, int event)
{
    g_autofree char *line = log_quote(cursor);
    g_autofree char *name = log_find_name(cursor);
    Cursor xid = {line, strstr(line, "PCI:")};
    guint64 domain, bus, device;
    PciAddress address;

    if (xid.at && scan(&xid, "PCI:%x:%x:%x", &domain, &bus, &device))
        address = (PciAddress){domain, bus, device & 0x1f, 0};
    else if (!pci_address_find_last(line, &address))
        xid.start = NULL;
    if (xid.start)
        pci_address_format(address, name = g_realloc(name, PCI_NAME_SIZE));
    log_record(log_subject_named(((Reader *)data)->paste->log, name ? name : "GPU"), event, cursor);
    return TRUE;
}

/* NVMe */

/* A drive goes by "nvme0" once its driver has it. */
static Subject *drive_at(Reader *reader, const Cursor *cursor)
{
    g_autofree char *line = log_quote(cursor);
    Cursor label = {line, strstr(line, "nvme nvme")};
    char name[WORD_SIZE];

    if (label.at && scan(&label, "nvme %w:", name))
        return log_subject_named(reader->paste->log, name);
    g_autofree char *address = strstr(line, "nvme ") ? log_find_name(cursor) : NULL;
    return address ? log_subject_named(reader->paste->log, address) : NULL;
}

static gboolean read_drive_address(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    Subject *drive = drive_at(data, cursor);
    PciAddress address;

    if (!drive || !scan(cursor, " %a", &address))
        return FALSE;
    pci_address_format(address, drive->address);
    return TRUE;
}

/* Its registers read as all ones. If config space does too, the link is down. */
static gboolean read_lost_drive(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    Reader *reader = data;
    Subject *drive = drive_at(reader, cursor);

    reader->lost_drive = drive ? drive : log_subject_named(reader->paste->log, "NVMe drive");
    reader->lost_at = cursor->at;
    log_record(reader->lost_drive, LOGGED_DROPOUT, cursor);
    if (scan(cursor, ", PCI_STATUS=0xffff") || scan(cursor, ", PCI_STATUS read failed"))
        log_record(reader->lost_drive, LOGGED_UNREACHABLE, cursor);
    return TRUE;
}

static gboolean read_outcome_of_reset(gpointer data, Cursor *cursor, int event)
{
    Subject *drive = drive_at(data, cursor);

    if (!drive || !drive->dropouts)
        return FALSE;
    log_record(drive, event, cursor);
    return TRUE;
}

static gboolean read_drive_hint(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    Reader *reader = data;
    Subject *drive = drive_at(reader, cursor);
    g_autofree char *options = scan_until(cursor, "\"", 120);

    if (!drive)
        drive = reader->lost_drive;
    if (!drive || !options)
        return FALSE;
    g_free(drive->hint);
    drive->hint = g_strdup_printf("boot with \"nvme_core.%s\"", options);
    /* Only a loss is followed by this, whose own line may be cut off. */
    if (!drive->dropouts)
        log_record(drive, LOGGED_DROPOUT, cursor);
    return TRUE;
}

static gboolean read_weak_slot(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    Subject *subject = log_subject_at(((Reader *)data)->paste->log, cursor);

    g_free(subject->remark);
    subject->remark = log_quote(cursor);
    return TRUE;
}

static const Rule rules[] = {
    {"", note_driver, 0},
    {"[", read_identity, 0},
    {"available PCIe bandwidth", read_bandwidth, 0},
    {"insufficient power on the PCIe slot", read_weak_slot, 0},

    {"PCIe link lost", read_event, LOGGED_UNREACHABLE},
    {", device inaccessible", read_event, LOGGED_UNREACHABLE},
    {"config space inaccessible", read_event, LOGGED_UNREACHABLE},
    {"not ready", read_readiness, LOGGED_UNREACHABLE},
    {"ready", read_readiness, LOGGED_UP},
    {"fallen off the bus", read_fallen_gpu, LOGGED_OFF_THE_BUS},
    {"device lost from bus", read_fallen_gpu, LOGGED_OFF_THE_BUS},

    {"pci function", read_drive_address, 0},
    {"CSTS=0xffffffff", read_lost_drive, 0},
    {"Failed status: 0xffffffff", read_lost_drive, 0},
    {"Try \"nvme_core.", read_drive_hint, 0},
    {"default/read/poll queues", read_outcome_of_reset, LOGGED_UP},
    {"Disabling device after reset failure", read_outcome_of_reset, LOGGED_UNREACHABLE},
    {"Removing after probe failure", read_outcome_of_reset, LOGGED_UNREACHABLE},
    {NULL, NULL, 0},
};

const Format device_log_format = {rules, sizeof(Reader), NULL, TRUE};
