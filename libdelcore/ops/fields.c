#include "libdelcore/ops/fields.h"

#include "libdelcore/ops/format.h"

#include <delcore/error.h>

enum {
    TOP,
    BOTTOM
};

typedef struct {
    DelcorePass pass;
    DelcoreRowChoice from[DELCORE_MAX_PICTURE_FRAMES], to[DELCORE_MAX_PICTURE_FRAMES];
} FieldPass;

typedef struct {
    DelcoreOp parent;
    DelcoreLayout inputs[DELCORE_MAX_PICTURE_FRAMES], outputs[DELCORE_MAX_PICTURE_FRAMES];
    guint n_passes;
    FieldPass passes[3];
} Fields;

/* The conversion of the whole frame. */
typedef struct {
    DelcoreVideoInfo input, output;
    DelcoreConvertSettings settings; /* its picture is not empty */
    gint32 crop_height;
    gboolean is_scaled, is_flipped; /* vertically */
} Whole;

static Whole describe_whole(const DelcoreVideoInfo *input, const DelcoreVideoInfo *output,
                            const DelcoreConvertSettings *settings)
{
    Whole whole = {*input, *output, *settings,
                   .crop_height = input->height - settings->top - settings->bottom};

    if (rect_is_empty(settings->picture))
        whole.settings.picture = (DelcoreRect){0, 0, output->width, output->height};
    whole.is_scaled = whole.crop_height != whole.settings.picture.height;
    whole.is_flipped = settings->direction == DELCORE_DIRECTION_180 ||
                       settings->direction == DELCORE_DIRECTION_VERTICAL;
    return whole;
}

static gboolean is_420(const DelcoreVideoInfo *info)
{
    return delcore_format_get_info(info->format)->y_shift > 0;
}

/* Each must have a row of the crop, and a row of chroma. */
static gboolean has_both_fields(const Whole *whole)
{
    return whole->crop_height >= 2 && (!is_420(&whole->input) || whole->input.height > 2);
}

gboolean delcore_convert_needs_fields(const DelcoreVideoInfo *input, const DelcoreVideoInfo *output,
                                      const DelcoreConvertSettings *settings)
{
    const Whole whole = describe_whole(input, output, settings);
    const DelcoreRect picture = whole.settings.picture;

    if (delcore_direction_is_transposed(settings->direction) || !has_both_fields(&whole) ||
        MIN(picture.height, output->height) < 2)
        return FALSE;
    if (whole.is_scaled || is_420(input) != is_420(output))
        return TRUE;
    return is_420(input) &&
           (whole.is_flipped || settings->top % 4 != 0 || picture.y % 4 != 0 ||
            !input->cosited_y != !output->cosited_y || input->matrix != output->matrix);
}

/* How many of a frame's rows above @row belong to @field. */
static gint32 count_rows(gint32 row, gint32 field)
{
    return (row + 1 - field) >> 1;
}

static gint32 count_chroma_rows(const DelcoreVideoInfo *frame, gint32 field)
{
    return count_rows(is_420(frame) ? (frame->height + 1) / 2 : frame->height, field);
}

/* M420's rows of luma and of chroma each lie evenly within a field, as two planes do. */
static DelcoreVideoInfo describe_field(DelcoreVideoInfo frame, gint32 field)
{
    frame.height = count_rows(frame.height, field);
    if (frame.format == DELCORE_FORMAT_M420)
        frame.format = DELCORE_FORMAT_NV12;
    return frame;
}

/* For each frame of @picture. Subsampled rows are those of @chroma_field, and @layout, which is the
 * first frame's, is cut to as many as there are. */
static void choose_rows(DelcoreRowChoice *frames, DelcoreLayout *layout,
                        const DelcoreVideoInfo *picture, gint32 field, gint32 chroma_field)
{
    const DelcoreFormatInfo *format = delcore_format_get_info(picture->format);

    /* A field has a plane for each packing. */
    for (gint32 i = 0; i < format->n_packings; i++) {
        const Packing *packing = &format->packings[i];
        DelcoreRowChoice *rows = &frames[i / DELCORE_MAX_PLANES];

        rows->planes[rows->n_planes++] = (DelcoreRows){
            packing->plane % DELCORE_MAX_PLANES,
            packing_row(packing, packing->y_shift ? chroma_field : field), packing->row_halves};
        if (packing->y_shift)
            layout->planes[i].rows = count_chroma_rows(picture, chroma_field);
    }
}

