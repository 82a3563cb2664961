#include "libdelcore/driver/profile.h"

#include <delcore/profile.h>

typedef struct {
    DelcoreProfileEntry entry;
    gboolean started;
    guint32 start;
    guint64 total;
} Tally;

static void count(Tally *tally, guint32 ticks)
{
    /* Right across one wrap of the 32-bit counter. */
    guint32 elapsed = ticks - tally->start;

    tally->start = ticks;
    tally->started = !tally->started;
    if (tally->started)
        return;
    tally->total += elapsed;
    tally->entry.calls++;
    tally->entry.min_ticks = MIN(tally->entry.min_ticks, elapsed);
    tally->entry.max_ticks = MAX(tally->entry.max_ticks, elapsed);
    tally->entry.mean_ticks = tally->total / tally->entry.calls;
}

void delcore_profile_summarize(const Profile *profile, guint core, GArray *entries)
{
    g_autoptr(GHashTable) by_tag = g_hash_table_new(NULL, NULL);
    g_autofree Tally *tallies = g_new0(Tally, profile->count);
    guint n_tallies = 0;

    for (guint i = 0; i < profile->count; i++) {
        guint32 tag = profile->records[i].tag;
        Tally *tally = g_hash_table_lookup(by_tag, GUINT_TO_POINTER(tag));

        if (!tag)
            continue;
        if (!tally) {
            tally = &tallies[n_tallies++];
            tally->entry = (DelcoreProfileEntry){core, tag, .min_ticks = G_MAXUINT32};
            g_hash_table_insert(by_tag, GUINT_TO_POINTER(tag), tally);
        }
        count(tally, profile->records[i].ticks);
    }
    for (guint i = 0; i < n_tallies; i++)
        if (tallies[i].entry.calls)
            g_array_append_val(entries, tallies[i].entry);
}
