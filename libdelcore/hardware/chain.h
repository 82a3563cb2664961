/* Checks a chain of descriptors and compiles it to a PL330 program. Needs no lock. */
#pragma once

#include "libdelcore/hardware/pl330-code.h"

#include <linux/delcore30m.h>

typedef struct {
    const guint8 *descriptors;
    gsize descriptors_size;
    struct sdma_channel channel;
    /* Only @code's data is touched; if that is NULL the chain is just checked. */
    BusRegion external, internal[2], code;
    /* a_init counts from its own descriptor, as the manual has it. */
    gboolean relative_links;
    /* Also refuse what a board is not known to get wrong. */
    gboolean strict;
} ChainSource;

/* Returns NULL, or what is wrong with the chain. Free that. */
char *delcore_chain_compile(const ChainSource *source);
