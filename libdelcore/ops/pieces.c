/* A box is halved, and each half shrunk to what it holds, until it is mostly covered. */
#include "libdelcore/ops/pieces.h"

#include <string.h>

/* Every tile of a piece reads all of its patches. */
#define MOST_PATCHES 128
/* Long rows are the cheapest to move and to paint. */
#define WIDEST_SHAPE 4

void delcore_patches_add(GArray *patches, DelcoreRect place, const guint8 *colour)
{
    BlendPatch patch = {(gint16)place.x, (gint16)place.y, (gint16)place.width, (gint16)place.height,
                        .colour = {0}};

    if (rect_is_empty(place))
        return;
    if (colour)
        memcpy(patch.colour, colour, sizeof patch.colour);
    g_array_append_val(patches, patch);
}

static DelcoreRect round_out(DelcoreRect rect, const DelcoreCutting *cutting)
{
    return rect_intersect(rect_from_edges(rect.x & -cutting->align_x, rect.y & -cutting->align_y,
                                          round_up(rect.x + rect.width, cutting->align_x),
                                          round_up(rect.y + rect.height, cutting->align_y)),
                          cutting->area);
}

static void halve(DelcoreRect box, gboolean is_dense, const DelcoreCutting *cutting,
                  DelcoreRect halves[2])
{
    const gboolean is_wide = box.width > box.height * (is_dense ? WIDEST_SHAPE : 1);

    halves[0] = halves[1] = box;
    if (box.width > cutting->align_x && (is_wide || box.height <= cutting->align_y)) {
        halves[0].width = round_up(box.width / 2, cutting->align_x);
        halves[1].x += halves[0].width;
        halves[1].width -= halves[0].width;
    } else {
        halves[0].height = round_up(box.height / 2, cutting->align_y);
        halves[1].y += halves[0].height;
        halves[1].height -= halves[0].height;
    }
}

/* Adds the pieces for what @given has inside @window. */
static void cut(DelcorePieces *pieces, const GArray *given, DelcoreRect window,
                const DelcoreCutting *cutting)
{
    g_autoptr(GArray) patches = g_array_new(FALSE, FALSE, sizeof(BlendPatch));
    DelcoreRect box = {0}, halves[2];
    gint64 covered = 0;

    for (guint i = 0; i < given->len; i++) {
        const BlendPatch *patch = &g_array_index(given, BlendPatch, i);
        const DelcoreRect place = rect_intersect(blend_patch_get_place(patch), window);

        if (rect_is_empty(place))
            continue;
        delcore_patches_add(patches, place, patch->colour);
        box = rect_union(box, place);
        covered += (gint64)place.width * place.height;
    }
    if (patches->len == 0)
        return;
    box = round_out(box, cutting);

    const gint32 area = box.width * box.height;
    const gboolean is_dense = area <= covered + covered / 2 + cutting->slack;

    if (area > MAX(cutting->slack, cutting->align_x * cutting->align_y) &&
        (!is_dense || area > cutting->largest || patches->len > MOST_PATCHES)) {
        halve(box, is_dense, cutting, halves);
        cut(pieces, patches, halves[0], cutting);
        cut(pieces, patches, halves[1], cutting);
        return;
    }
    g_array_append_val(pieces->rects, box);
    g_array_append_vals(pieces->patches, patches->data, patches->len);
    g_array_append_val(pieces->starts, pieces->patches->len);
    pieces->bounds = rect_union(pieces->bounds, box);
}

DelcorePieces delcore_pieces_cut(const GArray *patches, const DelcoreCutting *cutting)
{
    DelcorePieces pieces = {.rects = g_array_new(FALSE, FALSE, sizeof(DelcoreRect)),
                            .patches = g_array_new(FALSE, FALSE, sizeof(BlendPatch)),
                            .starts = g_array_new(FALSE, FALSE, sizeof(guint))};

    g_array_append_val(pieces.starts, pieces.patches->len);
    cut(&pieces, patches, cutting->area, cutting);
    return pieces;
}

void delcore_pieces_clear(DelcorePieces *pieces)
{
    g_clear_pointer(&pieces->rects, g_array_unref);
    g_clear_pointer(&pieces->patches, g_array_unref);
    g_clear_pointer(&pieces->starts, g_array_unref);
}
