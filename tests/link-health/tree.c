#include "tests/link-health/tree.h"

#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int type G_GNUC_UNUSED, struct FTW *walk G_GNUC_UNUSED)
{
    return remove(path);
}

Tree *tree_new(void)
{
    Tree *tree = g_dir_make_tmp("delcore-sys-XXXXXX", NULL);

    tree_write(tree, "bus/pci/devices/.keep", "");
    return tree;
}

void tree_reset(const Tree *tree)
{
    tree_remove(tree, "");
    tree_write(tree, "bus/pci/devices/.keep", "");
}

void tree_free(Tree *tree)
{
    g_assert_cmpint(nftw(tree, remove_entry, 16, FTW_DEPTH | FTW_PHYS), ==, 0);
    g_free(tree);
}

/* Not g_file_set_contents(), which waits for the disk. */
void tree_write_bytes(const Tree *tree, const char *path, const void *bytes, gssize length)
{
    g_autofree char *full = g_build_filename(tree, "sys", path, NULL);
    g_autofree char *folder = g_path_get_dirname(full);
    g_autofree char *draft = g_build_filename(tree, "draft", NULL);
    FILE *file = fopen(draft, "wb");

    g_assert_cmpint(g_mkdir_with_parents(folder, 0755), ==, 0);
    g_assert_cmpint(fwrite(bytes, 1, length, file), ==, length);
    g_assert_cmpint(fclose(file), ==, 0);
    g_assert_cmpint(rename(draft, full), ==, 0);
}

void tree_write(const Tree *tree, const char *path, const char *text)
{
    g_autofree char *line = g_strconcat(text, "\n", NULL);

    tree_write_bytes(tree, path, line, (gssize)strlen(line));
}

void tree_remove(const Tree *tree, const char *path)
{
    g_autofree char *full = g_build_filename(tree, "sys", path, NULL);
    g_autofree char *removed = g_build_filename(tree, "removed", NULL);

    g_assert_cmpint(rename(full, removed), ==, 0);
    g_assert_cmpint(nftw(removed, remove_entry, 16, FTW_DEPTH | FTW_PHYS), ==, 0);
}

static void set_rate(const Tree *tree, const char *path, const char *which, const char *rate)
{
    g_auto(GStrv) parts = g_strsplit(rate, " x", 2);
    g_autofree char *speed = g_strdup_printf("%s/%s_link_speed", path, which);
    g_autofree char *width = g_strdup_printf("%s/%s_link_width", path, which);

    tree_write(tree, speed, parts[0]);
    tree_write(tree, width, parts[1]);
}

void tree_add_function(const Tree *tree, const char *path, const char *class, const char *maximum,
                       const char *current)
{
    g_autofree char *class_path = g_build_filename(path, "class", NULL);
    g_autofree char *target = g_build_filename("../../..", path, NULL);
    g_autofree char *link = g_build_filename(tree, "sys/bus/pci/devices", strrchr(path, '/'), NULL);

    tree_write(tree, class_path, class);
    if (maximum) {
        set_rate(tree, path, "max", maximum);
        set_rate(tree, path, "current", current);
    }
    unlink(link);
    g_assert_cmpint(symlink(target, link), ==, 0);
}

void tree_add_link(const Tree *tree, const char *current)
{
    tree_add_function(tree, PORT, "0x060400", GEN3_X4, current);
    tree_add_function(tree, CARD, "0x040000", GEN3_X4, current);
}

void tree_add_switch(const Tree *tree, const char *uplink)
{
    static const char full[] = "8.0 GT/s PCIe x8";

    tree_add_function(tree, PORT, "0x060400", full, uplink);
    tree_add_function(tree, CARD, "0x060400", full, uplink);
    tree_add_function(tree, SWITCH_PORT, "0x060400", full, full);
    tree_add_function(tree, FAR_CARD, "0x040000", full, full);
}

void tree_plug_hca(const Tree *tree, const char *path)
{
    g_autofree char *target = g_build_filename("../../..", path, NULL);
    g_autofree char *link = g_build_filename(tree, "sys/class/infiniband/hca_0/device", NULL);

    g_assert_cmpint(symlink(target, link), ==, 0);
}

void tree_set_hca(const Tree *tree, const char *state, const char *physical_state)
{
    tree_write(tree, HCA "/phys_state", physical_state);
    tree_write(tree, HCA "/state", state);
}

void tree_add_hca(const Tree *tree)
{
    tree_write(tree, HCA "/rate", "100 Gb/sec (4X EDR)");
    tree_write(tree, HCA "/link_layer", "InfiniBand");
    tree_set_hca(tree, "4: ACTIVE", "5: LinkUp");
}
