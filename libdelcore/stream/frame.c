#include "libdelcore/stream/frame.h"

#include "dsp_kernels/runtime/arithmetic.h"
#include "dsp_kernels/runtime/runtime.h"
#include "libdelcore/stream/descriptors.h"

#include <string.h>

/* SDMA steps from one row to the next with a 16-bit addition. */
#define MAX_STRIDE G_MAXUINT16
#define STORE_ALIGNMENT 32

gsize delcore_layout_place(const DelcoreLayout *layout, gint32 stride_unit, guint8 *memory,
                           DelcoreFrame *frame)
{
    gsize size = 0;

    for (guint i = 0; i < layout->n_planes; i++) {
        const gint32 stride = round_up(layout->planes[i].row_bytes, stride_unit);

        frame->planes[i] = (DelcorePlane){memory ? memory + size : NULL,
                                          (gsize)stride * layout->planes[i].rows, size, stride};
        size += frame->planes[i].size;
    }
    return size;
}

static guint64 plane_extent(const DelcorePlane *plane, gint32 row_bytes, gint32 rows)
{
    return rows > 0 ? (guint64)plane->stride * (guint64)(rows - 1) + (guint64)row_bytes : 0;
}

static gsize plane_room(const DelcoreFrame *frame, const DelcorePlane *plane)
{
    if (!frame->buffer)
        return plane->data ? plane->size : 0;

    const gsize size = delcore_buffer_get_size(frame->buffer);

    return MIN(size - MIN(size, plane->offset), plane->size ? plane->size : G_MAXSIZE);
}

gboolean delcore_frame_check(const DelcoreFrame *frame, const DelcoreLayout *layout,
                             const char *role, GError **error)
{
    for (guint i = 0; i < layout->n_planes; i++) {
        const DelcorePlane *plane = &frame->planes[i];
        const gint32 row_bytes = layout->planes[i].row_bytes;
        const guint64 needed = plane_extent(plane, row_bytes, layout->planes[i].rows);

        if (plane->stride < row_bytes) {
            g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                        "plane %u of the %s has a stride of %d, but its rows take %d bytes", i,
                        role, plane->stride, row_bytes);
            return FALSE;
        }
        if (plane_room(frame, plane) < needed) {
            g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID,
                        "the %s is too small: plane %u has %" G_GSIZE_FORMAT
                        " bytes and needs %" G_GUINT64_FORMAT,
                        role, i, plane_room(frame, plane), needed);
            return FALSE;
        }
    }
    return TRUE;
}

const char *delcore_frame_find_obstacle(const DelcoreFrame *frame, const DelcoreLayout *layout,
                                        const DelcoreDevice *device)
{
    if (!frame->buffer)
        return "not in device memory";
    if (delcore_device_get_backend(delcore_buffer_get_device(frame->buffer)) !=
        delcore_device_get_backend(device))
        return "the frame is in another back end's memory; use one back end throughout";
    for (guint i = 0; i < layout->n_planes; i++) {
        const DelcorePlane *plane = &frame->planes[i];
        const gint32 rows = layout->planes[i].rows;
        const gint32 row_bytes = round_up(layout->planes[i].row_bytes, SDMA_BEAT);

        if (plane->offset % SDMA_BEAT != 0 || (rows > 1 && plane->stride % SDMA_BEAT != 0) ||
            plane->offset + plane_extent(plane, row_bytes, rows) >
                delcore_buffer_get_size(frame->buffer))
            return "a plane's offset or stride is not a multiple of 4; have its producer pad rows";
        if (rows > 1 && plane->stride > MAX_STRIDE)
            return "a plane's stride is over 65535; have its producer pad rows less";
    }
    return NULL;
}

gboolean delcore_frame_map(const DelcoreFrame *frame, DelcoreFrame *mapped, GError **error)
{
    *mapped = *frame;
    if (!frame->buffer)
        return TRUE;

    guint8 *base = delcore_buffer_map(frame->buffer, error);

    if (!base)
        return FALSE;
    for (guint i = 0; i < DELCORE_MAX_PLANES; i++) {
        DelcorePlane *plane = &mapped->planes[i];

        plane->size = plane_room(frame, plane);
        plane->data = plane->size ? base + plane->offset : NULL;
    }
    delcore_buffer_begin_access(frame->buffer);
    return TRUE;
}

