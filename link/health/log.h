/* What Linux and U-Boot log about PCIe links. A log is a history: a link's last state stands. */
#pragma once

#include "link/health/paste.h"

typedef enum {
    LOGGED_NOTHING,
    LOGGED_UP,
    LOGGED_NEVER_UP,
    LOGGED_NO_PHY,
    LOGGED_DOWN,
    LOGGED_POWER_FAULT,
    LOGGED_UNREACHABLE,
    LOGGED_OFF_THE_BUS,
    LOGGED_LTSSM,
    /* These stand beside the state, until the log takes them back. */
    LOGGED_FALLBACK,
    LOGGED_FULL_SPEED,
    LOGGED_NARROWED,
    LOGGED_DROPOUT,
} Logged;

/* A controller, port or device that the log speaks of. */
typedef struct {
    char *name;
    char address[PCI_NAME_SIZE]; /* of a device that the log calls by another name */
    char *slot;
    char *hint, *remark; /* the kernel's own: what to try, and a warning that is no fault */
    Logged last;
    char *last_line, *side_line;
    guint16 ltssm;
    gboolean gave_up, fell_back, narrowed, is_limited;
    guint losses, dropouts, containments;
    guint errors[AER_SEVERITIES], announced_errors[AER_SEVERITIES];
    guint32 aer_bits[AER_SEVERITIES];
    PciRate rate, capability;
    char limiting_port[PCI_NAME_SIZE];
} Subject;

struct Log {
    GPtrArray *subjects;
    GHashTable *by_name;
    Subject *latest;
    const char *latest_at;
};

Log *log_new(void);
void log_free(Log *log);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Log, log_free)

Subject *log_subject_named(Log *log, const char *name);

/* The one that the message at @cursor is from. */
Subject *log_subject_at(Log *log, const Cursor *cursor);

/* The PCI address or the controller before the message at @cursor, or NULL. */
char *log_find_name(const Cursor *cursor);
gboolean log_is_address(const char *name);

/* Whether the message is from a host controller, or from the code that handles ports and slots. */
gboolean log_is_from_controller(const Cursor *cursor);
gboolean log_is_about_pcie(const Cursor *cursor);

/* The message at @cursor, on one line. */
char *log_quote(const Cursor *cursor);

void log_record(Subject *subject, Logged event, const Cursor *cursor);

void log_judge(Paste *paste, Report *report);