/* Scaling keeps each field's moment. Otherwise rows only move, perhaps into the other field. */
static gint32 find_source_field(const Whole *whole, gint32 field)
{
    const gint32 first = whole->settings.top + (whole->is_flipped ? whole->crop_height - 1 : 0);

    return whole->is_scaled ? field : (first + whole->settings.picture.y + field) & 1;
}

/* The middle of the frame's row @field is that of the field's first. */
static gdouble place_in_field(gint32 edge, gint32 field)
{
    return (edge - field + 0.5) / 2;
}

/* As in MPEG-2 and H.264, chroma lies where it would in a progressive frame. */
static gdouble find_chroma_offset(gint32 field)
{
    return field == TOP ? -0.25 : 0.25;
}

/* Narrows the crop in @settings to the rows of the field @source, and maps that to the picture's
 * rows of the whole frame. */
static FieldMapping crop_field(const Whole *whole, gint32 source, DelcoreConvertSettings *settings)
{
    const gint32 top = whole->settings.top;

    *settings = whole->settings;
    settings->top = count_rows(top, source);
    settings->bottom =
        count_rows(whole->input.height, source) - count_rows(top + whole->crop_height, source);
    return (FieldMapping){
        .crop_start = place_in_field(top, source),
        .crop_size = whole->crop_height / 2.0,
        .picture_start = settings->picture.y,
        .picture_size = settings->picture.height,
        .source_chroma_offset = find_chroma_offset(source),
        .last_chroma_row = count_chroma_rows(&whole->input, source) - 1,
        .is_scaled = TRUE,
    };
}

DelcoreOp *delcore_convert_new_from_field(const DelcoreVideoInfo *input,
                                          const DelcoreVideoInfo *output,
                                          const DelcoreConvertSettings *settings,
                                          gboolean is_bottom, DelcoreRowChoice *rows)
{
    const Whole whole = describe_whole(input, output, settings);
    const gint32 source = is_bottom ? BOTTOM : TOP;
    const DelcoreVideoInfo field = describe_field(*input, source);
    const DelcoreConvertExtras extras = DELCORE_CONVERT_EXTRAS_INIT;
    DelcoreConvertSettings cropped;

    if (!has_both_fields(&whole))
        return NULL;

    const FieldMapping mapping = crop_field(&whole, source, &cropped);
    DelcoreOp *op = delcore_convert_new_pass(&field, output, &cropped, &extras, &mapping);

    choose_rows(rows, &op->pass.layouts[0], input, source, source);
    return op;
}

static DelcorePass *add_pass(Fields *self, const Whole *whole, const DelcoreConvertExtras *extras,
                             gint32 field, gint32 chroma_field)
{
    const gint32 source = find_source_field(whole, field);
    const DelcoreRect picture = whole->settings.picture;
    const DelcoreVideoInfo input = describe_field(whole->input, source);
    DelcoreConvertSettings settings;
    FieldMapping mapping = crop_field(whole, source, &settings);
    DelcoreVideoInfo stored = whole->output;
    gint32 picture_end = picture.y + picture.height;

    mapping.picture_start = place_in_field(picture.y, field);
    mapping.picture_size = picture.height / 2.0;
    mapping.is_scaled = whole->is_scaled;
    /* Fused loops make 4:2:0 by plain means of two rows, and the stages must agree. */
    if (whole->is_scaled || is_420(&input))
        mapping.output_chroma_offset = find_chroma_offset(field);
    stored.height = delcore_video_info_get_stored_area(&whole->output).height;
    if (picture_end == whole->output.height)
        picture_end = stored.height;
    settings.picture.y = count_rows(picture.y, field);
    settings.picture.height = count_rows(picture_end, field) - settings.picture.y;

    const DelcoreVideoInfo output = describe_field(stored, field);
    g_autoptr(DelcoreOp) op =
        delcore_convert_new_pass(&input, &output, &settings, extras, &mapping);
    FieldPass *added = &self->passes[self->n_passes++];
    DelcorePass *pass = &added->pass;

    *pass = op->pass;
    op->pass = (DelcorePass){0};
    choose_rows(added->from, &pass->layouts[0], &whole->input, source, source);
    choose_rows(added->to, &pass->layouts[pass->n_inputs], &stored, field, chroma_field);
    return pass;
}

