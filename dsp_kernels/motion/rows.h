/* The arithmetic that shrinks a picture to cells. */
#pragma once

#include "dsp_kernels/planes/rows.h"

/* A cell's side, in pixels. */
#define MOTION_CELL 8

/* Adds MOTION_CELL rows. */
typedef void MotionAddRows(uint16_t *out, const uint8_t *const *rows, int32_t n);
/* Makes @n sums of MOTION_CELL pixels of @step words, which have these @weights. The weights add
 * up to 4, so the sums fit. */
typedef void MotionAddColumns(uint16_t *out, const uint16_t *in, const uint8_t *weights,
                              int32_t step, int32_t n);

typedef struct {
    PlaneRows planes;
    MotionAddRows *add_rows;
    MotionAddColumns *add_columns;
} MotionRows;

MotionAddRows motion_add_rows_c;
MotionAddColumns motion_add_columns_c;

void motion_rows_use_orc(MotionRows *rows);
void motion_rows_use_simd(MotionRows *rows);
