#include "libdelcore/tools/link.h"

#include "libdelcore/tools/command.h"
#include "libdelcore/tools/link-train.h"

static const Command link_commands[] = {
    {"status", "Judge the links of this machine", link_status_main},
    {"explain", "Judge the links in pasted output of lspci, ibstat and others", link_explain_main},
    {"watch", "Print link events, or write Prometheus metrics", link_watch_main},
    {"train", "Simulate link training, with faults", command_link_train},
    {NULL, NULL, NULL},
};

int link_main(int argc, char **argv)
{
    /* To a monitoring system 2 would mean "down"; a mistyped command is 3, "unknown". */
    return command_dispatch(link_commands, 3, argc, argv);
}
