#include "gst/elements/multiscale-caps.h"

#include "gst/base/fields.h"
#include "gst/base/pool.h"

#define RATE "framerate"

typedef struct {
    gint n, d;
} Rate;

static const Rate any_rate = {G_MAXINT, 1};

static gboolean is_slower(Rate a, Rate b)
{
    return gst_util_fraction_compare(a.n, a.d, b.n, b.d) < 0;
}

static gboolean get_rate(const GstStructure *structure, Rate *rate)
{
    return gst_structure_get_fraction(structure, RATE, &rate->n, &rate->d);
}

static void set_rates(GstStructure *structure, Rate lowest, Rate highest)
{
    if (is_slower(lowest, highest))
        gst_structure_set(structure, RATE, GST_TYPE_FRACTION_RANGE, lowest.n, lowest.d, highest.n,
                          highest.d, NULL);
    else
        gst_structure_set(structure, RATE, GST_TYPE_FRACTION, highest.n, highest.d, NULL);
}

static GstCaps *get_plain_template(GstPad *pad)
{
    g_autoptr(GstCaps) template = gst_pad_get_pad_template_caps(pad);

    return gst_delcore_caps_to_plain(template, GST_DELCORE_FORM_PLAIN);
}

/* What @pad's peer can have, in any form, of what the template can. */
static GstCaps *ask_peer(GstPad *pad)
{
    g_autoptr(GstCaps) template = gst_pad_get_pad_template_caps(pad);
    g_autoptr(GstCaps) caps = gst_pad_peer_query_caps(pad, NULL);
    g_autoptr(GstCaps) known = gst_caps_intersect_full(caps, template, GST_CAPS_INTERSECT_FIRST);

    return gst_delcore_caps_to_plain(known, GST_DELCORE_FORM_ANY);
}

/* What the plain @caps on one side allow on @other. Frames can be left out, but not added. */
static GstCaps *transform(const GstCaps *caps, GstPad *other, Rate highest)
{
    g_autoptr(GstCaps) template = get_plain_template(other);
    g_autoptr(GstCaps) opened = gst_caps_new_empty();
    const Rate variable = {0, 1};

    for (guint i = 0; i < gst_caps_get_size(caps); i++) {
        GstStructure *structure = gst_structure_copy(gst_caps_get_structure(caps, i));
        Rate rate;

        gst_delcore_scaling_free_fields(structure);
        if (GST_PAD_IS_SINK(other))
            set_rates(structure, get_rate(structure, &rate) ? rate : variable, highest);
        else
            set_rates(structure, variable,
                      get_rate(structure, &rate) && is_slower(rate, highest) ? rate : highest);
        opened = gst_caps_merge_structure_full(
            opened, structure, gst_caps_features_copy(gst_caps_get_features(caps, i)));
    }
    return gst_caps_intersect_full(opened, template, GST_CAPS_INTERSECT_FIRST);
}

/* The input that would cost least: that of the largest output, at the rate of the fastest. */
typedef struct {
    GstStructure *largest;
    gint64 area;
    Rate fastest;
    gboolean has_open_rate;
} Wish;

static void add_wish(Wish *wish, GstDelcoreMultiscalePad *pad, const GstStructure *output)
{
    const GstDelcoreScaling scaling = gst_delcore_multiscale_pad_get_scaling(pad);
    g_autoptr(GstStructure) input = gst_structure_copy(output);
    gint width = 0, height = 0;
    Rate rate;

    gst_delcore_scaling_undo(&scaling, input);
    gst_structure_get_int(input, "width", &width);
    gst_structure_get_int(input, "height", &height);
    if (!get_rate(input, &rate))
        wish->has_open_rate = TRUE;
    else if (is_slower(wish->fastest, rate))
        wish->fastest = rate;
    if (!wish->largest || (gint64)width * height > wish->area) {
        g_clear_pointer(&wish->largest, gst_structure_free);
        wish->largest = g_steal_pointer(&input);
        wish->area = (gint64)width * height;
    }
}

