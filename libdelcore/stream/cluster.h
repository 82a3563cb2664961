/* The cores that a process holds, lent to its streams in the order in which they ask. */
#pragma once

#include "libdelcore/stream/held-core.h"

typedef struct DelcoreCluster DelcoreCluster;

/* Joins the streams on the device at @path, and takes free cores until there are @n_cores.
 * Fails only if that leaves none. */
DelcoreCluster *delcore_cluster_join(DelcoreDevice *device, const char *path, guint n_cores,
                                     GError **error);
void delcore_cluster_leave(DelcoreCluster *cluster);

/* Waits for its turn and for one idle core, then takes up to @wanted of those that are idle.
 * Returns their number, or 0 with an error. */
guint delcore_cluster_take(DelcoreCluster *cluster, guint wanted, const char *kernel_name,
                           DelcoreHeldCore **cores, GError **error);
void delcore_cluster_give_back(DelcoreCluster *cluster, const DelcoreHeldCore *core);
