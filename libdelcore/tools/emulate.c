/* delcore emulate: runs a board's program against the emulator. */
#include "libdelcore/tools/device-commands.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define PRELOAD_NAME "libdelcore-preload.so"

/* As env(1) has them, since any other status is the program's. */
enum {
    STATUS_OWN_FAILURE = 125,
    STATUS_CANNOT_RUN = 126,
    STATUS_NOT_FOUND = 127,
};

/* The folder of the preload library and the images, if this command has not been installed. */
static char *find_build_folder(void)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = self ? g_canonicalize_filename("../../preload", self) : NULL;
    g_autofree char *library = folder ? g_build_filename(folder, PRELOAD_NAME, NULL) : NULL;

    return library && g_file_test(library, G_FILE_TEST_EXISTS) ? g_steal_pointer(&folder) : NULL;
}

static void add_to_list(const char *variable, const char *item)
{
    const char *list = g_getenv(variable);
    g_autofree char *longer = g_strjoin(":", item, list && *list ? list : NULL, NULL);

    g_setenv(variable, longer, TRUE);
}

int emulate_main(int argc, char **argv)
{
    g_autoptr(GOptionContext) context = g_option_context_new("-- PROGRAM [ARGUMENT...]");
    g_autoptr(GError) error = NULL;

    g_option_context_set_summary(
        context, "Runs a dynamically linked program with an emulated /dev/elcore0.\n"
                 "DELCORE_EMULATOR sets the emulator's options. The exit status is the program's.");
    g_option_context_set_strict_posix(context, TRUE);
    if (!g_option_context_parse(context, &argc, &argv, &error))
        return command_fail(STATUS_OWN_FAILURE, "%s", error->message);

    int first = argc > 1 && g_str_equal(argv[1], "--") ? 2 : 1;

    if (first >= argc)
        return command_fail(STATUS_OWN_FAILURE, "name a program to run");

    g_autofree char *build = find_build_folder();
    const char *folder = build ? build : DELCORE_PRELOAD_DIR;
    g_autofree char *library = g_build_filename(folder, PRELOAD_NAME, NULL);

    if (access(library, R_OK) != 0)
        return command_fail(STATUS_OWN_FAILURE, "cannot read %s: %s", library, g_strerror(errno));
    if (strchr(folder, ':'))
        return command_fail(STATUS_OWN_FAILURE, "a path with a colon cannot be preloaded: %s",
                            library);
    /* LD_PRELOAD splits at spaces too; the search path does not. */
    if (strchr(folder, ' '))
        add_to_list("LD_LIBRARY_PATH", folder);
    add_to_list("LD_PRELOAD", strchr(folder, ' ') ? PRELOAD_NAME : library);
    g_setenv("DELCORE_FIRMWARE_DIR", build ? build : DELCORE_EMULATOR_IMAGE_DIR, TRUE);
    execvp(argv[first], argv + first);
    return command_fail(errno == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN, "cannot run %s: %s",
                        argv[first], g_strerror(errno));
}
