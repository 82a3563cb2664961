#!/bin/sh
# GStreamer's plugin scanner, able to load a plugin that was built with a sanitizer.
LD_PRELOAD=$DELCORE_SANITIZER_LIBRARY ASAN_OPTIONS=detect_leaks=0 TSAN_OPTIONS=report_bugs=0 \
    exec "$DELCORE_PLUGIN_SCANNER" "$@"
