/* `delcore link` and its subcommands. */
#pragma once

int link_main(int argc, char **argv);
