/* Between the files that judge a PCIe link. */
#pragma once

#include "link/health/pci.h"

typedef struct {
    const PciLink *link;
    const PciFunction *port, *device; /* never NULL */
    Finding *finding;
    guint8 speed, width, expected_speed, expected_width;
} PciCase;

extern const Diagnosis pci_incomplete;

const char *pci_rate_text(guint8 speed, guint8 width, char text[32]);
#define RATE(speed, width) pci_rate_text(speed, width, (char[32]){0})

/* Records the rate of a link that is up, and judges it. */
void pci_judge_rate(const PciCase *c);
