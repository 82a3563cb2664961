/* Findings, and the report that holds each link's once. */
#pragma once

#include <delcore/link.h>

/* One loss of a link is a card or cable being changed, or a machine resuming. */
#define FLAPS_OF_A_FAULT 3

/* Any bit can be missing from a paste. */
typedef enum {
    BIT_UNSEEN,
    BIT_CLEAR,
    BIT_SET,
} Bit;

typedef enum {
    AER_CORRECTABLE,
    AER_NONFATAL,
    AER_FATAL,
    AER_SEVERITIES,
} AerSeverity;

/* What follows from one kind of finding. */
typedef struct {
    const char *reason;
    DelcoreLinkVerdict verdict;
    const char *next_step;
    const char *causes[5];
} Diagnosis;

typedef enum {
    COUNTER_TRAFFIC, /* data and waiting: no errors */
    COUNTER_FABRIC,  /* losses whose cause lies elsewhere */
    COUNTER_SIGNAL,  /* errors on this link */
    COUNTER_DOWNED,  /* times this link went down */
} CounterRole;

typedef struct {
    const char *name;
    CounterRole role;
    guint total_limit;  /* a reading from here up is a fault, however old */
    guint growth_limit; /* so is this much growth within a monitor's window */
} CounterType;

typedef struct {
    DelcoreLinkCounter reading;
    const CounterType *type;
} Counter;

typedef enum {
    PHASE_UNKNOWN,
    PHASE_UP,
    PHASE_RECOVERING, /* up, and caught retraining */
    PHASE_TRAINING,   /* on its way up, unless it lasts */
    PHASE_DOWN,
} LinkPhase;

typedef enum {
    SOURCE_REGISTERS = 1 << 0,
    SOURCE_LOG = 1 << 1,
    SOURCE_PORT_STATUS = 1 << 2,
    SOURCE_FABRIC = 1 << 3,
    SOURCE_PORT_INFO = 1 << 4,
    SOURCE_COUNTERS = 1 << 5,
    SOURCE_MLXLINK = 1 << 6,
} FindingSource;

#define SOURCES_OF_HOST_PORTS (SOURCE_PORT_STATUS | SOURCE_MLXLINK)

typedef struct {
    DelcoreLink link; /* first, so that an array of findings is one of links */
    LinkPhase phase;
    char *place;        /* the same while cards come and go; NULL if the link has no identity */
    GPtrArray *aliases; /* other names for it, which may mean it in another source */
    char **names;       /* those that a user may choose it by, and that other links share */
    guint sources;      /* FindingSource */
    gboolean one_sided; /* yields to another source that may know both ends */
    gboolean vacant;    /* a port with nothing behind it */
    guint faults;       /* conclusions other than healthy, those kept as evidence included */
    gboolean is_chosen;

    char *slot;
    guint32 unnamed_ids; /* vendor and device, where the description has no name for them */
    char *upstream;      /* an alias of the next link towards the processor, or NULL */
    char *card;          /* the same for all the ports of an adapter, or NULL */
    gboolean is_rdma_adapter, is_ethernet;

    guint speed;          /* a PCIe speed code, or a LaneSpeed */
    guint gigabits;       /* an active port's rate, as ibstat prints it */
    guint64 own_capacity; /* link.capacity is that of the whole path */
    gboolean is_nominal, is_idle;

    Bit aspm;
    guint32 aer_bits[AER_SEVERITIES]; /* the kinds of error that were counted or logged */
    gboolean has_receiver_errors;
    char *own_step; /* what link.next_step points to, if that is no constant */
} Finding;

typedef struct {
    GPtrArray *findings;
    char **notes;
    GHashTable *by_place, *by_alias;
    gboolean is_over_limit;
} Report;

const char *verdict_name(DelcoreLinkVerdict verdict);
gboolean verdict_is_worse(DelcoreLinkVerdict verdict, DelcoreLinkVerdict than);

/* Foreign bytes as one line of UTF-8 without control characters. */
char *printable_text(const char *bytes);

/* Adds a line to a finding's evidence or notes, or a report's notes, unless it is there. */
void lines_add(char ***lines, const char *format, ...) G_GNUC_PRINTF(2, 3);
void lines_remove(char **lines, const char *line);

Finding *finding_new(DelcoreLinkKind kind, FindingSource source, const char *name);
void finding_free(Finding *finding);
void finding_add_alias(Finding *finding, const char *format, ...) G_GNUC_PRINTF(2, 3);
void finding_add_counter(Finding *finding, const CounterType *type, guint64 value,
                         gboolean saturated);

/* Makes @diagnosis the finding's, unless it has one as bad, in which case the summary becomes
 * evidence or a note. Returns whether it did. */
gboolean finding_conclude(Finding *finding, const Diagnosis *diagnosis, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Forgets the conclusion, so that a milder one can follow. */
void finding_retract(Finding *finding);

/* Before a certain fault is concluded: keeps a guess from one end as evidence only. */
void finding_make_way(Finding *finding);

/* Replaces the causes and the next step, and leaves the verdict. */
void finding_advise(Finding *finding, const Diagnosis *diagnosis);
void finding_put_cause_first(Finding *finding, const char *format, ...) G_GNUC_PRINTF(2, 3);
void finding_set_next_step(Finding *finding, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* @arguments follow "delcore link train". */
void finding_set_reproduce(Finding *finding, const char *arguments, ...) G_GNUC_PRINTF(2, 3);

Report *report_new(void);
void report_free(Report *report);

/* Takes @finding, merging it with an earlier one about the same link. */
void report_add(Report *report, Finding *finding);

/* The worst link's verdict; unknown without links. */
DelcoreLinkVerdict verdict_of_links(const GPtrArray *links);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Report, report_free)
