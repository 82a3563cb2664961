#include "link/print/timeline.h"

#include "link/print/json.h"
#include "link/train/run.h"

#include <stdio.h>

#define TRAINING_VERSION 1

const char *link_train_port_name(DelcoreTrainingPort port)
{
    return port == DELCORE_TRAINING_LOCAL ? "local" : "partner";
}

void link_train_print_text(const DelcoreTraining *training)
{
    const DelcoreTrainingStep *step;

    printf("%12s  %-7s  %s\n", "time (ms)", "port", "step");
    for (guint i = 0; (step = delcore_training_get_step(training, i)); i++) {
        printf("%12.6f  %-7s  ", (double)step->time_ns / 1e6, link_train_port_name(step->port));
        if (step->kind == DELCORE_TRAINING_STEP_EVENT)
            printf("  (%s)\n", step->reason);
        else
            printf("%s%s -> %s: %s\n",
                   step->kind == DELCORE_TRAINING_STEP_LOGICAL ? "logical " : "", step->from,
                   step->to, step->reason);
    }
    printf("\n%s\n", delcore_training_get_summary(training));
}

static void add_steps(JsonBuilder *json, const char *name, const DelcoreTraining *training,
                      DelcoreTrainingStepKind kind)
{
    const DelcoreTrainingStep *step;

    json_builder_set_member_name(json, name);
    json_builder_begin_array(json);
    for (guint i = 0; (step = delcore_training_get_step(training, i)); i++) {
        if (step->kind != kind)
            continue;
        json_builder_begin_object(json);
        link_json_add_text(json, "port", link_train_port_name(step->port));
        if (kind != DELCORE_TRAINING_STEP_EVENT) {
            link_json_add_text(json, "from", step->from);
            link_json_add_text(json, "to", step->to);
        }
        link_json_add_number(json, "time_ns", step->time_ns);
        link_json_add_text(json, "reason", step->reason);
        json_builder_end_object(json);
    }
    json_builder_end_array(json);
}

void link_train_print_json(const DelcoreTraining *training)
{
    g_autoptr(JsonBuilder) json = json_builder_new();
    const char *logical = delcore_training_get_logical_state(training, DELCORE_TRAINING_LOCAL);

    json_builder_begin_object(json);
    link_json_add_number(json, "version", TRAINING_VERSION);
    link_json_add_text(json, "state", delcore_training_get_state(training, DELCORE_TRAINING_LOCAL));
    link_json_add_text(json, "partner_state",
                       delcore_training_get_state(training, DELCORE_TRAINING_PARTNER));
    link_json_add_number(json, "width", delcore_training_get_width(training));
    link_json_add_text(json, "speed", delcore_training_get_speed(training));
    if (logical)
        link_json_add_text(json, "logical_state", logical);
    for (guint i = 0; i < training->details->len; i++) {
        const TrainDetail *detail = &g_array_index(training->details, TrainDetail, i);

        if (detail->text)
            link_json_add_text(json, detail->name, detail->text);
        else
            link_json_add_number(json, detail->name, detail->number);
    }
    link_json_add_number(json, "time_ns", training->now);
    link_json_add_text(json, "summary", delcore_training_get_summary(training));
    add_steps(json, "transitions", training, DELCORE_TRAINING_STEP_PHYSICAL);
    if (logical)
        add_steps(json, "logical_transitions", training, DELCORE_TRAINING_STEP_LOGICAL);
    add_steps(json, "events", training, DELCORE_TRAINING_STEP_EVENT);
    json_builder_end_object(json);

    g_autofree char *text = link_json_to_text(json, TRUE);
    puts(text);
}
