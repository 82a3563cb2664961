/* A warp's map as a mesh, as coarse as its accuracy allows. */
#pragma once

#include "dsp_kernels/warp/warp.h"
#include "libdelcore/ops/lens.h"

/* Chooses @grid's cells, and returns their nodes as a view whose data the caller frees. */
DelcoreView delcore_mesh_make(WarpGrid *grid, const DelcoreVideoInfo *info,
                              const DelcoreLens *lens);
