/* The option slow=N: a core sleeps N - 1 times as long as it has computed. For a core's own thread.
 */
#pragma once

#include "libdelcore/driver/core.h"

void delcore_slow_begin_run(Core *core);
/* Sleeps for the work since the last call, or until the core is told to stop. */
void delcore_slow_catch_up(Core *core);
