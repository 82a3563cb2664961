/* What the subcommands of `delcore` share. */
#pragma once

#include <glib.h>
#include <json-glib/json-glib.h>

typedef struct {
    const char *name;
    const char *summary;
    /* argv[0] is the command's own name. Returns the exit status. */
    int (*run)(int argc, char **argv);
} Command;

/* Runs the one of @commands (ended by an empty entry) that argv[1] names, or lists them. */
int command_dispatch(const Command *commands, int usage_status, int argc, char **argv);

/* Prints "delcore COMMAND: message" on standard error and returns @status. */
int command_fail(int status, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Members of a JSON object. @text may be NULL, or not UTF-8. */
void command_add_json_text(JsonBuilder *builder, const char *name, const char *text);
void command_add_json_count(JsonBuilder *builder, const char *name, gint64 count);
void command_print_json(JsonBuilder *builder);
