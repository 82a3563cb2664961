delcore_sources += files('chain.c', 'foreign.c')
