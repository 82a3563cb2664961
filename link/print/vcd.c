/* A training as a value change dump (IEEE 1364), using no viewer's extensions. */
#include "link/print/timeline.h"

#include "link/train/run.h"

#include <stdio.h>

#define STATE_CHARACTERS 32

typedef struct {
    DelcoreTrainingPort port;
    const char *name;
    guint bits;
    const char *printed; /* the value that the dump has so far */
} Variable;

typedef struct {
    gint64 time_ns;
    guint variable;
    const char *value; /* binary digits */
} Change;

typedef struct {
    GArray *variables, *changes;
    GStringChunk *strings;
} Dump;

static guint find_variable(Dump *dump, DelcoreTrainingPort port, const char *name, guint bits)
{
    for (guint i = 0; i < dump->variables->len; i++) {
        const Variable *known = &g_array_index(dump->variables, Variable, i);

        if (known->port == port && g_str_equal(known->name, name))
            return i;
    }

    Variable variable = {port, g_string_chunk_insert(dump->strings, name), bits, NULL};
    Change initial = {0, dump->variables->len, "0"};

    g_array_append_val(dump->variables, variable);
    g_array_prepend_val(dump->changes, initial);
    return initial.variable;
}

static void append_bits(GString *digits, guint32 value, guint bits)
{
    while (bits--)
        g_string_append_c(digits, value >> bits & 1 ? '1' : '0');
}

static void add_change(Dump *dump, gint64 time_ns, guint variable, const GString *digits)
{
    Change change = {time_ns, variable, g_string_chunk_insert_const(dump->strings, digits->str)};

    g_array_append_val(dump->changes, change);
}

static void add_sample(Dump *dump, const TrainSample *sample)
{
    g_autoptr(GString) digits = g_string_new(NULL);

    append_bits(digits, sample->value, sample->bits);
    add_change(dump, sample->time_ns, find_variable(dump, sample->port, sample->name, sample->bits),
               digits);
}

/* A state shows twice: as ASCII in a vector, and as a wire of its own for simpler viewers. */
static void add_state(Dump *dump, const DelcoreTrainingStep *step)
{
    const char *machine = step->kind == DELCORE_TRAINING_STEP_LOGICAL ? "logical_state" : "state";
    const char *const states[] = {step->from, step->to};
    g_autoptr(GString) digits = g_string_new(NULL);

    for (const char *character = step->to; *character; character++)
        append_bits(digits, (guchar)*character, 8);
    add_change(dump, step->time_ns, find_variable(dump, step->port, machine, 8 * STATE_CHARACTERS),
               digits);
    for (guint inside = 0; inside < 2; inside++) {
        if (!states[inside])
            continue;

        g_autofree char *wire = g_strdelimit(g_strconcat("in_", states[inside], NULL), ".", '_');

        add_sample(dump, &(TrainSample){step->time_ns, step->port, wire, 1, inside});
    }
}

static void add_machine(Dump *dump, const DelcoreTraining *training, DelcoreTrainingPort port,
                        DelcoreTrainingStepKind kind, const char *final_state)
{
    const DelcoreTrainingStep *step;
    gboolean moved = FALSE;

    for (guint i = 0; (step = delcore_training_get_step(training, i)); i++) {
        if (step->port != port || step->kind != kind)
            continue;
        if (!moved)
            add_state(dump, &(DelcoreTrainingStep){kind, port, .to = step->from});
        add_state(dump, step);
        moved = TRUE;
    }
    if (!moved && final_state)
        add_state(dump, &(DelcoreTrainingStep){kind, port, .to = final_state});
}

static void print_definitions(const Dump *dump, const DelcoreTraining *training)
{
    printf("$version delcore " DELCORE_VERSION " $end\n$timescale 1ns $end\n");
    for (guint port = 0; port < TRAIN_PORTS && training->states[port]; port++) {
        printf("$scope module %s $end\n", link_train_port_name(port));
        for (guint i = 0; i < dump->variables->len; i++) {
            const Variable *variable = &g_array_index(dump->variables, Variable, i);

            if (variable->port != port)
                continue;
            printf("$var wire %u v%u %s", variable->bits, i, variable->name);
            if (variable->bits > 1)
                printf(" [%u:0]", variable->bits - 1);
            printf(" $end\n");
        }
        printf("$upscope $end\n");
    }
    printf("$enddefinitions $end\n");
}

/* Prints the last value that each variable takes in changes[@first] to changes[@end - 1]. */
static void print_moment(Dump *dump, guint first, guint end)
{
    g_autofree const char **values = g_new0(const char *, dump->variables->len);
    gint64 time_ns = g_array_index(dump->changes, Change, first).time_ns;
    g_autoptr(GString) lines = g_string_new(NULL);

    for (guint i = first; i < end; i++) {
        const Change *change = &g_array_index(dump->changes, Change, i);

        values[change->variable] = change->value;
    }
    for (guint i = 0; i < dump->variables->len; i++) {
        Variable *variable = &g_array_index(dump->variables, Variable, i);

        if (!values[i] || !g_strcmp0(values[i], variable->printed))
            continue;
        g_string_append_printf(lines, variable->bits > 1 ? "b%s v%u\n" : "%sv%u\n", values[i], i);
        variable->printed = values[i];
    }
    if (time_ns == 0)
        printf("#0\n$dumpvars\n%s$end\n", lines->str);
    else if (lines->len)
        printf("#%" G_GINT64_FORMAT "\n%s", time_ns, lines->str);
}

static gint compare_times(gconstpointer a, gconstpointer b)
{
    gint64 first = ((const Change *)a)->time_ns, second = ((const Change *)b)->time_ns;

    return (first > second) - (first < second);
}

void link_train_print_vcd(const DelcoreTraining *training)
{
    g_autoptr(GArray) variables = g_array_new(FALSE, FALSE, sizeof(Variable));
    g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(Change));
    g_autoptr(GStringChunk) strings = g_string_chunk_new(4096);
    Dump dump = {variables, changes, strings};

    for (guint port = 0; port < TRAIN_PORTS; port++) {
        add_machine(&dump, training, port, DELCORE_TRAINING_STEP_PHYSICAL, training->states[port]);
        add_machine(&dump, training, port, DELCORE_TRAINING_STEP_LOGICAL,
                    training->logical_states[port]);
    }
    for (guint i = 0; i < training->samples->len; i++)
        add_sample(&dump, &g_array_index(training->samples, TrainSample, i));
    /* The sort is stable, so later changes of one moment still win. */
    g_array_sort(changes, compare_times);

    print_definitions(&dump, training);
    for (guint first = 0, end = 0; first < changes->len; first = end) {
        while (end < changes->len && !compare_times(&g_array_index(changes, Change, first),
                                                    &g_array_index(changes, Change, end)))
            end++;
        print_moment(&dump, first, end);
    }
    /* Gives the last state some length on the screen. */
    printf("#%" G_GINT64_FORMAT "\n", training->now + TRAIN_US);
}
