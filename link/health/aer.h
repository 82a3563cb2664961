/* Advanced Error Reporting: the names of the errors, and what each points to. */
#pragma once

#include "link/health/scan.h"

#define AER_RECEIVER_ERROR (1u << 0)
#define AER_SURPRISE_DOWN (1u << 5)
/* The bits that the correctable status register has. */
#define AER_CORRECTABLE_BITS 0xf1c1u

extern const CounterType aer_counters[AER_SEVERITIES];

/* A status bit as lspci names it; NULL where there is none. */
const char *aer_short_name(AerSeverity severity, guint bit);

/* Reads any of the names that lspci and kernels have had for that bit. */
gboolean aer_scan_name(Cursor *cursor, AerSeverity severity, guint bit);

/* Takes "NAME COUNT", a line of sysfs's aer_dev_* files. @function may be NULL, to try it. */
gboolean aer_add_count(PciFunction *function, AerSeverity severity, const char *line);

/* Concludes from errors of @severity, whose kinds are in finding->aer_bits. */
void aer_conclude(Finding *finding, AerSeverity severity, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Ranks ASPM among the causes, once every source has had its say. */
void aer_advise(Finding *finding);
