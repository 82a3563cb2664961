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
    const char *toolchain, *level;
    char *include_flag;
    GPtrArray *runtime;   /* the sources that surround a kernel on the DSP */
    GPtrArray *obstacles; /* why it gets no code for the DSP itself */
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
    /* The stub comes first, since the DSP starts at address 0. */
    if (g_str_has_suffix(name, ".s") || (g_str_has_suffix(name, ".c") && !strstr(name, "example")))
        g_ptr_array_insert(build->runtime, g_str_has_suffix(name, ".s") ? 0 : -1, g_strdup(path));
    for (char **child = children; done && child && *child; child++) {
        g_autofree char *child_name = g_strconcat(name, *child, NULL);

        done = extract(build, child_name, error);
    }
    return done;
}

/* Optimised, since a constant that is folded into the code needs no data. */
static gboolean check_constants(const Build *build, GError **error)
{
    g_autofree char *assembly = NULL;

    if (!RUN(&assembly, error, GCC, C_FLAGS, build->include_flag, "-Os", "-w", "-fno-pic",
             "-fno-jump-tables", "-fno-tree-switch-conversion", "-fno-section-anchors", "-S", "-o",
             "-", "-xc", build->source))
        return FALSE;
    kernel_check_constants(assembly, build->obstacles);
    return TRUE;
}

/* Unoptimised, so that they hold at any level. */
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
    build->stack = kernel_check_stack(graph, faults, build->obstacles);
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

/* The build's own says the same; see silicon/layout.py. */
static gboolean write_layout(const char *path, GError **error)
{
    g_autofree char *code = g_strdup_printf(
        "#include <stdint.h>\nuint32_t tile_job_version(void)\n{\n    return 0x%08xu;\n}\n",
        tile_job_version());

    return g_file_set_contents(path, code, -1, error);
}

/* Makes the file @name in the build's folder, from the kernel and @others. Returns its path. */
static char *run_toolchain(const Build *build, const char *name, const GPtrArray *others,
                           GError **error)
{
    g_autofree char *script =
        g_strconcat(build->folder, "/dsp_kernels/silicon/build-image.sh", NULL);
    g_autofree char *layout = g_build_filename(build->folder, "layout.c", NULL);
    g_autofree char *output = g_build_filename(build->folder, name, NULL);
    const char *const first[] = {"sh",
                                 script,
                                 build->toolchain,
                                 build->level,
                                 layout,
                                 output,
                                 build->include_flag,
                                 "-I",
                                 build->folder,
                                 "-DDELCORE_KERNEL_MAIN=delcore_user_main",
                                 "-fsigned-char",
                                 "-fwrapv"};
    const char *const last[] = {"-xc", build->source, NULL};
    g_autoptr(GArray) argv = g_array_new(FALSE, FALSE, sizeof(char *));

    g_array_append_vals(argv, first, G_N_ELEMENTS(first));
    if (others)
        g_array_append_vals(argv, others->pdata, others->len);
    g_array_append_vals(argv, last, G_N_ELEMENTS(last));
    if (!write_layout(layout, error))
        return NULL;
    if (run((const void *)argv->data, NULL, NULL))
        return g_steal_pointer(&output);
    (void)KERNEL_FAIL(error, "the DSP's toolchain in %s failed", build->toolchain);
    return NULL;
}

static gboolean build_for_dsp(Build *build, GError **error)
{
    g_autofree char *name = g_strdup_printf(KERNEL_PART_DSP_FORMAT, tile_job_version());
    g_autofree char *assembly_path = run_toolchain(build, "dsp.s", NULL, error);
    g_autofree char *assembly = NULL;

    if (!assembly_path || !g_file_get_contents(assembly_path, &assembly, NULL, error))
        return FALSE;
    /* Unlike GCC, clang keeps a local array's initial values as constant data. */
    kernel_check_constants(assembly, build->obstacles);
    if (build->obstacles->len > 0)
        return TRUE;

    g_autofree char *image = run_toolchain(build, "kernel.fw.bin", build->runtime, error);

    return image && add_part(build, name, image, "the DSP", error);
}

