/* From the fields of interlaced video to whole frames. */
#ifndef DELCORE_DEINTERLACE_H
#define DELCORE_DEINTERLACE_H

#include <delcore/video.h>

G_BEGIN_DECLS

/** How the rows that a field lacks are made. */
typedef enum {
    /** From the fields before and after where the picture is still, and from its own where it
     * moves. The operation takes three frames: the one before, the field's, and the one after. At
     * either end of a stream, the field's frame stands in for the one that is missing. */
    DELCORE_DEINTERLACE_ADAPTIVE,
    /** The mean of the rows above and below. The operation takes one frame. */
    DELCORE_DEINTERLACE_LINEAR,
} DelcoreDeinterlaceMethod;

/** Half of an interleaved frame. */
typedef enum {
    DELCORE_FIELD_TOP, /**< the even rows of each component, counting from 0 */
    DELCORE_FIELD_BOTTOM,
} DelcoreField;

/** Makes an operation that turns one field of an interleaved frame into a whole frame. Its inputs
 * and its output are all @info, whose format must suit DELCORE_USE_BYTES. It keeps no state. */
DELCORE_API DelcoreOp *delcore_op_new_deinterlace(const DelcoreVideoInfo *info,
                                                  DelcoreDeinterlaceMethod method, GError **error);

/** Has the next runs of @op, from delcore_op_new_deinterlace(), show @field of frames whose earlier
 * field is @first. Both start as DELCORE_FIELD_TOP. Set @is_outermost for the very first field of a
 * stream and the very last, which have a neighbour on one side only. */
DELCORE_API void delcore_deinterlace_set_field(DelcoreOp *op, DelcoreField field,
                                               DelcoreField first, gboolean is_outermost);

/** Makes an operation that interleaves two separate fields, the top one and then the bottom one,
 * into a frame of @info. Each is a picture of half its height, rounded up. */
DELCORE_API DelcoreOp *delcore_op_new_weave(const DelcoreVideoInfo *info, GError **error);

G_END_DECLS

#endif
