/* The whole of libdelcore: `pkg-config delcore`. */
#ifndef DELCORE_H
#define DELCORE_H

#include <delcore/error.h>

#endif
