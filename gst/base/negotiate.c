#include "gst/base/negotiate.h"

#include "gst/base/fields.h"
#include "gst/base/opaque.h"

#define CLASS_OF(self) GST_DELCORE_TRANSFORM_CLASS(G_OBJECT_GET_CLASS(self))

/* The subclass's answer for those of @caps that are in @from, given in @to. */
static GstCaps *transform_forms(GstBaseTransform *base, GstPadDirection direction,
                                const GstCaps *caps, GstDelcoreForm from, GstDelcoreForm to)
{
    g_autoptr(GstCaps) plain = gst_delcore_caps_to_plain(caps, from);

    if (gst_caps_is_empty(plain))
        return g_steal_pointer(&plain);

    g_autoptr(GstCaps) template =
        gst_delcore_pad_get_readable_caps(direction == GST_PAD_SINK ? base->srcpad : base->sinkpad);
    g_autoptr(GstCaps) plain_template = gst_delcore_caps_to_plain(template, GST_DELCORE_FORM_PLAIN);
    g_autoptr(GstCaps) answer =
        CLASS_OF(base)->transform_plain_caps
            ? CLASS_OF(base)->transform_plain_caps(GST_DELCORE_TRANSFORM(base), direction, plain)
            : gst_caps_ref(plain);
    g_autoptr(GstCaps) possible =
        gst_caps_intersect_full(answer, plain_template, GST_CAPS_INTERSECT_FIRST);

    return gst_delcore_caps_from_plain(possible, to);
}

static GstCaps *transform_readable(GstBaseTransform *base, GstPadDirection direction, GstCaps *caps)
{
    g_autoptr(GstCaps) template =
        gst_delcore_pad_get_readable_caps(direction == GST_PAD_SINK ? base->sinkpad : base->srcpad);
    g_autoptr(GstCaps) known = gst_caps_intersect_full(caps, template, GST_CAPS_INTERSECT_FIRST);
    const GstDelcoreForm outputs = gst_delcore_engine_get_output_forms(
        &GST_DELCORE_TRANSFORM(base)->engine, direction == GST_PAD_SRC ? known : NULL);

    if (direction == GST_PAD_SINK)
        return transform_forms(base, direction, known, GST_DELCORE_FORM_ANY, outputs);
    g_atomic_int_set(&GST_DELCORE_TRANSFORM(base)->downstream_takes_preferred,
                     gst_delcore_caps_have_preferred(known));
    return transform_forms(base, direction, known, outputs, GST_DELCORE_FORM_ANY);
}

/* Those of @caps that are opaque and can pass. */
static GstCaps *keep_passable(GstDelcoreTransform *self, const GstCaps *caps)
{
    GstDelcoreUntouched untouched = GST_DELCORE_UNTOUCHED_NONE;
    g_autoptr(GstCaps) current =
        g_atomic_int_get(&self->is_opaque) ? gst_pad_get_current_caps(self->parent.sinkpad) : NULL;

    GST_OBJECT_LOCK(self);
    if (CLASS_OF(self)->find_untouched)
        untouched = CLASS_OF(self)->find_untouched(self);
    GST_OBJECT_UNLOCK(self);

    g_autoptr(GstCaps) limit =
        untouched == GST_DELCORE_UNTOUCHED_ALL ? gst_caps_new_any()
        : untouched == GST_DELCORE_UNTOUCHED_PROGRESSIVE
            ? gst_caps_from_string("video/x-raw(ANY), interlace-mode = (string) progressive")
            : gst_caps_new_empty();

    /* A setting that rules them out will be taken back before the next frame. */
    if (current)
        limit = gst_caps_merge(limit, g_steal_pointer(&current));
    if (gst_caps_is_empty(limit))
        return g_steal_pointer(&limit);

    g_autoptr(GstCaps) opaque = gst_delcore_pad_pick_opaque(self->parent.sinkpad, caps);

    return gst_caps_intersect_full(opaque, limit, GST_CAPS_INTERSECT_FIRST);
}

