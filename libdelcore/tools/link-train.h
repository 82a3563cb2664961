/* `delcore link train`. */
#pragma once

#include <delcore/training.h>

/* argv[0] is "train". */
int command_link_train(int argc, char **argv);

/* Prints the states and lanes of both ports as a value change dump. */
void link_train_print_vcd(const DelcoreTraining *training);

const char *link_train_port_name(DelcoreTrainingPort port);
