/* What the printers of `delcore link train` share. */
#pragma once

#include <delcore/training.h>

/* Prints the states and lanes of both ports as a value change dump. */
void link_train_print_vcd(const DelcoreTraining *training);

const char *link_train_port_name(DelcoreTrainingPort port);