/* Opaque caps are a last resort, since no setting could be changed under them. */
static GstCaps *transform(GstBaseTransform *base, GstPadDirection direction, GstCaps *caps,
                          GstCaps *filter)
{
    g_autoptr(GstCaps) readable = transform_readable(base, direction, caps);
    g_autoptr(GstCaps) opaque = keep_passable(GST_DELCORE_TRANSFORM(base), caps);

    if (!filter)
        return gst_caps_merge(g_steal_pointer(&readable), g_steal_pointer(&opaque));

    g_autoptr(GstCaps) wanted = gst_caps_intersect_full(filter, readable, GST_CAPS_INTERSECT_FIRST);

    return gst_caps_is_empty(wanted)
               ? gst_caps_intersect_full(filter, opaque, GST_CAPS_INTERSECT_FIRST)
               : g_steal_pointer(&wanted);
}

GstCaps *gst_delcore_negotiate_transform_caps(GstBaseTransform *base, GstPadDirection direction,
                                              GstCaps *caps, GstCaps *filter)
{
    g_autoptr(GstCaps) stated =
        direction == GST_PAD_SINK ? gst_delcore_caps_state_interlacing(caps) : gst_caps_ref(caps);

    return transform(base, direction, stated, filter);
}

/* Plain caps come first: they carry dma-bufs too, and allow a fallback to system memory. */
GstCaps *gst_delcore_negotiate_fixate_caps(GstBaseTransform *base,
                                           G_GNUC_UNUSED GstPadDirection direction, GstCaps *caps,
                                           GstCaps *allowed)
{
    if (gst_delcore_pad_finds_opaque(base->sinkpad, caps))
        return gst_caps_is_empty(allowed) ? allowed : gst_caps_fixate(allowed);

    g_autoptr(GstCaps) taken = allowed;
    g_autoptr(GstCaps) plain = gst_delcore_caps_to_plain(caps, GST_DELCORE_FORM_ANY);

    for (guint form = GST_DELCORE_FORM_PLAIN; form & GST_DELCORE_FORM_ANY; form <<= 1) {
        g_autoptr(GstCaps) choices = gst_delcore_caps_to_plain(allowed, form);

        if (gst_caps_is_empty(choices))
            continue;

        g_autoptr(GstCaps) chosen =
            CLASS_OF(base)->fixate_plain_caps
                ? CLASS_OF(base)->fixate_plain_caps(GST_DELCORE_TRANSFORM(base), plain, choices)
                : gst_caps_fixate(g_steal_pointer(&choices));

        return gst_delcore_caps_from_plain(chosen, form);
    }
    return gst_caps_new_empty();
}

static GstCaps *list_caps(GstBaseTransform *base, GstPadDirection direction, GstCaps *filter)
{
    GstPad *other = direction == GST_PAD_SINK ? base->srcpad : base->sinkpad;
    g_autoptr(GstCaps) peer_filter = filter ? transform(base, direction, filter, NULL) : NULL;

    if (peer_filter && gst_caps_is_empty(peer_filter))
        return g_steal_pointer(&peer_filter);

    g_autoptr(GstCaps) peers = gst_pad_peer_query_caps(other, peer_filter);
    GstCaps *all = transform(base, GST_PAD_DIRECTION(other), peers, filter);

    return gst_caps_merge(gst_caps_intersect_full(peers, all, GST_CAPS_INTERSECT_FIRST), all);
}

void gst_delcore_negotiate_answer_caps(GstDelcoreTransform *self, GstPadDirection direction,
                                       GstQuery *query)
{
    GstCaps *filter;

    gst_query_parse_caps(query, &filter);

    g_autoptr(GstCaps) caps = list_caps(&self->parent, direction, filter);

    if (direction == GST_PAD_SINK && g_atomic_int_get(&self->downstream_takes_preferred))
        caps = gst_delcore_caps_put_preferred_first(caps);
    gst_query_set_caps_result(query, caps);
}
