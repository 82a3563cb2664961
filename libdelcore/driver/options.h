/* DELCORE_EMULATOR. */
#pragma once

#include <glib.h>

typedef enum {
    FAULT_ALLOC,
    FAULT_IMPORT,
    FAULT_ERROR,
    FAULT_HANG,
    FAULT_DMA,
    FAULT_WRONG,
} FaultKind;

#define FAULT_KINDS 6
#define MAX_FAULTS 16
#define MAX_SLOW 100000

typedef struct {
    FaultKind kind;
    guint first, last;
} Fault;

typedef struct {
    gboolean strict, manual, vpu, pl330;
    guint64 cma;
    guint slow; /* 0 is as 1 */
    /* Interned; NULL if the process has the hardware to itself. */
    const char *share;
    guint n_faults;
    Fault faults[MAX_FAULTS];
} Options;

/* Returns 0 or a negative errno. */
int delcore_options_parse(Options *options, const char *text);

/* Counts one operation of @kind, and says whether it is to fail. */
gboolean delcore_fault_is_due(const Options *options, FaultKind kind);
void delcore_fault_restart_counts(void);
