/* The option slow=N: a core sleeps N - 1 times as long as it has computed.
 */
#pragma once

#include "libdelcore/driver/core.h"

/* With the driver's lock, for a new job. */
void delcore_slow_prepare(const Job *job);

/* On the core's own thread. */
void delcore_slow_begin_run(Core *core);
/* Sleeps for the work since the last call, or until the core is told to stop. */
void delcore_slow_catch_up(Core *core);
