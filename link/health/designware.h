/* The LTSSM state codes of Synopsys DesignWare PCIe controllers. */
#pragma once

#include "link/health/finding.h"

#define DESIGNWARE_CODE_MASK 0x3f

enum {
    DESIGNWARE_DETECT_QUIET = 0x00,
    DESIGNWARE_POLLING_COMPLIANCE = 0x03,
};

/* Takes Linux's name for a state, with or without its prefix, the standard's, or MediaTek's. */
gboolean designware_code_from_name(const char *name, guint16 *code);

gboolean designware_is_up(guint16 code);

/* Records the state. Concludes, and returns TRUE, unless the link is up in it.
 * @lanes is the port's width, or 0. */
gboolean designware_judge(Finding *finding, guint16 code, guint lanes, gboolean driver_gave_up);
