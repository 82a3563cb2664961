/* The arithmetic that downscales a picture to cells, and compares each with its model. */
#pragma once

#include "dsp_kernels/planes/rows.h"

/* A cell's side, in pixels. */
#define MOTION_CELL 8
/* One 8-bit level in a cell's brightness. */
#define MOTION_LEVEL 256
#define MOTION_WHITE (255 * MOTION_LEVEL)
#define MOTION_GAIN_BITS 12
#define MOTION_MAX_GAIN (4 << MOTION_GAIN_BITS)

/* A model takes this many frames, as a power of two, to follow what it sees. */
#define MOTION_LEARNING_SHIFT 4
/* So that a cell which never rests, as in foliage, ends up with a threshold that hides it. */
#define MOTION_RESTLESS_SHIFT 8
#define MOTION_DEVIATIONS_IN_THRESHOLD 5
/* Wary, until the noise is known. */
#define MOTION_FIRST_DEVIATION (3 * MOTION_LEVEL)
/* What hides a background must outlast it by this many frames, unless it settles first. */
#define MOTION_LEAD_FRAMES 3

/* What is known of a row of cells is a plane with a row of uint16_t for each of these. */
typedef enum {
    MOTION_BACKGROUND,
    MOTION_DEVIATION, /* the mean distance from it */
    MOTION_CANDIDATE, /* the brightness of what hides the background */
    MOTION_AGE,       /* frames for which that has stayed */
    MOTION_SUPPORT,   /* frames in which the background has been seen, up to settle_frames */
    MOTION_FIELDS,
} MotionField;

typedef enum {
    MOTION_MARK_STILL,
    MOTION_MARK_FAINT, /* counts only beside a moving cell */
    MOTION_MARK_MOVING,
} MotionMark;

typedef struct {
    bool has_past;
    int32_t threshold;
    int32_t settle_frames;
    /* How the light has changed over the whole picture, read in two ways. */
    int32_t shift, gain;
} MotionCompare;

/* Makes the brightness of @n cells from MOTION_CELL @lines of pixels, whose @step bytes have these
 * @weights. The weights add up to 4, so the sums fit. */
typedef void MotionShrinkRow(uint16_t *out, const uint8_t *const *lines, const uint8_t *weights,
                             int32_t step, int32_t n);
/* Makes the @next models of @n cells, and a MotionMark for each. */
typedef void MotionCompareRow(Plane next, uint8_t *marks, Plane past, const uint16_t *seen,
                              const MotionCompare *params, int32_t n);

typedef struct {
    PlaneRows planes;
    MotionShrinkRow *shrink;
    MotionCompareRow *compare;
} MotionRows;

MotionShrinkRow motion_shrink_c;
MotionCompareRow motion_compare_c;

void motion_rows_use_orc(MotionRows *rows);
void motion_rows_use_simd(MotionRows *rows);

static inline uint16_t *motion_field(Plane models, MotionField field)
{
    return (uint16_t *)plane_row(models, (int32_t)field);
}
