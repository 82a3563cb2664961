# For the `delcore` command alone: the library does not depend on JSON-GLib.
link_print_sources = files('events.c', 'findings.c', 'json.c', 'metrics.c', 'timeline.c', 'vcd.c')
