#include "libdelcore/ops/layer.h"

#include "libdelcore/ops/fields.h"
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
    else if (layer->left + layer->right >= layer->info.width ||
             layer->top + layer->bottom >= layer->info.height)
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "the crop (left %d, right %d, top %d, bottom %d) does not fit a %dx%d picture",
                    layer->left, layer->right, layer->top, layer->bottom, layer->info.width,
                    layer->info.height);
    else if (layer->direction > DELCORE_DIRECTION_UR_LL)
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID, "its direction is unknown");
    else if (layer->blending > DELCORE_OPERATOR_ADD)
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID, "its operator is unknown");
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
           a->premultiplied == b->premultiplied && a->id == b->id && a->left == b->left &&
           a->right == b->right && a->top == b->top && a->bottom == b->bottom &&
           a->direction == b->direction && a->interlaced == b->interlaced;
}

gboolean delcore_layers_equal(const GArray *kept, const DelcoreLayer *layers, guint n_layers)
{
    for (guint i = 0; i < n_layers && i < kept->len; i++) {
        const DelcoreLayer *old = &g_array_index(kept, DelcoreLayer, i);

        if (!delcore_layer_is_made_alike(old, &layers[i]) || old->alpha != layers[i].alpha ||
            old->blending != layers[i].blending || !rect_equal(old->place, layers[i].place))
            return FALSE;
    }
    return kept->len == n_layers;
}

/* Rounded down, as GStreamer's own blending does. */
guint8 delcore_layer_get_opacity(const DelcoreLayer *layer)
{
    return (guint8)(layer->alpha * 255);
}

gboolean delcore_layer_replaces(const DelcoreLayer *layer, const DelcoreVideoInfo *canvas)
{
    const guint8 opacity = delcore_layer_get_opacity(layer);

    if (layer->blending != DELCORE_OPERATOR_SOURCE)
        return opacity == 255 && !delcore_format_get_info(layer->info.format)->has_alpha;
    if (!delcore_format_get_info(canvas->format)->has_alpha)
        return opacity > 0 && !layer->premultiplied;
    return opacity == 255 && !layer->premultiplied;
}

DelcoreConvertSettings delcore_layer_get_settings(const DelcoreLayer *layer)
{
    DelcoreConvertSettings settings;

    delcore_convert_settings_init(&settings);
    settings.left = layer->left;
    settings.right = layer->right;
    settings.top = layer->top;
    settings.bottom = layer->bottom;
    settings.direction = layer->direction;
    settings.method = layer->method;
    settings.picture = layer->place;
    return settings;
}

gboolean delcore_layer_needs_fields(const DelcoreLayer *layer, const DelcoreVideoInfo *target)
{
    const DelcoreConvertSettings settings = delcore_layer_get_settings(layer);

    return layer->interlaced && delcore_convert_needs_fields(&layer->info, target, &settings);
}

gboolean delcore_layer_keeps_geometry(const DelcoreLayer *layer)
{
    return layer->info.width == layer->place.width && layer->info.height == layer->place.height &&
           (layer->left | layer->right | layer->top | layer->bottom) == 0 &&
           layer->direction == DELCORE_DIRECTION_IDENTITY;
}