void delcore_frame_unmap(const DelcoreFrame *mapped)
{
    if (mapped->buffer)
        delcore_buffer_end_access(mapped->buffer);
}

gboolean delcore_frames_map(const DelcoreFrame *const *frames, guint count, DelcoreFrame *mapped,
                            GError **error)
{
    for (guint i = 0; i < count; i++) {
        if (!delcore_frame_map(frames[i], &mapped[i], error)) {
            delcore_frames_unmap(mapped, i);
            return FALSE;
        }
    }
    return TRUE;
}

void delcore_frames_unmap(const DelcoreFrame *mapped, guint count)
{
    for (guint i = 0; i < count; i++)
        delcore_frame_unmap(&mapped[i]);
}

DelcoreFrame delcore_frame_choose_rows(const DelcoreFrame *frame, const DelcoreRowChoice *choice)
{
    DelcoreFrame chosen = {.buffer = frame->buffer};

    for (guint i = 0; i < choice->n_planes; i++) {
        const DelcoreRows rows = choice->planes[i];
        const DelcorePlane *whole = &frame->planes[rows.plane];
        const gsize skipped = (gsize)whole->stride * rows.first;

        chosen.planes[i] = (DelcorePlane){whole->data ? whole->data + skipped : NULL,
                                          whole->size ? whole->size - skipped : 0,
                                          whole->offset + skipped, whole->stride * rows.step};
    }
    return chosen;
}

DelcoreView delcore_plane_view(const DelcorePlane *plane, DelcoreRect window)
{
    if (rect_is_empty(window))
        return (DelcoreView){0};
    return (DelcoreView){plane->data + (gsize)window.y * plane->stride + window.x, plane->stride,
                         window};
}

void delcore_plane_zero_tails(const DelcorePlane *plane, DelcoreRect window)
{
    if (window.width % SDMA_BEAT == 0)
        return;

    const gint32 end = MIN(round_up(window.width, SDMA_BEAT), plane->stride - window.x);
    DelcoreView view = delcore_plane_view(plane, window);

    if (plane_extent(plane, window.x + end, window.y + window.height) > plane->size)
        view.window.height--;
    tile_zero_row_tails(&view, end);
}

static DelcoreBuffer *allocate_store(DelcoreDevice *device, gsize size, GError **error)
{
    if (!delcore_descriptors_are_short())
        return delcore_buffer_new(device, DELCORE_MEMORY_SYSTEM, 0, size, error);
    g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_NO_MEMORY,
                "the remaining descriptors are left to the application; raise ulimit -n");
    return NULL;
}

gboolean delcore_store_reserve(DelcoreStore *store, DelcoreDevice *device,
                               const DelcoreLayout *layout, GError **error)
{
    const gsize size = delcore_layout_place(layout, STORE_ALIGNMENT, NULL, &store->frame);

    if (size > store->capacity) {
        delcore_store_clear(store);
        if (!device)
            store->memory = g_malloc(size);
        else if (!(store->frame.buffer = allocate_store(device, size, error)))
            return FALSE;
        store->capacity = size;
    }
    delcore_layout_place(layout, STORE_ALIGNMENT, store->memory, &store->frame);
    return TRUE;
}

void delcore_store_try_moving(DelcoreStore *store, DelcoreDevice *device)
{
    g_autoptr(DelcoreBuffer) buffer = allocate_store(device, store->capacity, NULL);
    void *data = buffer ? delcore_buffer_map(buffer, NULL) : NULL;

    if (!data)
        return;
    delcore_buffer_begin_access(buffer);
    memcpy(data, store->memory, store->capacity);
    delcore_buffer_end_access(buffer);
    g_clear_pointer(&store->memory, g_free);
    store->frame.buffer = g_steal_pointer(&buffer);
}

void delcore_store_clear(DelcoreStore *store)
{
    delcore_buffer_unref(store->frame.buffer);
    g_free(store->memory);
    *store = (DelcoreStore){0};
}
