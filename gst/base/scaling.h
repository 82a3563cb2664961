/* The settings of one conversion, and the caps, geometry and metas that follow from them. The
 * converter has one, and so has each output of the multiscaler. */
#pragma once

#include "gst/base/crop.h"
#include "gst/base/fixate.h"
#include "gst/base/geometry.h"

typedef struct {
    DelcoreConvertSettings convert; /* but for its edges, direction and picture */
    GstDelcoreCrop crop;
    GstVideoOrientationMethod direction;
    gboolean add_borders;
    gdouble alpha_value;
    guint32 black, white; /* the levels; both 0 for none */
} GstDelcoreScaling;

/* As its properties hold it. */
typedef struct {
    GstDelcoreScaling scaling;
    GValue crop_area, levels;
} GstDelcoreScalingProperties;

/* Of DelcoreMethod. */
GType gst_delcore_method_get_type(void);

/* For such a member at @offset in the instance. The balance is left out. */
void gst_delcore_scaling_install_properties(GObjectClass *klass, gsize offset);

/* With the object lock. @tagged is the rotation that the stream's tags ask for. */
gboolean gst_delcore_scaling_resolve(GstDelcoreScaling *scaling,
                                     const GstDelcoreScalingProperties *properties,
                                     DelcoreDirection tagged, GError **error);

/* What @input gives if downstream asks for nothing. */
GstDelcoreShape gst_delcore_scaling_get_natural_shape(const GstDelcoreScaling *scaling,
                                                      const GstVideoInfo *input);
gboolean gst_delcore_scaling_crops_automatically(const GstDelcoreScaling *scaling);
/* Whether any picture stays as it is if the output has its caps. */
gboolean gst_delcore_scaling_is_neutral(const GstDelcoreScaling *scaling);

/* Turns an output's size in @structure into the input's that would give it with no scaling. */
void gst_delcore_scaling_undo(const GstDelcoreScaling *scaling, GstStructure *structure);
/* Takes out of @structure all that a conversion can change. */
void gst_delcore_scaling_free_fields(GstStructure *structure);
/* The plain caps for @source to give, from those that are @allowed. */
GstCaps *gst_delcore_scaling_fixate(const GstDelcoreScaling *scaling, GstPad *source,
                                    const GstCaps *input, const GstCaps *allowed);

/* A scaling between two caps, for one buffer. */
typedef struct {
    const GstDelcoreScaling *scaling;
    const GstDelcoreMedia *input, *output;
    GstDelcoreWindow window; /* zeroed without a crop meta */
    gboolean has_fields;
} GstDelcoreConversion;

/* Fails unless the crop leaves some of what the input shows. */
gboolean gst_delcore_conversion_check(const GstDelcoreConversion *conversion, GError **error);
/* Between the caps: whoever has added a crop meta undoes that part itself. */
GstDelcoreGeometry gst_delcore_conversion_get_geometry(const GstDelcoreConversion *conversion);
/* Whether the input is the output already. */
gboolean gst_delcore_conversion_is_neutral(const GstDelcoreConversion *conversion);
/* Whether GStreamer's converter for a foreign side would leave the operation nothing to do. */
gboolean gst_delcore_conversion_only_repacks(const GstDelcoreConversion *conversion);
DelcoreOp *gst_delcore_conversion_make_op(const GstDelcoreConversion *conversion, GError **error);

/* Whether @meta is to be copied as it is. One that can follow in its own way has done so. */
gboolean gst_delcore_conversion_keeps_meta(const GstDelcoreConversion *conversion,
                                           GstBuffer *output, GstMeta *meta, GstBuffer *input);
/* Moves the regions that have been copied to @output. */
void gst_delcore_conversion_move_regions(const GstDelcoreConversion *conversion, GstBuffer *output);
