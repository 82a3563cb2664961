#include "libdelcore/tools/kernel/kernel.h"

#include <errno.h>
#include <stdio.h>

char *kernel_parse_options(const char *operand, const char *summary, const GOptionEntry *options,
                           int argc, char **argv)
{
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) operands = NULL;
    const GOptionEntry rest[] = {
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &operands, NULL, operand}, {0}};

    g_option_context_set_summary(context, summary);
    g_option_context_add_main_entries(context, rest, NULL);
    if (options)
        g_option_context_add_main_entries(context, options, NULL);
    if (!g_option_context_parse(context, &argc, &argv, &error))
        command_fail(0, "%s", error->message);
    else if (!operands || operands[1] || !*operands[0])
        command_fail(0, "give one %s", operand);
    else
        return g_strdup(operands[0]);
    return NULL;
}

static int new_main(int argc, char **argv)
{
    g_autofree char *name = kernel_parse_options(
        "NAME", "Writes NAME.c, a working kernel to start from.", NULL, argc, argv);

    if (!name)
        return KERNEL_STATUS_USAGE;

    g_autofree char *path = g_strconcat(name, g_str_has_suffix(name, ".c") ? "" : ".c", NULL);
    g_autoptr(GBytes) example =
        g_resources_lookup_data(KERNEL_RESOURCES "/dsp_kernels/user/example.c", 0, NULL);
    FILE *file = fopen(path, "wxe");
    const gboolean written = file && fputs(g_bytes_get_data(example, NULL), file) >= 0;

    if (!file || fclose(file) != 0 || !written)
        return command_fail(KERNEL_STATUS_FAILED, "cannot create %s: %s", path, g_strerror(errno));
    printf("Wrote %s\n", path);
    return KERNEL_STATUS_OK;
}

int kernel_main(int argc, char **argv)
{
    static const Command commands[] = {
        {"new", "Write an example to start from", new_main},
        {"build", "Compile a kernel for delcorekernel", kernel_build_main},
        {"check", "Look for stray writes, hangs and results that depend on the tiling",
         kernel_check_main},
        {NULL, NULL, NULL},
    };

    return command_dispatch(commands, KERNEL_STATUS_USAGE, argc, argv);
}
