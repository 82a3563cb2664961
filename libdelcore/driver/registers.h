/* The machine as a kernel sees it. Runs on the core's thread, without the driver's lock. */
#pragma once

#include "libdelcore/driver/core.h"

extern const DelcoreKernelEnv delcore_registers_env;

/* Whether a kernel that has returned left the machine in order. */
int delcore_registers_check_return(const Core *core);
/* Tidies up after a run, however it ended. */
void delcore_registers_end_run(Core *core);