/* Takes the wish's structure. */
static GstCaps *describe_wish(const Wish *wish)
{
    if (!wish->largest)
        return gst_caps_new_empty();
    if (wish->has_open_rate)
        gst_structure_remove_field(wish->largest, RATE);
    else
        set_rates(wish->largest, wish->fastest, wish->fastest);
    return gst_caps_new_full(wish->largest, NULL);
}

GstCaps *gst_delcore_multiscale_list_input_caps(GstPad *sink, const GPtrArray *pads)
{
    g_autoptr(GstCaps) possible = get_plain_template(sink);
    g_autoptr(GstCaps) current = gst_pad_get_current_caps(sink);
    Wish wish = {.fastest = {0, 1}};

    for (guint i = 0; i < pads->len; i++) {
        if (!gst_pad_is_linked(pads->pdata[i]))
            continue;

        g_autoptr(GstCaps) outputs = ask_peer(pads->pdata[i]);
        g_autoptr(GstCaps) inputs = transform(outputs, sink, any_rate);
        g_autoptr(GstCaps) before = possible;

        possible = gst_caps_intersect_full(before, inputs, GST_CAPS_INTERSECT_FIRST);
        if (!gst_caps_is_empty(outputs))
            add_wish(&wish, pads->pdata[i], gst_caps_get_structure(outputs, 0));
    }

    g_autoptr(GstCaps) wanted = describe_wish(&wish);

    /* Once it runs, one output's change of size must not become that of all the others. */
    if (current)
        wanted = gst_caps_merge(gst_delcore_caps_to_plain(current, GST_DELCORE_FORM_ANY), wanted);

    g_autoptr(GstCaps) all =
        gst_caps_merge(gst_caps_intersect_full(wanted, possible, GST_CAPS_INTERSECT_FIRST),
                       gst_caps_ref(possible));

    return gst_delcore_caps_from_plain(all, GST_DELCORE_FORM_ANY);
}

GstCaps *gst_delcore_multiscale_list_output_caps(GstPad *sink, GstPad *source,
                                                 GstDelcoreEngine *engine)
{
    g_autoptr(GstCaps) inputs = ask_peer(sink);
    g_autoptr(GstCaps) outputs = transform(inputs, source, any_rate);

    return gst_delcore_caps_from_plain(outputs, gst_delcore_engine_get_output_forms(engine, NULL));
}

/* Those of @allowed that have the highest rate that any has, with that rate. */
static GstCaps *keep_fastest(const GstCaps *allowed)
{
    g_autoptr(GstCaps) fixed = gst_caps_copy(allowed);
    GstCaps *kept = gst_caps_new_empty();
    Rate fastest = {0, 1}, rate;

    for (guint i = 0; i < gst_caps_get_size(fixed); i++) {
        GstStructure *structure = gst_caps_get_structure(fixed, i);

        gst_structure_fixate_field_nearest_fraction(structure, RATE, any_rate.n, any_rate.d);
        if (get_rate(structure, &rate) && is_slower(fastest, rate))
            fastest = rate;
    }
    for (guint i = 0; i < gst_caps_get_size(fixed); i++)
        if (get_rate(gst_caps_get_structure(fixed, i), &rate) && !is_slower(rate, fastest))
            gst_caps_append(kept, gst_caps_copy_nth(fixed, i));
    return kept;
}

