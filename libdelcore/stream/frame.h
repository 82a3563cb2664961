/* Frames as bytes and rows, whatever they hold. */
#pragma once

#include <delcore/stream.h>

typedef struct {
    guint n_planes;
    struct {
        gint32 row_bytes;
        gint32 rows;
    } planes[DELCORE_MAX_PLANES];
} DelcoreLayout;

/* Lays planes out one after another in @memory, which may be NULL, and returns their size. */
gsize delcore_layout_place(const DelcoreLayout *layout, gint32 stride_unit, guint8 *memory,
                           DelcoreFrame *frame);

/* Fails unless @frame holds all of @layout. @role is "input" or "output". */
gboolean delcore_frame_check(const DelcoreFrame *frame, const DelcoreLayout *layout,
                             const char *role, GError **error);

/* Why SDMA on @device cannot reach @frame, or NULL if it can. */
const char *delcore_frame_find_obstacle(const DelcoreFrame *frame, const DelcoreLayout *layout,
                                        const DelcoreDevice *device);

/* Fills @mapped with a frame whose planes all have data and size; unmap it afterwards. */
gboolean delcore_frame_map(const DelcoreFrame *frame, DelcoreFrame *mapped, GError **error);
void delcore_frame_unmap(const DelcoreFrame *mapped);
/* The same for all of @frames, or none. */
gboolean delcore_frames_map(const DelcoreFrame *const *frames, guint count, DelcoreFrame *mapped,
                            GError **error);
void delcore_frames_unmap(const DelcoreFrame *mapped, guint count);

/* Evenly spaced rows of a plane, such as a field's. */
typedef struct {
    gint32 plane, first, step;
} DelcoreRows;

/* Rows of a frame, as the planes of another. */
typedef struct {
    guint n_planes;
    DelcoreRows planes[DELCORE_MAX_PLANES];
} DelcoreRowChoice;

/* @frame has been checked, and has each first row. */
DelcoreFrame delcore_frame_choose_rows(const DelcoreFrame *frame, const DelcoreRowChoice *choice);

/* The part @window of a mapped plane. */
DelcoreView delcore_plane_view(const DelcorePlane *plane, DelcoreRect window);

/* Zeroes the tails of @window's rows, as far as the plane has room for them. */
void delcore_plane_zero_tails(const DelcorePlane *plane, DelcoreRect window);

/* A frame that the library owns: state, tables, or a copy for the device. Zeroed, it is empty. */
typedef struct {
    DelcoreFrame frame;
    guint8 *memory;
    gsize capacity;
} DelcoreStore;

/* Makes room for @layout, on @device or, if that is NULL, in plain memory. The contents survive
 * only if the layout is the one that it had. */
gboolean delcore_store_reserve(DelcoreStore *store, DelcoreDevice *device,
                               const DelcoreLayout *layout, GError **error);
/* Takes a store in plain memory to @device with its contents, if there is room. Reserve it next. */
void delcore_store_try_moving(DelcoreStore *store, DelcoreDevice *device);
void delcore_store_clear(DelcoreStore *store);
