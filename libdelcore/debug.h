/* Debug messages, in a GLib log domain for each layer. */
#pragma once

#include <glib.h>

/* @layer is "stream", "device", "emulator" or "link". GLib formats even what it will not show, so
 * the variable is tested here. */
#define delcore_debug(layer, ...)                                                                  \
    G_STMT_START                                                                                   \
    {                                                                                              \
        if (g_getenv("G_MESSAGES_DEBUG"))                                                          \
            g_log("delcore-" layer, G_LOG_LEVEL_DEBUG, __VA_ARGS__);                               \
    }                                                                                              \
    G_STMT_END
