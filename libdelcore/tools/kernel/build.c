/* delcore kernel build: from a C file to a kernel for each machine that there is a compiler for. */
#include "libdelcore/ops/kernel-file.h"
#include "libdelcore/tools/kernel/kernel.h"
#include "libdelcore/tools/kernel/rules.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define GCC "gcc"
#define DSP_OBJCOPY "elcore-elvis-elf-objcopy"

/* With the choices that C leaves to a machine made alike for all. */
#define C_FLAGS                                                                                    \
    "-std=c99", "-ffreestanding", "-ffp-contract=off", "-fsigned-char", "-fwrapv",                 \
        "-fno-stack-protector"

typedef struct {
    const char *source; /* as the user knows it, and safe from being taken for an option */
    char *folder;       /* temporary */
    char *include_flag;
    GVariantBuilder *parts;
    GString *targets;
    guint64 stack;
} Build;

/* The program's complaints go straight to the user. @output may be NULL. */
static gboolean run(const char *const *argv, char **output, GError **error)
{
    int status;

    if (!g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, output, NULL,
                      &status, error))
        return FALSE;
    return status == 0 || KERNEL_FAIL(error, "%s failed", argv[0]);
}

#define RUN(output, error, ...) run((const char *const[]){__VA_ARGS__, NULL}, output, error)

static gboolean extract(const Build *build, const char *name, GError **error)
{
    g_autofree char *resource = g_strconcat(KERNEL_RESOURCES "/", name, NULL);
    g_autofree char *path = g_build_filename(build->folder, name, NULL);
    g_autoptr(GBytes) file = g_resources_lookup_data(resource, 0, NULL);
    g_auto(GStrv) children = file ? NULL : g_resources_enumerate_children(resource, 0, NULL);
    FILE *copy = file ? fopen(path, "we") : NULL;
    gboolean done = file ? copy && fputs(g_bytes_get_data(file, NULL), copy) >= 0
                         : g_mkdir_with_parents(path, 0700) == 0;

    if ((copy && fclose(copy) != 0) || !done)
        return KERNEL_FAIL(error, "cannot write %s: %s", path, g_strerror(errno));
    for (char **child = children; done && child && *child; child++) {
        g_autofree char *child_name = g_strconcat(name, *child, NULL);

        done = extract(build, child_name, error);
    }
    return done;
}

/* Unoptimised, as the DSP's code is. */
static gboolean check_rules(Build *build, GError **error)
{
    g_autofree char *object = g_build_filename(build->folder, "kernel.o", NULL);
    g_autofree char *graph_path = g_build_filename(build->folder, "kernel.ci", NULL);
    g_autoptr(GPtrArray) faults = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *symbols = NULL;
    g_autofree char *graph = NULL;

    if (!RUN(NULL, error, GCC, C_FLAGS, build->include_flag, "-O0", "-Wall", "-fno-pic",
             "-fcallgraph-info=su", "-c", "-o", object, "-xc", build->source) ||
        !RUN(&symbols, error, "nm", "-P", object) ||
        !g_file_get_contents(graph_path, &graph, NULL, error))
        return FALSE;
    kernel_check_symbols(symbols, faults);
    build->stack = kernel_check_stack(graph, faults);
    for (guint i = 0; i < faults->len; i++)
        fprintf(stderr, "%s: error: %s\n", build->source, (char *)faults->pdata[i]);
    return faults->len == 0 || KERNEL_FAIL(error, "a DSP could not run it");
}

static gboolean add_part(Build *build, const char *name, const char *path, const char *target,
                         GError **error)
{
    g_autofree char *data = NULL;
    gsize size;

    if (!g_file_get_contents(path, &data, &size, error))
        return FALSE;
    g_variant_builder_add(build->parts, "{s@ay}", name,
                          g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, data, size, 1));
    g_string_append_printf(build->targets, "%s%s", build->targets->len ? ", " : "", target);
    return TRUE;
}

static gboolean build_for_host(Build *build, const char *compiler, GError **error)
{
    g_autofree char *object = g_build_filename(build->folder, "kernel.so", NULL);
    g_autofree char *machine = NULL;

    if (!RUN(&machine, error, compiler, "-dumpmachine"))
        return FALSE;

    g_autofree char *target = g_utf8_make_valid(g_strstrip(machine), -1);
    g_autofree char *name = g_strconcat(KERNEL_PART_HOST, target, NULL);

    /* Bound to itself, so that a function of the kernel's is never taken for the program's. */
    return RUN(NULL, error, compiler, C_FLAGS, build->include_flag, "-O3", "-w", "-g", "-fPIC",
               "-fno-semantic-interposition", "-shared", "-Wl,-Bsymbolic", "-o", object, "-xc",
               build->source) &&
           add_part(build, name, object, target, error);
}

