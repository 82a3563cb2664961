/* `delcore link` and its subcommands. */
#pragma once

#include <delcore/link.h>

/* The exit status of any mistake: to a monitoring system, 1 and 2 would be verdicts. */
#define LINK_STATUS_ERROR DELCORE_LINK_UNKNOWN

int link_main(int argc, char **argv);
int link_status_main(int argc, char **argv);
int link_explain_main(int argc, char **argv);
int link_watch_main(int argc, char **argv);
int link_train_main(int argc, char **argv);

/* Flushes standard output. Returns @status, or LINK_STATUS_ERROR having said why it cannot. */
int link_finish_output(int status);
