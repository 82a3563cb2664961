#include "libdelcore/tools/command.h"

#include <stdio.h>

static void list_commands(const Command *commands, FILE *stream)
{
    fprintf(stream, "Usage: %s COMMAND [OPTION...]\n\n", g_get_prgname());
    for (const Command *command = commands; command->name; command++)
        fprintf(stream, "  %-10s %s\n", command->name, command->summary);
    fprintf(stream, "\nEach command has --help.\n");
}

int command_dispatch(const Command *commands, int usage_status, int argc, char **argv)
{
    if (argc < 2) {
        list_commands(commands, stderr);
        return usage_status;
    }
    if (g_str_equal(argv[1], "--help") || g_str_equal(argv[1], "-h")) {
        list_commands(commands, stdout);
        return 0;
    }
    for (const Command *command = commands; command->name; command++) {
        if (g_str_equal(argv[1], command->name)) {
            g_autofree char *name = g_strjoin(" ", g_get_prgname(), command->name, NULL);

            g_set_prgname(name);
            return command->run(argc - 1, argv + 1);
        }
    }
    return command_fail(usage_status, "no command \"%s\"; --help lists them", argv[1]);
}

int command_fail(int status, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);
    fprintf(stderr, "%s: %s\n", g_get_prgname(), message);
    return status;
}

void command_add_json_text(JsonBuilder *builder, const char *name, const char *text)
{
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;

    json_builder_set_member_name(builder, name);
    if (valid)
        json_builder_add_string_value(builder, valid);
    else
        json_builder_add_null_value(builder);
}

void command_add_json_count(JsonBuilder *builder, const char *name, gint64 count)
{
    json_builder_set_member_name(builder, name);
    json_builder_add_int_value(builder, count);
}

void command_print_json(JsonBuilder *builder)
{
    g_autoptr(JsonNode) root = json_builder_get_root(builder);
    g_autofree char *text = json_to_string(root, TRUE);

    puts(text);
}
