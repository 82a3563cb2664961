#include "tests/faults/subjects.h"

#define KERNEL_FILE BUILD_FOLDER "/mixer.kernel"
#define HAS_COMPOSITOR GST_CHECK_VERSION(1, 16, 0)

/* The first is delcoreconvert with free output caps, for the tests that are its alone. */
const Subject subjects[] = {
    {"delcoreconvert", "", "video-direction=180", "video-direction=identity",
     VIDEO | KEEPS_FIELDS | MOVES},
    {"delcoreconvert", "video-direction=90r method=lanczos", "left=0", "left=6",
     VIDEO | KEEPS_FIELDS | MOVES, "format=BGRA,width=94,height=150,pixel-aspect-ratio=1/1"},
    {"delcoreconvert", "", "levels=<20,200>", "levels=<0,255>", VIDEO | KEEPS_FIELDS,
     "format=P010_10LE"},
    {"delcoreconvert", "", "alpha-value=0.5", "alpha-value=1", VIDEO | KEEPS_FIELDS | FOUR_PLANES,
     "format=A420"},
    {"delcorebalance", "", "contrast=1.3", "contrast=1", VIDEO | KEEPS_FIELDS},
    {"delcorebiquad", "type=peak frequency=200", "gain=6", "gain=0", AUDIO | STATEFUL},
    {"delcoreblur", "", "sigma=1.2", "sigma=0", VIDEO},
    {"delcoreblur", "", "sigma=9", "sigma=-1", VIDEO},
#if HAS_COMPOSITOR
    {"delcorecompositor",
     "sink_1::xpos=10 sink_1::ypos=6 sink_1::width=40 sink_1::height=30 sink_1::alpha=0.6",
     "sink_0::alpha=0.8", "sink_0::alpha=1", VIDEO | KEEPS_FIELDS | MIXES},
#endif
    {"delcoreconvolve", "kernel=<1,2,0,0,3,1,2,0,1>", "bias=0", "bias=20", VIDEO},
    {"delcoredebayer", "", "gamma=1", "gamma=2.2", BAYER},
    {"delcoredebayer", "", "auto-white-balance=true", "auto-white-balance=false", BAYER,
     "format=NV12"},
    {"delcoredeinterlace", "mode=interlaced fields=top", "method=adaptive", "method=linear",
     VIDEO | STATEFUL | DEINTERLACES},
    {"delcoredenoise", "", "strength=0.8", "strength=0", VIDEO | STATEFUL},
    {"delcoreedge", "", "threshold=0", "threshold=40", VIDEO},
    {"delcorefir", "", "kernel=<0.4,0.3,0.2,-0.1,0.1>", "kernel=<1>", AUDIO | STATEFUL},
    {"delcorekernel", "location=\"" KERNEL_FILE "\"", "amount=1", "amount=3", VIDEO | USER_CODE},
    {"delcoremedian", "", "lum-only=false", "lum-only=true", VIDEO},
    {"delcoremotion", "minimum-area=1", "draw-boxes=false", "draw-boxes=true",
     VIDEO | STATEFUL | IN_PLACE},
    {"delcoremotion", "minimum-area=1", "draw-boxes=true", "draw-boxes=false", VIDEO | STATEFUL},
    {"delcoremultiscale", "", "src_0::video-direction=180", "src_0::video-direction=identity",
     VIDEO | KEEPS_FIELDS | MOVES | FORKS},
    {"delcoreoverlay", "masks=<<0,0,20,14>,<30,8,400,40>>", "mask-mode=pixelate", "mask-mode=fill",
     VIDEO | KEEPS_FIELDS | IN_PLACE},
    {"delcoreoverlay", "polygons=<<0.1,0.1,1.2,0.5,0.2,0.9,0.4,0.5>> draw-roi=car",
     "mask-mode=pixelate", "mask-mode=fill", VIDEO | KEEPS_FIELDS | IN_PLACE},
#if HAVE_PANGO
    {"delcoreoverlay", "font-desc=60 shaded-background=true", "text=Gate", "text=Yard",
     VIDEO | KEEPS_FIELDS | IN_PLACE | HAS_TEXT},
#endif
    {"delcoretensor", "width=72 height=64 mean=<100,110,120> scale=<0.02>", "fit=letterbox",
     "fit=crop", VIDEO | TENSORS},
    {"delcorewarp", "", "zoom=1.1", "zoom=1", VIDEO | MOVES},
};
const guint n_subjects = G_N_ELEMENTS(subjects);

void subjects_prepare(void)
{
    test_write_kernel(BUILD_FOLDER "/../kernel/halo-1.so", KERNEL_FILE);
    /* Here, each test's process inherits them loaded. */
    gst_object_unref(gst_plugin_load_by_name("delcore"));
    gst_object_unref(gst_plugin_load_by_name("coreelements"));
}

const Subject *subject_find(const char *element)
{
    for (guint i = 0; i < n_subjects; i++)
        if (g_str_equal(subjects[i].element, element))
            return &subjects[i];
    return NULL;
}

char *subject_describe(const Subject *subject)
{
    return g_strjoin(" ", subject->element, subject->settings, subject->usual, NULL);
}

Case case_of(gint index)
{
    const gint backend = index % TEST_N_BACKENDS;

    return (Case){&subjects[index / TEST_N_BACKENDS], test_backend_name(backend), backend == 0};
}

guint case_count(Case which, guint full, guint brief)
{
    return which.subject == subjects || !g_strcmp0(g_getenv("DELCORE_TEST_FULL"), "1") ? full
                                                                                       : brief;
}

gboolean case_applies(gint index, Trait any_of, Trait none_of, Backends backends)
{
    const Case which = case_of(index);

    return which.subject->traits & any_of && !(which.subject->traits & none_of) &&
           backends & (which.is_emulated ? ON_EMULATOR : ON_CPU);
}

GST_START_TEST(the_compositor_is_absent)
{
    fail_if(test_has_stock("delcorecompositor"));
}
GST_END_TEST

Cases *cases_new(const char *name)
{
    Cases *all = g_new(Cases, 1);

    subjects_prepare();
    *all = (Cases){suite_create(name), g_new(TCase *, (gsize)n_subjects * TEST_N_BACKENDS)};
    for (gint i = 0; i < (gint)n_subjects * TEST_N_BACKENDS; i++) {
        const Case which = case_of(i);
        g_autofree char *title = g_strdup_printf("%s-%s", which.subject->element, which.backend);

        all->cases[i] = test_suite_add_case(all->suite, g_intern_string(title));
    }
    if (!HAS_COMPOSITOR)
        tcase_add_test(test_suite_add_case(all->suite, "skipped"), the_compositor_is_absent);
    return all;
}

Suite *cases_finish(Cases *cases)
{
    Suite *suite = cases->suite;

    g_free(cases->cases);
    g_free(cases);
    return suite;
}
