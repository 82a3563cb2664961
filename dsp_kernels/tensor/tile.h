/* A tile of a tensor. A converting kernel makes its part of the picture in scratch, as packed bytes
 * in the tensor's order of channels. From there each byte becomes a value, and the rest is padding.
 */
#pragma once

#include "dsp_kernels/tensor/rows.h"

/* Of its tiles, and of the conversion's. */
#define TENSOR_ALIGN_X 8
#define TENSOR_ALIGN_Y 2

typedef struct {
    TensorChannel channels[3];
    int32_t n_channels;   /* 1 or 3 */
    int32_t n_planes;     /* 3 if each channel has its own, else 1 */
    int32_t value_size;   /* in bytes */
    int32_t step;         /* bytes from one pixel to the next in a plane */
    DelcoreRect picture;  /* in the tensor; its corner is that of the conversion's output */
    uint8_t pad[4];       /* a pixel */
    int32_t conversion[]; /* its parameters */
} TensorParams;

/* Sets @part to what the conversion must make for the tile @rect, which may be empty. Returns the
 * scratch that the tile takes, which comes before the conversion's. */
int32_t tensor_measure_tile(const TensorParams *params, const DelcoreRect *rect, DelcoreRect *part);

/* Returns the conversion's tile, with its @rows, or NULL if all is padding. The two calls stand on
 * either side of the conversion, and so take none of the DSP's stack from it. */
const DelcoreTile *tensor_begin_tile(const DelcoreTile *tile, const void *rows);
void tensor_finish_tile(const DelcoreTile *tile, const PlaneRows *planes,
                        const TensorValueRows *values);
