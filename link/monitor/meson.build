link_sources += files('monitor.c')
