/* Every element still has what it had in the release. With --describe, prints what it has now. */
#include "tests/release/describe.h"

#include <gst/gst.h>
#include <stdio.h>
#include <string.h>

/* From "SUBJECT KIND" to its value. */
static GHashTable *parse_facts(const char *text)
{
    GHashTable *facts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);

    for (char **line = lines; *line && **line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, "\t", -1);

        for (char **field = fields + 1; *field; field++) {
            g_auto(GStrv) sides = g_strsplit(*field, "=", 2);

            g_hash_table_insert(facts, g_strjoin(" ", fields[0], sides[0], NULL),
                                g_strdup(sides[1]));
        }
    }
    return facts;
}

static gboolean keeps_words(const char *then, const char *now)
{
    g_auto(GStrv) old_words = g_strsplit(then, ",", -1);
    g_auto(GStrv) words = g_strsplit(now, ",", -1);

    for (char **word = old_words; *word; word++)
        if (**word && !g_strv_contains((const char *const *)words, *word))
            return FALSE;
    return TRUE;
}

/* A structure may have been split into several. */
static gboolean keeps_caps(const char *then, const char *now)
{
    g_autoptr(GstCaps) old_caps = gst_caps_from_string(then);
    g_autoptr(GstCaps) caps = gst_caps_from_string(now);

    if (gst_caps_is_subset(old_caps, caps))
        return TRUE;
    if (gst_caps_is_any(old_caps))
        return FALSE;

    g_autoptr(GstCaps) singles = gst_caps_normalize(gst_caps_ref(old_caps));

    return gst_caps_is_subset(singles, caps);
}

static gboolean is_kept(const char *fact, const char *then, const char *now)
{
    static const char *const lists[] = {"classes", "fields", "flags", "is-a", "nicks", NULL};
    const char *kind = strchr(fact, ' ') + 1;

    if (g_strv_contains(lists, kind))
        return keeps_words(then, now);
    if (g_str_equal(kind, "caps"))
        return keeps_caps(then, now);
    if (g_str_equal(kind, "minimum"))
        return g_ascii_strtod(now, NULL) <= g_ascii_strtod(then, NULL);
    if (g_str_equal(kind, "maximum"))
        return g_ascii_strtod(now, NULL) >= g_ascii_strtod(then, NULL);
    return g_str_equal(then, now);
}

/* The one default that may change: a video filter may drop late frames, as the stock ones do. */
static gboolean is_qos_of_video(GHashTable *released, const char *fact)
{
    g_autofree char *key = g_strdup_printf("%.*s classes", (int)strcspn(fact, ":"), fact);

    return g_str_has_suffix(fact, ":qos initial") &&
           keeps_words("Video", g_hash_table_lookup(released, key));
}

static void test_nothing_is_removed_or_changed(void)
{
    g_autofree char *baseline = NULL, *description = describe_plugin();
    GHashTableIter iter;
    gpointer fact, then;

    g_assert_true(g_file_get_contents(BASELINE "/elements.txt", &baseline, NULL, NULL));

    g_autoptr(GHashTable) released = parse_facts(baseline);
    g_autoptr(GHashTable) current = parse_facts(description);

    g_assert_true(g_hash_table_contains(released, "delcoreconvert:method nicks"));
    for (g_hash_table_iter_init(&iter, released); g_hash_table_iter_next(&iter, &fact, &then);) {
        const char *now = g_hash_table_lookup(current, fact);

        if (!GST_CHECK_VERSION(1, 16, 0) && g_str_has_prefix(fact, "delcorecompositor"))
            continue;
        if (now && (is_kept(fact, then, now) || is_qos_of_video(released, fact)))
            continue;
        g_printerr("%s was %s and is %s\n", (char *)fact, (char *)then, now ? now : "gone");
        g_test_fail();
    }
}

static void test_additions_pass_and_changes_fail(void)
{
    static const struct {
        const char *fact, *then, *kept, *broken;
    } cases[] = {
        {"e:p nicks", "a:0,b:1,", "a:0,c:2,b:1,", "a:0,b:2,"},
        {"e:p flags", "get,ready,paused,", "get,ready,paused,playing,", "get,ready,"},
        {"e:p minimum", "-1", "-2", "-0.5"},
        {"e:p maximum", "9", "10", "8"},
        {"e:p default", "1", "1", "2"},
        {"e.src caps", "a/b,f={x,y}", "a/b,f={z,y,x}", "a/b,f={x,z}"},
        {"e.src caps", "a/b,f={x,y}", "a/b,f=x;a/b,f=y", "a/b,f={x,y},g=1"},
        {"e.src caps", "a/b,w=[1,8]", "a/b,w=[1,9]", "a/b,w=[2,9]"},
        {"e.src caps", "ANY", "ANY", "a/b"},
    };

    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_assert_true(is_kept(cases[i].fact, cases[i].then, cases[i].kept));
        g_assert_false(is_kept(cases[i].fact, cases[i].then, cases[i].broken));
    }
}

int main(int argc, char **argv)
{
    gst_init(NULL, NULL);
    if (g_strcmp0(argv[1], "--describe") == 0) {
        g_autofree char *description = describe_plugin();

        return fputs(description, stdout) < 0;
    }
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/release/elements", test_nothing_is_removed_or_changed);
    g_test_add_func("/release/additions-pass-and-changes-fail",
                    test_additions_pass_and_changes_fail);
    return g_test_run();
}
