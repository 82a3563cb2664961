/* Stands between the tile runtime and a user's function, which sees only <delcore/kernel.h>. */
#pragma once

#include "dsp_kernels/planes/packing.h"
#include "dsp_kernels/planes/rows.h"
#include "dsp_kernels/runtime/runtime.h"

#include <delcore/kernel.h>

typedef void UserFunction(const DelcoreKernelTile *tile);

typedef struct {
    const PlaneRows *planes;
    UserFunction *function;
} UserRows;

typedef struct {
    int32_t width, height;
    DelcoreRect stored_area;
    uint32_t model;
    int32_t halo, scratch;
    int32_t n_packings;
    Packing packings[DELCORE_MAX_PLANES];
    float amount;
    float values[DELCORE_KERNEL_MAX_PARAMS];
    int32_t table_size;
    uint8_t table[DELCORE_KERNEL_MAX_TABLE];
} UserParams;

/* The tile's rows are UserRows. */
void user_process_tile(const DelcoreTile *tile);

/* The samples on @packing's grid that the tile @rect reads. */
DelcoreRect user_find_source(const UserParams *params, const Packing *packing, DelcoreRect rect);
int32_t user_count_scratch(const UserParams *params, DelcoreRect rect);