static DelcoreSurface narrow(DelcoreSurface whole, const DelcoreLayout *layout,
                             const DelcoreRowChoice *rows)
{
    whole.layout = layout;
    whole.rows = rows;
    return whole;
}

void delcore_convert_declare_fields(DelcoreOp *op, DelcoreGraph *graph,
                                    const DelcoreSurface *inputs, const DelcoreSurface *outputs)
{
    Fields *self = (Fields *)op;

    for (FieldPass *each = self->passes; each < self->passes + self->n_passes; each++) {
        DelcoreSurface surfaces[DELCORE_MAX_PORTS];
        guint count = 0;

        for (guint i = 0; i < each->pass.n_inputs; i++)
            surfaces[count++] = narrow(inputs[i], &self->inputs[i], &each->from[i]);
        for (guint i = 0; i < each->pass.n_outputs; i++)
            surfaces[count++] = narrow(outputs[i], &self->outputs[i], &each->to[i]);
        delcore_graph_add_pass(graph, &each->pass, surfaces, count);
    }
}

/* A row's tail is zeroed up to 4 bytes, which must not reach the other field's next row. */
static gboolean check_strides(const DelcoreFrame *output, const DelcoreLayout *layout,
                              GError **error)
{
    for (guint i = 0; i < layout->n_planes; i++) {
        const gint32 least = round_up(layout->planes[i].row_bytes, 4);

        if (output->planes[i].stride >= least)
            continue;
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                    "plane %u of the output has a stride of %d, but interlaced rows take %d bytes",
                    i, output->planes[i].stride, least);
        return FALSE;
    }
    return TRUE;
}

static gboolean declare(DelcoreOp *op, DelcoreGraph *graph, const DelcoreFrame *inputs,
                        const DelcoreFrame *const *outputs, GError **error)
{
    DelcoreSurface from[DELCORE_MAX_PICTURE_FRAMES] = {0}, to[DELCORE_MAX_PICTURE_FRAMES] = {0};

    for (guint i = 0; i < op->n_inputs; i++)
        from[i].frame = &inputs[i];
    for (guint i = 0; i < op->n_outputs; i++) {
        to[i].frame = outputs[i];
        if (!check_strides(outputs[i], &((Fields *)op)->outputs[i], error))
            return FALSE;
    }
    delcore_convert_declare_fields(op, graph, from, to);
    return TRUE;
}

static void finalize(DelcoreOp *op)
{
    Fields *self = (Fields *)op;

    for (guint i = 0; i < self->n_passes; i++)
        delcore_pass_clear(&self->passes[i].pass);
}

DelcoreOp *delcore_convert_new_fields(const DelcoreVideoInfo *input, const DelcoreVideoInfo *output,
                                      const DelcoreConvertSettings *settings,
                                      const DelcoreConvertExtras *extras)
{
    static const DelcoreOpClass klass = {.declare = declare, .finalize = finalize};
    const Whole whole = describe_whole(input, output, settings);
    const gint32 height = delcore_video_info_get_stored_area(output).height;
    const gboolean lacks_chroma_row = is_420(output) && height % 4 == 2;
    Fields *self = g_new0(Fields, 1);

    self->parent.klass = &klass;
    self->parent.n_inputs = delcore_format_count_frames(input->format);
    self->parent.n_outputs = delcore_format_count_frames(output->format);
    for (guint i = 0; i < DELCORE_MAX_PICTURE_FRAMES; i++) {
        self->inputs[i] = delcore_video_info_get_frame_layout(input, i);
        self->outputs[i] = delcore_video_info_get_frame_layout(output, i);
    }
    /* Then the last row goes first, and leaves its chroma where the top field will cover it. */
    if (lacks_chroma_row) {
        DelcorePass *last_row = add_pass(self, &whole, extras, BOTTOM, TOP);

        last_row->area.y = last_row->area.height - 1;
        last_row->area.height = 1;
        last_row->is_slight = TRUE;
    }
    add_pass(self, &whole, extras, TOP, TOP);
    if (!lacks_chroma_row || height > 2)
        add_pass(self, &whole, extras, BOTTOM, BOTTOM)->area.height -= lacks_chroma_row;
    return &self->parent;
}
