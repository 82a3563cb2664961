#include "libdelcore/ops/layer.h"

#include "libdelcore/ops/format.h"
#include "libdelcore/ops/resampler.h"

#include <delcore/error.h>

void delcore_layer_init(DelcoreLayer *layer, const DelcoreVideoInfo *info)
{
    *layer = (DelcoreLayer){.info = *info,
                            .place = {0, 0, info->width, info->height},
                            .method = DELCORE_METHOD_BILINEAR2,
                            .alpha = 1};
}

static gboolean check_layer(const DelcoreLayer *layer, GError **error)
{
    const DelcoreRect place = layer->place;

    if (!delcore_video_info_check(&layer->info, "picture", error))
        return FALSE;
    if (MIN(place.width, place.height) < 0 ||
        MAX(place.width, place.height) > DELCORE_MAX_LAYER_SIZE)
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "it is scaled to %dx%d; each side must be from 0 to %d", place.width,
                    place.height, DELCORE_MAX_LAYER_SIZE);
    else if (!(layer->alpha >= 0 && layer->alpha <= 1))
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "its alpha is %g; it must be from 0 to 1", layer->alpha);
    else if (!delcore_method_is_known(layer->method))
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID, "its method is unknown");
    else
        return TRUE;
    return FALSE;
}

gboolean delcore_layers_check(const DelcoreLayer *layers, guint n_layers, GError **error)
{
    for (guint i = 0; i < n_layers; i++) {
        if (!check_layer(&layers[i], error)) {
            g_prefix_error(error, "layer %u: ", i);
            return FALSE;
        }
    }
    return TRUE;
}

gboolean delcore_layer_is_made_alike(const DelcoreLayer *a, const DelcoreLayer *b)
{
    const DelcoreVideoInfo *x = &a->info, *y = &b->info;

    return x->format == y->format && x->width == y->width && x->height == y->height &&
           x->matrix == y->matrix && x->range == y->range && x->cosited_x == y->cosited_x &&
           x->cosited_y == y->cosited_y && a->place.width == b->place.width &&
           a->place.height == b->place.height && a->method == b->method &&
           a->premultiplied == b->premultiplied && a->id == b->id;
}

gboolean delcore_layers_equal(const GArray *kept, const DelcoreLayer *layers, guint n_layers)
{
    for (guint i = 0; i < n_layers && i < kept->len; i++) {
        const DelcoreLayer *old = &g_array_index(kept, DelcoreLayer, i);

        if (!delcore_layer_is_made_alike(old, &layers[i]) || old->alpha != layers[i].alpha ||
            !rect_equal(old->place, layers[i].place))
            return FALSE;
    }
    return kept->len == n_layers;
}

/* Rounded down, as GStreamer's own blending does. */
guint8 delcore_layer_get_opacity(const DelcoreLayer *layer)
{
    return (guint8)(layer->alpha * 255);
}
