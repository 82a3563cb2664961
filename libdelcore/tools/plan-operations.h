/* The operations that `delcore plan` knows, with the settings that bear on their passes. */
#pragma once

#include "libdelcore/tools/plan-media.h"
#include "libdelcore/tools/plan-settings.h"

#include <delcore/delcore.h>

/* Those of any operation, or of one of its pads. Lists are NULL unless they are given. */
typedef struct {
    DelcoreConvertSettings convert;
    DelcoreBlurSettings blur;
    DelcoreMedianSettings median;
    DelcoreEdgeSettings edge;
    DelcoreDebayerSettings debayer;
    DelcoreDenoiseSettings denoise;
    DelcoreMotionSettings motion;
    DelcoreTensorSettings tensor;
    DelcoreDeinterlaceMethod deinterlacing;
    DelcoreBackground background;
    DelcoreOperator blending;
    DelcoreLensModel model;
    DelcoreBiquadType biquad_type;
    DelcoreRect place;
    gdouble alpha, zoom;
    gboolean pixelates;
    gint32 block_size, kernel_width, n_sections;
    const char *location;
    GArray *kernel, *camera, *output_camera, *distortion, *perspective;
    GPtrArray *masks, *polygons;
} PlanValues;

void plan_values_init(PlanValues *values);

/* What the command line has asked for. */
typedef struct {
    GArray *inputs, *outputs; /* of PlanMedium */
    PlanValues values;
    GArray *pads; /* of PlanValues: for each output of a fan-out, and else for each input */
} PlanOrder;

/* What follows an operation's name on the command line. */
typedef enum {
    PLAN_FILTER,     /* a picture, which the output is like */
    PLAN_REFORMAT,   /* the same, and perhaps the output's format */
    PLAN_CONVERSION, /* the same, and perhaps the output's size too */
    PLAN_FAN_OUT,    /* a picture, and such outputs */
    PLAN_FAN_IN,     /* pictures, and the output */
    PLAN_IN_PLACE,   /* a picture, and those that are drawn on it */
    PLAN_AUDIO,
} PlanShape;

typedef struct {
    const char *name;
    /* It may add inputs to @order, or take the output out. */
    DelcoreOp *(*create)(PlanOrder *order, GError **error);
    PlanShape shape;
    const PlanSetting *settings;
    const char *pad_prefix; /* as in "src_0::left", or NULL */
    const PlanSetting *pad_settings;
} PlanOperation;

/* Ends with one that has no name. */
extern const PlanOperation plan_operations[];
