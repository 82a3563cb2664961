#include "libdelcore/tools/link.h"

#include "libdelcore/tools/command.h"

#include <errno.h>
#include <stdio.h>

static const Command link_commands[] = {
    {"status", "Judge the links of this machine", link_status_main},
    {"explain", "Judge the links in pasted output of lspci, ibstat and others", link_explain_main},
    {"watch", "Print link events, or write Prometheus metrics", link_watch_main},
    {"train", "Simulate link training, with faults", link_train_main},
    {NULL, NULL, NULL},
};

int link_main(int argc, char **argv)
{
    return command_dispatch(link_commands, LINK_STATUS_ERROR, argc, argv);
}

int link_finish_output(int status)
{
    if (fflush(stdout) || ferror(stdout))
        return command_fail(LINK_STATUS_ERROR, "cannot write: %s", g_strerror(errno));
    return status;
}
