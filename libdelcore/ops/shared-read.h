/* One pass of the multiscale kernel, made from the passes of several conversions. */
#pragma once

#include "dsp_kernels/multiscale/multiscale.h"
#include "libdelcore/stream/pass.h"

/* Whether @op is a conversion that gains from sharing its read. */
gboolean delcore_shared_read_suits(const DelcoreOp *op);

/* Fills in @pass for @count such operations, which have the same input. It keeps none of them. */
void delcore_shared_read_init(DelcorePass *pass, const DelcoreOp *const *ops, guint count);

/* Whether @pass fits a core, and moves no more than its conversions would on their own. */
gboolean delcore_shared_read_pays_in_jobs(DelcorePass *pass);
