/* Several conversions from one read of their input. */
#ifndef DELCORE_MULTISCALE_H
#define DELCORE_MULTISCALE_H

#include <delcore/convert.h>

G_BEGIN_DECLS

/**
 * Makes an operation with @n_outputs outputs, at least one, which are yet to be set. Run it with
 * delcore_stream_run_request(); an output whose frame is NULL costs nothing in that run.
 */
DELCORE_API DelcoreOp *delcore_op_new_multiscale(guint n_outputs);

/**
 * Has output @index made by @conversion, which @op takes over, and gives exactly its bytes. Up to
 * three from delcore_op_new_convert() share each read of the input. This may be called between
 * runs, and with NULL for an output that is no longer made.
 */
DELCORE_API void delcore_multiscale_set_output(DelcoreOp *op, guint index, DelcoreOp *conversion);

G_END_DECLS

#endif
