#include "libdelcore/tools/link.h"

#include "libdelcore/tools/command.h"

static const Command link_commands[] = {
    {NULL, NULL, NULL},
};

int link_main(int argc, char **argv)
{
    /* To a monitoring system 2 would mean "down"; a mistyped command is 3, "unknown". */
    return command_dispatch(link_commands, 3, argc, argv);
}
