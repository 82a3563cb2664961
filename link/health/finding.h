/* Findings, and the report that holds each link's once. */
#pragma once

#include <delcore/link.h>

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
} FindingSource;

typedef struct {
    DelcoreLink link; /* first, so that an array of findings is one of links */
    LinkPhase phase;
    char *place;        /* the same while cards come and go; NULL if the link has no identity */
    GPtrArray *aliases; /* other names for it, which may mean it in another source */
    guint sources;      /* FindingSource */
    gboolean one_sided; /* yields to another source that may know both ends */
    gboolean vacant;    /* a port with nothing behind it */
} Finding;

typedef struct {
    GPtrArray *findings;
    char **notes;
    GHashTable *by_place, *by_alias;
} Report;

const char *verdict_name(DelcoreLinkVerdict verdict);
gboolean verdict_is_worse(DelcoreLinkVerdict verdict, DelcoreLinkVerdict than);

/* Foreign bytes as one line of UTF-8 without control characters. */
char *printable_text(const char *bytes);

/* Adds a line to a finding's evidence or notes, or a report's notes, unless it is there. */
void lines_add(char ***lines, const char *format, ...) G_GNUC_PRINTF(2, 3);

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

/* @arguments follow "delcore link train". */
void finding_set_reproduce(Finding *finding, const char *arguments, ...) G_GNUC_PRINTF(2, 3);

Report *report_new(void);
void report_free(Report *report);

/* Takes @finding, merging it with an earlier one about the same link. */
void report_add(Report *report, Finding *finding);

/* The worst link's verdict; unknown without links. */
DelcoreLinkVerdict verdict_of_links(const GPtrArray *links);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Report, report_free)
