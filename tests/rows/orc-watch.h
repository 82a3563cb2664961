/* Sees what Orc makes of each function. One that does not compile silently runs a backup in C. */
#pragma once

/* " (TARGET)" or " (backup for FUNCTION, ...)", for all that was compiled so far; else "". */
const char *orc_watch_describe(void);
