/* `delcore link` and its subcommands. */
#pragma once

int link_main(int argc, char **argv);
int link_status_main(int argc, char **argv);
int link_explain_main(int argc, char **argv);
int link_watch_main(int argc, char **argv);
