/* Error reports in a log: the kernel's own AER and DPC, and those that firmware hands over. */
#include "link/health/aer.h"
#include "link/health/log.h"

/* How far apart the lines of one report may be, under a journal's long prefixes. */
#define REPORT_LENGTH 1500
#define NEXT_LINE_LENGTH 200
#define BITS_OF_BOTH_REGISTERS 0xf001u

typedef struct {
    Paste *paste;
    /* The report that is being read. */
    Subject *subject;
    const char *at;
    AerSeverity severity;
    gboolean is_firmware_record, lacks_handler;
} Reader;

static gboolean is_in_report(const Reader *reader, const Cursor *cursor)
{
    return reader->at && cursor->at - reader->at < REPORT_LENGTH;
}

static void begin_report(Reader *reader, const Cursor *cursor, Subject *subject,
                         AerSeverity severity)
{
    reader->subject = subject;
    reader->at = cursor->at;
    reader->severity = severity;
    reader->is_firmware_record = reader->lacks_handler = FALSE;
}

static void add_bits(Subject *subject, AerSeverity severity, guint32 bits, const Cursor *cursor)
{
    subject->aer_bits[severity] |= bits;
    /* The first line may have been grepped away. */
    subject->errors[severity] = MAX(subject->errors[severity], bits != 0);
    if (severity != AER_CORRECTABLE && bits & AER_SURPRISE_DOWN)
        log_record(subject, LOGGED_DOWN, cursor);
}

/* An uncorrectable error is fatal only if its report has said so. */
static AerSeverity severity_of(const Reader *reader, const Cursor *cursor, gboolean is_correctable)
{
    if (is_correctable)
        return AER_CORRECTABLE;
    return is_in_report(reader, cursor) ? MAX(reader->severity, AER_NONFATAL) : AER_NONFATAL;
}

static gboolean read_severity(Cursor *cursor, AerSeverity *severity)
{
    if (scan(cursor, "Corrected") || scan(cursor, "Correctable")) {
        *severity = AER_CORRECTABLE;
        return TRUE;
    }
    if (!scan(cursor, "Uncorrected") && !scan(cursor, "Uncorrectable"))
        return FALSE;
    *severity = scan(cursor, " (Fatal)") ? AER_FATAL : AER_NONFATAL;
    scan(cursor, " (Non-Fatal)");
    return TRUE;
}

static gboolean read_bus_error(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    Reader *reader = data;
    AerSeverity severity;

    if (!read_severity(cursor, &severity))
        return FALSE;
    begin_report(reader, cursor, log_subject_at(reader->paste->log, cursor), severity);
    reader->subject->errors[severity]++;
    if (severity == AER_CORRECTABLE && scan(cursor, ", type=Physical Layer"))
        add_bits(reader->subject, severity, AER_RECEIVER_ERROR, cursor);
    return TRUE;
}

/* The root port announces each error, with its source, before the source's own report. */
static gboolean read_announcement(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    Reader *reader = data;
    AerSeverity severity;
    PciAddress source;
    char name[PCI_NAME_SIZE];

    scan(cursor, "Multiple ");
    if (!read_severity(cursor, &severity) || !scan(cursor, " error"))
        return FALSE;
    if (scan(cursor, " received: %a", &source) ||
        scan(cursor, " message received from %a", &source)) {
        pci_address_format(source, name);
        begin_report(reader, cursor, log_subject_named(reader->paste->log, name), severity);
    } else {
        begin_report(reader, cursor, log_subject_at(reader->paste->log, cursor), severity);
    }
    reader->subject->announced_errors[severity]++;
    return TRUE;
}

/* "12] Timeout": the name tells which register the bit is of. */
static gboolean scan_bit(Cursor *cursor, guint *bit, gboolean *is_correctable)
{
    guint64 number;

    if (!scan(cursor, " %u] ", &number) || number > 31)
        return FALSE;
    *bit = number;
    *is_correctable = aer_scan_name(cursor, AER_CORRECTABLE, number);
    return *is_correctable || aer_scan_name(cursor, AER_FATAL, number);
}

static gboolean read_bit(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    Reader *reader = data;
    gboolean is_correctable;
    guint bit;

    if (!scan_bit(cursor, &bit, &is_correctable))
        return FALSE;
    add_bits(log_subject_at(reader->paste->log, cursor),
             severity_of(reader, cursor, is_correctable), 1u << bit, cursor);
    return TRUE;
}

/* A status is printed without the name of its register. The bits may tell, or else the next line,
 * or else the report's first. */
static gboolean is_correctable_status(const Reader *reader, const Cursor *cursor, guint32 bits)
{
    if (bits & ~BITS_OF_BOTH_REGISTERS)
        return !(bits & ~AER_CORRECTABLE_BITS);
    for (const char *at = cursor->at; *at && at - cursor->at < NEXT_LINE_LENGTH; at++) {
        Cursor next = {cursor->start, at + 1};
        gboolean is_correctable;
        guint bit;

        if (*at == '[' && scan_bit(&next, &bit, &is_correctable))
            return is_correctable;
    }
    return !is_in_report(reader, cursor) || reader->severity == AER_CORRECTABLE;
}

static gboolean read_status(gpointer data, Cursor *cursor, int starts_report)
{
    Reader *reader = data;
    guint64 status, mask;

    if (!scan(cursor, starts_report ? " %x, aer_mask: %x" : "%x/%x", &status, &mask))
        return FALSE;
    guint32 bits = status & ~mask;
    AerSeverity severity = severity_of(reader, cursor, is_correctable_status(reader, cursor, bits));
    Subject *subject = log_subject_at(reader->paste->log, cursor);

    if (starts_report && bits) {
        begin_report(reader, cursor, subject, severity);
        subject->errors[severity]++;
    }
    add_bits(subject, severity, bits, cursor);
    return TRUE;
}

