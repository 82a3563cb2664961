#include "libdelcore/tools/command.h"
#include "libdelcore/tools/device-commands.h"
#include "libdelcore/tools/kernel/kernel.h"
#include "libdelcore/tools/link.h"

#include <locale.h>
#include <stdio.h>

static const Command commands[] = {
    {"info", "The back end, its cores and memory, and what is in the DSP's way", info_main},
    {"selftest", "Check the driver, SDMA and every kernel", selftest_main},
    {"plan", "An operation's tiles, XYRAM, descriptors and bytes moved", plan_main},
    {"emulate", "Run a board's program with an emulated /dev/elcore0", emulate_main},
    {"kernel", "Write, build and check a kernel of your own", kernel_main},
    {"link", "PCIe and InfiniBand links: diagnose, watch, simulate training", link_main},
    {NULL, NULL, NULL},
};

int main(int argc, char **argv)
{
    /* Not LC_NUMERIC: programs read the numbers that we print. */
    setlocale(LC_CTYPE, "");
    g_set_prgname("delcore");
    if (argc == 2 && g_str_equal(argv[1], "--version")) {
        puts("delcore " DELCORE_VERSION);
        return 0;
    }
    return command_dispatch(commands, 2, argc, argv);
}