static gboolean build_for_dsp(Build *build, const char *toolchain, GError **error)
{
    static const char *const runtime[] = {
        "silicon/start.s", "silicon/entry.c", "runtime/runtime.c", "planes/packing.c",
        "planes/rows.c",   "user/user.c",     "user/firmware.c"};
    g_autofree char *name = g_strdup_printf(KERNEL_PART_DSP_FORMAT, TILE_JOB_VERSION);
    g_autofree char *image = g_build_filename(build->folder, "kernel.fw.bin", NULL);
    g_autoptr(GPtrArray) argv = g_ptr_array_new_with_free_func(g_free);
    const char *const last[] = {build->include_flag,
                                "-DDELCORE_KERNEL_MAIN=delcore_user_main",
                                "-fsigned-char",
                                "-fwrapv",
                                "-xc",
                                build->source,
                                NULL};

    g_ptr_array_add(argv, g_strdup("sh"));
    g_ptr_array_add(argv, g_strconcat(build->folder, "/dsp_kernels/silicon/build-image.sh", NULL));
    g_ptr_array_add(argv, g_build_filename(toolchain, "clang", NULL));
    g_ptr_array_add(argv, g_build_filename(toolchain, DSP_OBJCOPY, NULL));
    g_ptr_array_add(argv, g_strdup(image));
    g_ptr_array_add(argv, g_strconcat("-I", build->folder, NULL));
    for (gsize i = 0; i < G_N_ELEMENTS(runtime); i++)
        g_ptr_array_add(argv, g_build_filename(build->folder, "dsp_kernels", runtime[i], NULL));
    for (gsize i = 0; i < G_N_ELEMENTS(last); i++)
        g_ptr_array_add(argv, g_strdup(last[i]));
    if (!run((const char *const *)argv->pdata, NULL, NULL))
        return KERNEL_FAIL(error, "the DSP's toolchain in %s failed", toolchain);
    return add_part(build, name, image, "the DSP", error);
}

static gboolean write_kernel(const Build *build, const char *path, GError **error)
{
    g_autoptr(GVariant) parts = g_variant_ref_sink(g_variant_builder_end(build->parts));
    g_autoptr(GBytes) file = delcore_kernel_file_pack(parts);

    return delcore_kernel_file_load(file, error) &&
           g_file_set_contents(path, g_bytes_get_data(file, NULL), g_bytes_get_size(file), error);
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int type, G_GNUC_UNUSED struct FTW *place)
{
    return remove(path);
}

static void build_clear(Build *build)
{
    if (build->folder)
        nftw(build->folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    g_free(build->folder);
    g_free(build->include_flag);
    g_variant_builder_unref(build->parts);
    g_string_free(build->targets, TRUE);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Build, build_clear)

static gboolean check_paths(const char *source, const char *output, GError **error)
{
    struct stat from, to;

    if (stat(source, &from) != 0)
        return KERNEL_FAIL(error, "%s", g_strerror(errno));
    if (!S_ISREG(from.st_mode))
        return KERNEL_FAIL(error, "it is not a regular file");
    if (stat(output, &to) != 0)
        return TRUE;
    if (from.st_dev == to.st_dev && from.st_ino == to.st_ino)
        return KERNEL_FAIL(error, "the output would overwrite it");
    return S_ISREG(to.st_mode) || KERNEL_FAIL(error, "%s is not a regular file", output);
}

static gboolean build_all(Build *build, char **compilers, const char *toolchain, const char *output,
                          GError **error)
{
    if (!check_paths(build->source, output, error) ||
        !(build->folder = g_dir_make_tmp("delcore-kernel-XXXXXX", error)))
        return FALSE;
    build->include_flag = g_strconcat("-I", build->folder, "/dsp_kernels/include", NULL);
    if (!extract(build, "dsp_kernels/", error) || !check_rules(build, error) ||
        !build_for_host(build, GCC, error))
        return FALSE;
    for (char **compiler = compilers; compiler && *compiler; compiler++)
        if (!build_for_host(build, *compiler, error))
            return FALSE;
    return (!toolchain || build_for_dsp(build, toolchain, error)) &&
           write_kernel(build, output, error);
}

static char *find_toolchain(void)
{
    g_autofree char *objcopy = g_find_program_in_path(DSP_OBJCOPY);

    return objcopy ? g_path_get_dirname(objcopy) : NULL;
}

static char *name_output(const char *source)
{
    g_autofree char *stem =
        g_strndup(source, strlen(source) - (g_str_has_suffix(source, ".c") ? 2 : 0));

    return g_strconcat(stem, KERNEL_EXTENSION, NULL);
}

int kernel_build_main(int argc, char **argv)
{
    g_autofree char *output = NULL;
    g_autofree char *toolchain = NULL;
    g_auto(GStrv) compilers = NULL;
    const GOptionEntry options[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
         "Where to write it (default: beside the source, as " KERNEL_EXTENSION ")", "FILE"},
        {"cc", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &compilers,
         "Add code for another processor, such as the board's, by this compiler", "PROGRAM"},
        {"toolchain", 0, 0, G_OPTION_ARG_FILENAME, &toolchain,
         "The bin folder of the DSP's toolchain, if it is not on PATH", "DIR"},
        {0}};
    g_autofree char *source = kernel_parse_options(
        "FILE.c", "Compiles a kernel, and refuses what a DSP could not run. Needs GCC 10 or later.",
        options, argc, argv);

    if (!source)
        return KERNEL_STATUS_USAGE;
    if (!output)
        output = name_output(source);
    if (!toolchain)
        toolchain = find_toolchain();

    g_autofree char *operand = g_strconcat(strchr("-@", *source) ? "./" : "", source, NULL);
    g_auto(Build) build = {.source = operand,
                           .parts = g_variant_builder_new(KERNEL_PARTS_TYPE),
                           .targets = g_string_new(NULL)};
    g_autoptr(GError) error = NULL;

    if (!build_all(&build, compilers, toolchain, output, &error))
        return command_fail(KERNEL_STATUS_FAILED, "cannot build %s: %s", source, error->message);
    printf("Wrote %s for %s; it takes %" G_GUINT64_FORMAT " of %d bytes of stack\n", output,
           build.targets->str, build.stack, DELCORE_KERNEL_MAX_STACK);
    if (!toolchain)
        puts("It has no code for the DSP itself, since " DSP_OBJCOPY " is not on PATH");
    return KERNEL_STATUS_OK;
}