/* NULL if there is none. */
static char *describe_obstacles(const Build *build)
{
    GString *text = g_string_new(NULL);

    for (guint i = 0; i < build->obstacles->len; i++)
        g_string_append_printf(text, "%s%s", i ? ". " : "", (char *)build->obstacles->pdata[i]);
    return g_string_free(text, text->len == 0);
}

static gboolean write_kernel(const Build *build, const char *path, GError **error)
{
    g_autofree char *obstacles = describe_obstacles(build);

    if (obstacles)
        g_variant_builder_add(
            build->parts, "{s@ay}", KERNEL_PART_NO_DSP,
            g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, obstacles, strlen(obstacles), 1));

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
    g_ptr_array_unref(build->runtime);
    g_ptr_array_unref(build->obstacles);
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

static gboolean build_all(Build *build, char **compilers, const char *output, GError **error)
{
    if (!check_paths(build->source, output, error) ||
        !(build->folder = g_dir_make_tmp("delcore-kernel-XXXXXX", error)))
        return FALSE;
    build->include_flag = g_strconcat("-I", build->folder, "/dsp_kernels/include", NULL);
    if (!extract(build, "dsp_kernels/", error) || !check_rules(build, error) ||
        !check_constants(build, error) || !build_for_host(build, GCC, error))
        return FALSE;
    for (char **compiler = compilers; compiler && *compiler; compiler++)
        if (!build_for_host(build, *compiler, error))
            return FALSE;
    return (!build->toolchain || build->obstacles->len > 0 || build_for_dsp(build, error)) &&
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
    g_autofree char *level = NULL;
    g_auto(GStrv) compilers = NULL;
    const GOptionEntry options[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
         "Where to write it (default: beside the source, as " KERNEL_EXTENSION ")", "FILE"},
        {"cc", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &compilers,
         "Add code for another processor, such as the board's, by this compiler", "PROGRAM"},
        {"toolchain", 0, 0, G_OPTION_ARG_FILENAME, &toolchain,
         "The bin folder of the DSP's toolchain, if it is not on PATH", "DIR"},
        {"dsp-level", 'O', 0, G_OPTION_ARG_STRING, &level,
         "The level for the DSP's code: 0, 1, 2, 3 or s (default: s)", "LEVEL"},
        {0}};
    g_autofree char *source = kernel_parse_options(
        "FILE.c", "Compiles a kernel, and refuses what a DSP could not run. Needs GCC 10 or later.",
        options, argc, argv);

    if (!source)
        return KERNEL_STATUS_USAGE;
    if (level && (strlen(level) != 1 || !strchr("0123s", *level)))
        return command_fail(KERNEL_STATUS_USAGE, "--dsp-level takes 0, 1, 2, 3 or s");
    if (!output)
        output = name_output(source);
    if (!toolchain)
        toolchain = find_toolchain();

    g_autofree char *operand = g_strconcat(strchr("-@", *source) ? "./" : "", source, NULL);
    g_auto(Build) build = {.source = operand,
                           .toolchain = toolchain,
                           .level = level ? level : "s",
                           .runtime = g_ptr_array_new_with_free_func(g_free),
                           .obstacles = g_ptr_array_new_with_free_func(g_free),
                           .parts = g_variant_builder_new(KERNEL_PARTS_TYPE),
                           .targets = g_string_new(NULL)};
    g_autoptr(GError) error = NULL;

    if (!build_all(&build, compilers, output, &error))
        return command_fail(KERNEL_STATUS_FAILED, "cannot build %s: %s", source, error->message);
    printf("Wrote %s for %s; it takes %" G_GUINT64_FORMAT " of %d bytes of stack\n", output,
           build.targets->str, build.stack, DELCORE_KERNEL_MAX_STACK);

    g_autofree char *obstacles = describe_obstacles(&build);

    if (obstacles)
        printf(KERNEL_NO_DSP_CODE "%s\n", obstacles);
    else if (!toolchain)
        puts(KERNEL_NO_DSP_CODE DSP_OBJCOPY " is not on PATH");
    return KERNEL_STATUS_OK;
}