/* Records from firmware (APEI, GHES, BERT) */

static gboolean read_record_severity(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    AerSeverity severity = AER_CORRECTABLE;

    if (scan(cursor, " fatal"))
        severity = AER_FATAL;
    else if (scan(cursor, " recoverable"))
        severity = AER_NONFATAL;
    else if (!scan(cursor, " corrected") && !scan(cursor, " info"))
        return FALSE;
    begin_report(data, cursor, NULL, severity);
    return TRUE;
}

static Subject *find_recorded_device(Log *log, const Cursor *cursor)
{
    char name[PCI_NAME_SIZE];
    PciAddress address;

    for (const char *at = cursor->at; *at && at - cursor->at < REPORT_LENGTH; at++) {
        Cursor next = {cursor->start, at};

        if (*at == 's' && scan(&next, "section_type"))
            break;
        if (*at == 'd' && scan(&next, "device_id: %a", &address)) {
            pci_address_format(address, name);
            return log_subject_named(log, name);
        }
    }
    return log_subject_named(log, "PCIe device");
}

static gboolean read_record(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    Reader *reader = data;

    begin_report(reader, cursor, find_recorded_device(reader->paste->log, cursor),
                 is_in_report(reader, cursor) ? reader->severity : AER_NONFATAL);
    reader->is_firmware_record = TRUE;
    reader->subject->announced_errors[reader->severity]++;
    return TRUE;
}

typedef enum {
    FIELD_ADDRESS,
    FIELD_SLOT,
    FIELD_IDS,
    FIELD_CORRECTABLE,
    FIELD_UNCORRECTABLE,
} RecordField;

static gboolean read_record_field(gpointer data, Cursor *cursor, int field)
{
    Reader *reader = data;
    Subject *subject = reader->subject;
    PciAddress address;
    guint64 first, second;

    if (!reader->is_firmware_record || !is_in_report(reader, cursor))
        return FALSE;
    reader->at = cursor->at;
    if (field == FIELD_ADDRESS)
        return scan(cursor, " %a", &address);
    if (field == FIELD_SLOT && scan(cursor, " %u", &first) && first && !subject->slot)
        subject->slot = g_strdup_printf("%" G_GUINT64_FORMAT, first);
    else if (field == FIELD_IDS && scan(cursor, " %x, device_id: %x", &first, &second))
        pci_function_set_ids(paste_identity(reader->paste, subject->name), first & 0xffff,
                             second & 0xffff);
    else if (field == FIELD_CORRECTABLE && scan(cursor, " %x, aer_cor_mask: %x", &first, &second))
        add_bits(subject, AER_CORRECTABLE, first & ~second, cursor);
    /* In a corrected record these bits are old ones. */
    else if (field == FIELD_UNCORRECTABLE && reader->severity != AER_CORRECTABLE &&
             scan(cursor, " %x, aer_uncor_mask: %x", &first, &second))
        add_bits(subject, reader->severity, first & ~second, cursor);
    return TRUE;
}

/* Containment and recovery */

static gboolean read_missing_handler(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    Reader *reader = data;

    reader->lacks_handler = TRUE;
    return is_in_report(reader, cursor);
}

static gboolean read_event(gpointer data, Cursor *cursor, int event)
{
    Reader *reader = data;

    /* Recovery "fails" whenever a driver has no handler, though the link never went down. */
    if (event == LOGGED_UNREACHABLE && is_in_report(reader, cursor) && reader->lacks_handler &&
        reader->severity == AER_NONFATAL)
        return TRUE;
    log_record(log_subject_at(reader->paste->log, cursor), event, cursor);
    return TRUE;
}

/* Containment takes the link down for an uncorrectable error, and recovery does not undo that. */
static gboolean read_containment(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    Reader *reader = data;

    begin_report(reader, cursor, log_subject_at(reader->paste->log, cursor), AER_FATAL);
    reader->subject->containments++;
    log_record(reader->subject, LOGGED_DOWN, cursor);
    return TRUE;
}

/* The other lines of a report that has been counted. */
static gboolean read_detail(gpointer data, Cursor *cursor, int unused G_GNUC_UNUSED)
{
    const Reader *reader = data;

    return reader->subject && is_in_report(reader, cursor);
}

static const Rule rules[] = {
    {"PCIe Bus Error: severity=", read_bus_error, 0},
    {"AER: ", read_announcement, 0},
    {"error status/mask=", read_status, FALSE},
    {"aer_status:", read_status, TRUE},
    {"[", read_bit, 0},

    {"event severity:", read_record_severity, 0},
    {"Error %#, type:", read_record_severity, 0},
    {"section_type: PCIe error", read_record, 0},
    {"device_id:", read_record_field, FIELD_ADDRESS},
    {"slot:", read_record_field, FIELD_SLOT},
    {"vendor_id:", read_record_field, FIELD_IDS},
    {"aer_cor_status:", read_record_field, FIELD_CORRECTABLE},
    {"aer_uncor_status:", read_record_field, FIELD_UNCORRECTABLE},

    {"DPC: containment event", read_containment, 0},
    {"~AER: device recovery successful", read_event, LOGGED_UP},
    {"~AER: device recovery failed", read_event, LOGGED_UNREACHABLE},
    {"no error_detected callback", read_missing_handler, 0},
    {"no AER-aware driver", read_missing_handler, 0},

    {"port_type:", read_detail, 0},
    {"Error of this Agent", read_detail, 0},
    {"found no error details", read_detail, 0},
    {"can't find device of ID", read_detail, 0},
    {"unmasked uncorrectable error detected", read_detail, 0},
    {NULL, NULL, 0},
};

const Format aer_log_format = {rules, sizeof(Reader), NULL, TRUE};
