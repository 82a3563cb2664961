#include "libdelcore/ops/mapping.h"

#include "libdelcore/ops/format.h"
#include "libdelcore/ops/resampler.h"

static DelcoreRect get_picture(const DelcoreConvertSettings *settings,
                               const DelcoreVideoInfo *output)
{
    return rect_is_empty(settings->picture) ? (DelcoreRect){0, 0, output->width, output->height}
                                            : settings->picture;
}

void delcore_mappings_find(const DelcoreVideoInfo *input, const DelcoreVideoInfo *output,
                           const DelcoreConvertSettings *settings, Mapping *columns, Mapping *rows)
{
    const DelcoreFormatInfo *source = delcore_format_get_info(input->format);
    const DelcoreFormatInfo *target = delcore_format_get_info(output->format);
    const DelcoreDirection direction = settings->direction;
    const gboolean both =
        direction == DELCORE_DIRECTION_180 || direction == DELCORE_DIRECTION_UR_LL;
    const gboolean honoured = settings->chroma_resampler == DELCORE_CHROMA_LINEAR;
    const gboolean same_x = !honoured || !input->cosited_x == !output->cosited_x;
    const gboolean same_y = !honoured || !input->cosited_y == !output->cosited_y;
    const DelcoreRect picture = get_picture(settings, output);
    Mapping *across = delcore_direction_is_transposed(direction) ? rows : columns;
    Mapping *down = delcore_direction_is_transposed(direction) ? columns : rows;

    *columns =
        (Mapping){settings->left, input->width - settings->left - settings->right,
                  .reversed = both || direction == DELCORE_DIRECTION_90L ||
                              direction == DELCORE_DIRECTION_HORIZONTAL,
                  .source_chroma = {source->x_shift, honoured && input->cosited_x, 0},
                  .same_siting = same_x && (same_y || !delcore_direction_is_transposed(direction))};
    *rows =
        (Mapping){settings->top, input->height - settings->top - settings->bottom,
                  .reversed = both || direction == DELCORE_DIRECTION_90R ||
                              direction == DELCORE_DIRECTION_VERTICAL,
                  .source_chroma = {source->y_shift, honoured && input->cosited_y, 0},
                  .same_siting = same_y && (same_x || !delcore_direction_is_transposed(direction))};
    across->picture_start = picture.x;
    across->picture_size = picture.width;
    across->output_chroma = (Grid){target->x_shift, honoured && output->cosited_x, 0};
    down->picture_start = picture.y;
    down->picture_size = picture.height;
    down->output_chroma = (Grid){target->y_shift, honoured && output->cosited_y, 0};
}

void delcore_mapping_set_field(Mapping *rows, const DelcoreConvertSettings *settings,
                               const FieldMapping *field)
{
    rows->field = field;
    if (!field || settings->chroma_resampler != DELCORE_CHROMA_LINEAR)
        return;
    if (rows->source_chroma.shift && !rows->source_chroma.cosited)
        rows->source_chroma.offset = field->source_chroma_offset;
    if (rows->output_chroma.shift && !rows->output_chroma.cosited)
        rows->output_chroma.offset = field->output_chroma_offset;
}

static FieldMapping get_exact(const Mapping *mapping)
{
    return mapping->field
               ? *mapping->field
               : (FieldMapping){mapping->crop_start, mapping->crop_size, mapping->picture_start,
                                mapping->picture_size, .last_chroma_row = G_MAXINT32};
}

void delcore_mapping_set_edges(const Mapping *mapping, Grid from, ConvertAxis *axis)
{
    const gint32 last = from.shift ? get_exact(mapping).last_chroma_row : G_MAXINT32;

    axis->low = MIN(mapping->crop_start >> from.shift, last);
    axis->high = MIN((mapping->crop_start + mapping->crop_size - 1) >> from.shift, last);
}

/* In pixels from the picture's edge. */
static gdouble first_centre(Grid grid)
{
    return (grid.shift && !grid.cosited ? 1 : 0.5) + grid.offset;
}

gdouble delcore_mapping_find_centre(const Mapping *mapping, Grid from, Grid to)
{
    const FieldMapping exact = get_exact(mapping);
    const gdouble along =
        (first_centre(to) - exact.picture_start) * exact.crop_size / exact.picture_size;
    const gdouble in_source =
        exact.crop_start + (mapping->reversed ? exact.crop_size - along : along);

    return (in_source - first_centre(from)) / (1 << from.shift);
}

Sampling delcore_mapping_sample(const Mapping *mapping, const DelcoreConvertSettings *settings,
                                Grid from, Grid to, ConvertAxis *axis)
{
    const FieldMapping exact = get_exact(mapping);
    const gdouble step =
        exact.crop_size * (1 << to.shift) / (exact.picture_size * (1 << from.shift));
    gdouble centre = delcore_mapping_find_centre(mapping, from, to);
    DelcoreMethod method = settings->method;

    delcore_mapping_set_edges(mapping, from, axis);
    if (!mapping_is_scaled(mapping)) {
        const gboolean repeats =
            settings->chroma_resampler == DELCORE_CHROMA_NEAREST && from.shift > to.shift;

        method = repeats ? DELCORE_METHOD_NEAREST : DELCORE_METHOD_AREA;
        /* Crops and rotations move chroma as it is, even where that shifts it by half a pixel. */
        if (from.shift && to.shift && mapping->same_siting)
            centre = mapping->reversed
                         ? axis->low + (mapping->crop_size - 1) / 2 + (mapping->picture_start >> 1)
                         : axis->low - (mapping->picture_start >> 1);
    }
    return (Sampling){method, centre, step};
}

DelcoreRect delcore_convert_find_picture(const DelcoreConvertSettings *settings,
                                         const DelcoreVideoInfo *output)
{
    const DelcoreRect stored = delcore_video_info_get_stored_area(output);
    DelcoreRect picture = get_picture(settings, output);

    if (picture.x + picture.width == output->width)
        picture.width += stored.width - output->width;
    if (picture.y + picture.height == output->height)
        picture.height += stored.height - output->height;
    return picture;
}
