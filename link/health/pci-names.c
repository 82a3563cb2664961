/* The names of vendors and devices, from the system's pci.ids if it has one. */
#include "link/health/diagnose.h"

#include <stdio.h>
#include <string.h>

static FILE *open_database(void)
{
    static const char *const names[] = {"misc/pci.ids", "hwdata/pci.ids", "pci.ids"};

    for (const char *const *folder = g_get_system_data_dirs(); *folder; folder++) {
        for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
            g_autofree char *path = g_build_filename(*folder, names[i], NULL);
            FILE *file = fopen(path, "re");

            if (file)
                return file;
        }
    }
    return NULL;
}

/* A vendor's line is "ID  NAME", and its devices follow in the same form behind one tab. */
static void fill_in(GHashTable *names, FILE *database)
{
    char line[512], vendor_name[sizeof(line)] = "";
    guint32 vendor = 0;

    while (fgets(line, sizeof(line), database)) {
        char *start = line + (*line == '\t'), *name;
        guint32 id = g_ascii_isxdigit(*start) ? g_ascii_strtoull(start, &name, 16) : G_MAXUINT32;

        if (id > G_MAXUINT16 || name != start + 4)
            continue;
        if (start == line) {
            vendor = id;
            g_strlcpy(vendor_name, g_strstrip(name), sizeof(vendor_name));
        } else if (g_hash_table_contains(names, GUINT_TO_POINTER(vendor << 16 | id))) {
            g_autofree char *text = g_strjoin(" ", vendor_name, g_strstrip(name), NULL);

            g_hash_table_insert(names, GUINT_TO_POINTER(vendor << 16 | id), printable_text(text));
        }
    }
}

void diagnose_name_devices(Report *report)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(NULL, NULL, NULL, g_free);

    for (guint i = 0; i < report->findings->len; i++) {
        const Finding *finding = report->findings->pdata[i];

        if (finding->unnamed_ids)
            g_hash_table_insert(names, GUINT_TO_POINTER(finding->unnamed_ids), NULL);
    }
    FILE *database = g_hash_table_size(names) ? open_database() : NULL;
    if (!database)
        return;
    fill_in(names, database);
    fclose(database);
    for (guint i = 0; i < report->findings->len; i++) {
        Finding *finding = report->findings->pdata[i];
        const char *name = g_hash_table_lookup(names, GUINT_TO_POINTER(finding->unnamed_ids));

        if (!name)
            continue;
        g_autofree char *numbers = finding->link.description;
        finding->link.description = g_strjoin(": ", name, numbers, NULL);
    }
}
