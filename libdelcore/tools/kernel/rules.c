#include "libdelcore/tools/kernel/rules.h"

#include "libdelcore/ops/kernel-file.h"

#include <string.h>

#define ADD_FAULT(faults, ...) g_ptr_array_add(faults, g_strdup_printf(__VA_ARGS__))
#define LINES (G_REGEX_MULTILINE | G_REGEX_RAW)

void kernel_check_symbols(const char *listing, GPtrArray *faults)
{
    /* The compiler numbers a function's static variables, after a dot. */
    g_autoptr(GRegex) regex = g_regex_new("^([^ .\n]+)\\S* (\\S)", LINES, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    for (g_regex_match(regex, listing, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        g_autofree char *type = g_match_info_fetch(match, 2);

        /* These two come from the host's compiler, and not from the source. */
        if (g_str_has_prefix(name, "__aeabi_") || g_str_equal(name, "_GLOBAL_OFFSET_TABLE_"))
            continue;
        if (strchr("Uvw", *type))
            ADD_FAULT(faults, "`%s` is not defined in the kernel, and a DSP has no C library",
                      name);
        else if (strchr("bBCdDgGsSV", *type))
            ADD_FAULT(faults,
                      "`%s` is a global or static variable; make it const, or use tile->scratch",
                      name);
    }
}

#define USE_THE_TABLE                                                                              \
    " is constant data, which the DSP cannot read; give its bytes to the element's `table` "       \
    "property, and read tile->table"

/* Whether a line other than @symbol's own declarations names it. */
static gboolean is_used(const char *assembly, const char *symbol)
{
    g_autofree char *escaped = g_regex_escape_string(symbol, -1);
    g_autofree char *pattern = g_strdup_printf(
        "^[ \\t]+(?![ \\t]|[#;@]|\\.(?:type|size|globa?l|local|hidden|section|comm|file|addrsig))"
        ".*(?<![\\w.])%s(?![\\w.])",
        escaped);

    return g_regex_match_simple(pattern, assembly, LINES, 0);
}

/* Compilers put the function's name before a local one, or a number after it. */
static char *find_source_name(const char *symbol)
{
    g_auto(GStrv) parts = g_strsplit(symbol, ".", -1);
    guint last = g_strv_length(parts) - 1;

    while (last > 0 && g_ascii_isdigit(*parts[last]))
        last--;
    return g_strdup(parts[last]);
}

void kernel_check_constants(const char *assembly, GPtrArray *obstacles)
{
    g_autoptr(GRegex) regex =
        g_regex_new("^\\s*\\.type\\s+([^,\\s]+),\\s*[@%]object", LINES, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    for (g_regex_match(regex, assembly, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *symbol = g_match_info_fetch(match, 1);
        g_autofree char *name = find_source_name(symbol);

        if (is_used(assembly, symbol))
            ADD_FAULT(obstacles, "`%s`" USE_THE_TABLE, name);
    }
    if (g_regex_match_simple("^\\.LC\\d+:\\n\\s*\\.(string|ascii)", assembly, LINES, 0))
        ADD_FAULT(obstacles, "a string" USE_THE_TABLE);
}

typedef enum {
    UNSEEN,
    ENTERED,
    MEASURED,
} Progress;

typedef struct Function {
    char *name;
    guint64 frame, depth;
    guint calls_below;
    GPtrArray *callees;
    const struct Function *deepest_callee;
    Progress progress;
} Function;

static void function_free(gpointer data)
{
    Function *function = data;

    g_ptr_array_unref(function->callees);
    g_free(function->name);
    g_free(function);
}

/* Takes @name. */
static Function *get_function(GHashTable *functions, char *name)
{
    Function *function = g_hash_table_lookup(functions, name);

    if (function) {
        g_free(name);
        return function;
    }
    function = g_new(Function, 1);
    *function = (Function){.name = name, .callees = g_ptr_array_new()};
    g_hash_table_insert(functions, name, function);
    return function;
}

/* A static function's title starts with its file's path, in which nothing is escaped. */
#define TITLE "\"(?:.*?:){0,1}?([^:\"\n]+)\""

static void read_frames(const char *graph, GHashTable *functions, GPtrArray *faults)
{
    g_autoptr(GRegex) regex = g_regex_new(
        "^node: { title: " TITLE " label: .*\\\\n(\\d+) bytes \\(([a-z,]+)\\)", LINES, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    for (g_regex_match(regex, graph, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        Function *function = get_function(functions, g_match_info_fetch(match, 1));
        g_autofree char *bytes = g_match_info_fetch(match, 2);
        g_autofree char *kind = g_match_info_fetch(match, 3);

        function->frame = g_ascii_strtoull(bytes, NULL, 10);
        if (g_str_equal(kind, "dynamic"))
            ADD_FAULT(faults, "`%s` has an array of variable size on its stack; use tile->scratch",
                      function->name);
    }
}

static void read_calls(const char *graph, GHashTable *functions)
{
    g_autoptr(GRegex) regex = g_regex_new(
        "^edge: { sourcename: " TITLE " targetname: " TITLE " (?:label:|}$)", LINES, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    for (g_regex_match(regex, graph, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        const Function *caller = get_function(functions, g_match_info_fetch(match, 1));
        Function *callee = get_function(functions, g_match_info_fetch(match, 2));

        if (!g_ptr_array_find(caller->callees, callee, NULL))
            g_ptr_array_add(caller->callees, callee);
    }
}

static void measure(Function *function, GPtrArray *faults)
{
    function->progress = ENTERED;
    function->depth = function->frame;
    for (guint i = 0; i < function->callees->len; i++) {
        Function *callee = function->callees->pdata[i];

        if (g_str_equal(callee->name, "__indirect_call"))
            ADD_FAULT(faults, "`%s` calls through a pointer, so its stack has no known limit",
                      function->name);
        if (callee->progress == UNSEEN)
            measure(callee, faults);
        function->calls_below = MAX(function->calls_below, callee->calls_below + 1);
        if (callee->progress == ENTERED) {
            ADD_FAULT(faults, "`%s` is recursive, so its stack has no known limit", callee->name);
        } else if (function->frame + callee->depth > function->depth) {
            function->depth = function->frame + callee->depth;
            function->deepest_callee = callee;
        }
    }
    function->progress = MEASURED;
}

guint64 kernel_check_stack(const char *graph, GPtrArray *faults, GPtrArray *obstacles)
{
    g_autoptr(GHashTable) functions =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, function_free);
    Function *entry = get_function(functions, g_strdup(KERNEL_FUNCTION_SYMBOL));

    read_frames(graph, functions, faults);
    read_calls(graph, functions);
    measure(entry, faults);
    if (entry->depth > DELCORE_KERNEL_MAX_STACK) {
        g_autoptr(GString) chain = g_string_new(NULL);

        for (const Function *function = entry; function; function = function->deepest_callee)
            g_string_append_printf(chain, "%s`%s` takes %" G_GUINT64_FORMAT,
                                   function == entry ? "" : ", then ", function->name,
                                   function->frame);
        ADD_FAULT(faults, "a kernel has %d bytes of stack, and %s; use tile->scratch",
                  DELCORE_KERNEL_MAX_STACK, chain->str);
    }
    if (entry->calls_below >= DELCORE_KERNEL_MAX_CALLS)
        ADD_FAULT(obstacles, "its calls go %u deep, and the DSP has room for %d; merge functions",
                  entry->calls_below + 1, DELCORE_KERNEL_MAX_CALLS);
    return entry->depth;
}
