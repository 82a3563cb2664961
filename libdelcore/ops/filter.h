/* What the neighbourhood filters share. */
#pragma once

#include "dsp_kernels/filter/filter.h"
#include "libdelcore/ops/format.h"
#include "libdelcore/stream/pass.h"

#include <delcore/filter.h>

/* Parameters that filter the colours of a valid @info, keep its alpha and fill its padding. */
FilterParams *delcore_filter_params_new(const DelcoreVideoInfo *info, FilterKind kind,
                                        gint32 radius_x, gint32 radius_y);

/* Black and white, in luma or in each of R, G and B. */
FilterLevels delcore_filter_get_levels(const DelcoreVideoInfo *info);

/* Whether @component is Cb or Cr. */
gboolean delcore_filter_is_chroma(const DelcoreVideoInfo *info, gint component);

/* Makes @pass go from one picture of @info to another. It takes @params. */
void delcore_filter_fill_in_pass(DelcorePass *pass, const DelcoreVideoInfo *info,
                                 FilterParams *params);

/* An operation of one such pass. */
DelcoreOp *delcore_filter_op_new(const DelcoreVideoInfo *info, FilterParams *params);
