#include "libdelcore/driver/image.h"

#include "libdelcore/driver/log.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

#define MAGIC "delcore-emulator-image "
#define VERSION "1"
/* PRAM keeps the tail of a longer image that was there before. */
#define END "\nend\n"

static GBytes *take_text(char *text)
{
    return g_bytes_new_take(text, strlen(text));
}

GBytes *delcore_image_new_for_kernel(const char *name)
{
    return take_text(g_strconcat(MAGIC VERSION "\nkernel ", name, END, NULL));
}

static GBytes *name_symbol(const char *path, const char *key, const char *symbol)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *uri = g_filename_to_uri(absolute, NULL, NULL);

    return take_text(g_strconcat(MAGIC VERSION "\nobject ", uri, "\n", key, symbol, END, NULL));
}

GBytes *delcore_image_new_for_object(const char *path, const char *symbol)
{
    return name_symbol(path, "entry ", symbol);
}

GBytes *delcore_image_new_for_tile_function(const char *path, const char *symbol)
{
    return name_symbol(path, "tile ", symbol);
}

gboolean delcore_image_is_for_emulator(const void *data, gsize size)
{
    return size >= strlen(MAGIC) && !memcmp(data, MAGIC, strlen(MAGIC));
}

static const char *get_value(const char *line, const char *key)
{
    return line && g_str_has_prefix(line, key) ? line + strlen(key) : NULL;
}

static int load_object(Program *program, const char *uri, const char *symbol, gboolean is_entry)
{
    g_autofree char *path = g_filename_from_uri(uri, NULL, NULL);

    if (!path)
        return delcore_refuse(ENOEXEC, "the image's object, \"%s\", is not a file URI", uri);
    program->shared_object = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!program->shared_object)
        return delcore_refuse(ENOEXEC, "cannot load the image's object: %s", dlerror());

    void *function = dlsym(program->shared_object, symbol);

    program->entry = is_entry ? (DelcoreKernelEntry)function : delcore_user_host_kernel.entry;
    program->user_rows.function = is_entry ? NULL : (UserFunction *)function;
    return function ? 0 : delcore_refuse(ENOEXEC, "%s has no symbol \"%s\"", path, symbol);
}

static int parse(Program *program)
{
    g_auto(GStrv) lines = g_strsplit(program->text, "\n", -1);
    const char *name = get_value(lines[1], "kernel ");
    const char *uri = get_value(lines[1], "object ");
    const char *symbol = uri ? get_value(lines[2], "entry ") : NULL;
    const char *tile_function = uri ? get_value(lines[2], "tile ") : NULL;

    if (symbol || tile_function)
        return load_object(program, uri, symbol ? symbol : tile_function, symbol != NULL);
    if (!name)
        return delcore_refuse(ENOEXEC, "the image names neither a kernel nor an object's entry");
    program->kernel = delcore_kernel_find(name);
    if (!program->kernel)
        return delcore_refuse(ENOEXEC, "there is no built-in kernel \"%s\"", name);
    program->entry = program->kernel->entry;
    return 0;
}

int delcore_program_load(Program *program, const void *data, gsize size)
{
    static const char first_line[] = MAGIC VERSION "\n";

    if (program->text && strlen(program->text) <= size &&
        !memcmp(program->text, data, strlen(program->text)))
        return 0;
    delcore_program_clear(program);
    if (!delcore_image_is_for_emulator(data, size))
        return delcore_refuse(ENOEXEC, "the emulator cannot run DSP machine code, only images "
                                       "that name a built-in kernel or a shared object");
    if (size < strlen(first_line) || memcmp(data, first_line, strlen(first_line)) != 0)
        return delcore_refuse(ENOEXEC, "the emulator image is not of version " VERSION);

    const char *end = g_strstr_len(data, size, END);

    if (!end)
        return delcore_refuse(ENOEXEC, "the emulator image is cut off");
    program->text = g_strndup(data, end + strlen(END) - (const char *)data);

    int result = parse(program);

    if (result < 0)
        delcore_program_clear(program);
    return result;
}

const void *delcore_program_get_rows(Program *program)
{
    if (!program->user_rows.function)
        return program->kernel ? delcore_kernel_get_rows(program->kernel) : NULL;
    program->user_rows.planes = delcore_kernel_get_rows(&delcore_user_host_kernel);
    return &program->user_rows;
}

void delcore_program_clear(Program *program)
{
    if (program->shared_object)
        dlclose(program->shared_object);
    g_free(program->text);
    *program = (Program){0};
}