/* Plain caps come first: they carry dma-bufs too, and allow a fallback to system memory. */
static GstCaps *choose_for(GstDelcoreMultiscalePad *pad, const GstDelcoreMultiscaleInput *input,
                           const GstCaps *plain)
{
    const GstVideoInfo *info = &input->media.info;
    const Rate rate = {info->fps_n, MAX(info->fps_d, 1)}, limit = {pad->active_max_rate, 1};
    g_autoptr(GstCaps) outputs =
        transform(plain, GST_PAD(pad), is_slower(rate, limit) ? rate : limit);
    g_autoptr(GstCaps) offered = gst_delcore_caps_from_plain(outputs, GST_DELCORE_FORM_ANY);
    g_autoptr(GstCaps) answer = gst_pad_peer_query_caps(GST_PAD(pad), offered);
    g_autoptr(GstCaps) allowed = gst_caps_intersect_full(answer, offered, GST_CAPS_INTERSECT_FIRST);
    const GstDelcoreForm forms = gst_delcore_engine_get_output_forms(input->engine, allowed);

    for (guint form = GST_DELCORE_FORM_PLAIN; form & GST_DELCORE_FORM_ANY; form <<= 1) {
        g_autoptr(GstCaps) choices = gst_delcore_caps_to_plain(allowed, form & forms);

        if (gst_caps_is_empty(choices))
            continue;

        g_autoptr(GstCaps) fastest = keep_fastest(choices);
        g_autoptr(GstCaps) chosen =
            gst_delcore_scaling_fixate(&pad->active, GST_PAD(pad), plain, fastest);

        return gst_delcore_caps_from_plain(chosen, form);
    }
    return gst_caps_new_empty();
}

GstCaps *gst_delcore_multiscale_choose_caps(GstDelcoreMultiscalePad *pad,
                                            const GstDelcoreMultiscaleInput *input)
{
    g_autoptr(GstCaps) stated = gst_delcore_caps_state_interlacing(input->caps);
    g_autoptr(GstCaps) plain = gst_delcore_caps_to_plain(stated, GST_DELCORE_FORM_ANY);
    g_autoptr(GstCaps) chosen = choose_for(pad, input, plain);

    if (!gst_caps_is_empty(chosen) ||
        !gst_caps_features_contains(gst_caps_get_features(plain, 0),
                                    GST_CAPS_FEATURE_META_GST_VIDEO_OVERLAY_COMPOSITION))
        return g_steal_pointer(&chosen);

    /* A new branch that cannot draw attached text has upstream draw it from now on. */
    g_autoptr(GstCaps) bare =
        gst_delcore_caps_with_features(plain, GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY);

    if (!pad->is_negotiated)
        gst_pad_push_event(input->pad, gst_event_new_reconfigure());
    return choose_for(pad, input, bare);
}

gboolean gst_delcore_multiscale_propose_allocation(const GstDelcoreMultiscaleInput *input,
                                                   const GPtrArray *passing, GstQuery *query)
{
    g_autoptr(GstQuery) wishes = gst_query_new_allocation(NULL, FALSE);
    gboolean takes_video_meta = TRUE;
    guint min_buffers = 0, index;

    for (guint i = 0; i < passing->len; i++) {
        GstDelcoreMultiscalePad *pad = passing->pdata[i];

        gst_delcore_multiscale_pad_ask_downstream(pad, input->engine);
        gst_query_add_allocation_param(wishes, NULL, &pad->params);
        takes_video_meta &= pad->takes_video_meta;
        min_buffers += pad->min_buffers;
    }

    const GstAllocationParams params = gst_delcore_pool_gather_params(wishes);

    if (!gst_delcore_engine_propose_allocation(input->engine, &params, query))
        return FALSE;
    if (min_buffers > 0 && gst_query_get_n_allocation_pools(query) > 0) {
        GstBufferPool *pool;
        guint size;

        gst_query_parse_nth_allocation_pool(query, 0, &pool, &size, NULL, NULL);
        gst_query_set_nth_allocation_pool(query, 0, pool, size, min_buffers, 0);
        g_clear_object(&pool);
    }
    if (passing->len == 0)
        gst_query_add_allocation_meta(query, GST_VIDEO_CROP_META_API_TYPE, NULL);
    if (!takes_video_meta && gst_query_find_allocation_meta(query, GST_VIDEO_META_API_TYPE, &index))
        gst_query_remove_nth_allocation_meta(query, index);
    gst_delcore_engine_suit_upstream(input->engine, input->pad, query);
    return TRUE;
}
