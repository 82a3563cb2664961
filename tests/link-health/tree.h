/* A made-up /sys in a temporary folder. Files change atomically, as real attributes do. */
#pragma once

#include <glib.h>

#define PORT "devices/pci0000:00/0000:00:01.0"
#define CARD PORT "/0000:01:00.0"
#define SWITCH_PORT CARD "/0000:02:01.0"
#define FAR_CARD SWITCH_PORT "/0000:03:00.0"
#define HCA "class/infiniband/hca_0/ports/1"
#define GEN3_X4 "8.0 GT/s PCIe x4"

typedef char Tree; /* the folder that holds sys */

Tree *tree_new(void);
void tree_reset(const Tree *tree);
void tree_free(Tree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tree, tree_free)

/* Paths are relative to sys. */
void tree_write_bytes(const Tree *tree, const char *path, const void *bytes, gssize length);
void tree_write(const Tree *tree, const char *path, const char *text);
void tree_remove(const Tree *tree, const char *path);

/* A PCI function with its link in bus/pci/devices. A rate is like "8.0 GT/s PCIe x4", or NULL. */
void tree_add_function(const Tree *tree, const char *path, const char *class, const char *maximum,
                       const char *current);

/* PORT and CARD, both 8 GT/s x4, running at @current. */
void tree_add_link(const Tree *tree, const char *current);

/* PORT and a switch at CARD, running at @uplink; FAR_CARD behind it. All can do 8 GT/s x8. */
void tree_add_switch(const Tree *tree, const char *uplink);

/* Makes the function at @path the adapter of HCA. */
void tree_plug_hca(const Tree *tree, const char *path);

void tree_set_hca(const Tree *tree, const char *state, const char *physical_state);

/* HCA, active at 4X EDR. */
void tree_add_hca(const Tree *tree);
