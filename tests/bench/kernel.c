#include "tests/bench/bench.h"

#include <glib/gstdio.h>
#include <stdlib.h>

static char *folder, *source, *kernel;

static void remove_files(void)
{
    g_remove(source);
    g_remove(kernel);
    g_rmdir(folder);
}

static void run_command(const char *verb)
{
    const char *command = g_getenv("DELCORE_COMMAND");
    const char *argv[] = {command ? command : "delcore", "kernel", verb, source, NULL};
    int status;

    if (!g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL,
                      NULL, NULL, NULL, NULL, &status, NULL) ||
        status != 0)
        g_error("`%s kernel %s` failed", argv[0], verb);
}

void bench_use_example_kernel(GstElement *element)
{
    if (!folder) {
        folder = g_dir_make_tmp("delcore-bench-XXXXXX", NULL);
        source = g_build_filename(folder, "example.c", NULL);
        kernel = g_build_filename(folder, "example.dck", NULL);
        atexit(remove_files);
        run_command("new");
        run_command("build");
    }
    g_object_set(element, "location", kernel, NULL);
}
