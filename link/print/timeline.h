/* The timeline of a training model, in three forms. */
#pragma once

#include <delcore/training.h>

void link_train_print_text(const DelcoreTraining *training);
void link_train_print_json(const DelcoreTraining *training);

/* Prints the states and lanes of both ports as a value change dump. */
void link_train_print_vcd(const DelcoreTraining *training);

const char *link_train_port_name(DelcoreTrainingPort port);
