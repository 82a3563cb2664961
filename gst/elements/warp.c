#include "gst/base/numbers.h"
#include "gst/base/region.h"
#include "gst/base/transform.h"
#include "gst/elements/elements.h"

#include <delcore/error.h>
#include <delcore/warp.h>
#include <string.h>

/* A set of the lengths that a list may have. */
#define LENGTH(n) (1u << (n))

typedef GstDelcoreTransformClass GstDelcoreWarpClass;
typedef struct {
    GstDelcoreTransform parent;
    GValue camera, distortion, output_camera, perspective;
    DelcoreLensModel model;
    gdouble zoom;
} GstDelcoreWarp;

G_DEFINE_TYPE(GstDelcoreWarp, gst_delcore_warp, GST_TYPE_DELCORE_TRANSFORM)

GST_DELCORE_DEFINE_ENUM(GstDelcoreLensModel, lens_model,
                        {DELCORE_LENS_PINHOLE, "As OpenCV's calibrateCamera", "pinhole"},
                        {DELCORE_LENS_FISHEYE, "As OpenCV's fisheye::calibrate", "fisheye"})

/* An empty list leaves @target as it is. */
static gboolean read_list(const GValue *list, const char *name, guint lengths, const char *usage,
                          void *target, GError **error)
{
    g_autoptr(GArray) numbers = gst_delcore_numbers_read(list, name, error);

    if (!numbers || numbers->len == 0)
        return numbers != NULL;
    if (numbers->len >= 32 || !(lengths & LENGTH(numbers->len))) {
        g_set_error(error, DELCORE_ERROR, DELCORE_ERROR_INVALID, "%s has %u numbers; it takes %s",
                    name, numbers->len, usage);
        return FALSE;
    }
    memcpy(target, numbers->data, numbers->len * sizeof(gdouble));
    return TRUE;
}

/* The coefficients go in @distortion, which is zeroed, and not in @settings. */
static gboolean read_settings(const GstDelcoreWarp *self, DelcoreWarpSettings *settings,
                              gdouble distortion[DELCORE_MAX_DISTORTION], GError **error)
{
    static const char camera_usage[] = "four: fx, fy, cx, cy";
    const gboolean is_fisheye = self->model == DELCORE_LENS_FISHEYE;

    delcore_warp_settings_init(settings, &self->parent.input.video);
    settings->model = self->model;
    settings->zoom = self->zoom;
    if (!read_list(&self->camera, "camera", LENGTH(4), camera_usage, &settings->camera, error))
        return FALSE;
    settings->output_camera = settings->camera;
    return read_list(&self->output_camera, "output-camera", LENGTH(4), camera_usage,
                     &settings->output_camera, error) &&
           read_list(
               &self->distortion, "distortion",
               is_fisheye ? LENGTH(4) : LENGTH(4) | LENGTH(5) | LENGTH(8) | LENGTH(12) | LENGTH(14),
               is_fisheye
                   ? "four for a fisheye: k1, k2, k3, k4"
                   : "4, 5, 8, 12 or 14: k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4, tx, ty",
               distortion, error) &&
           read_list(&self->perspective, "perspective", LENGTH(9), "nine, row by row",
                     settings->perspective, error);
}

static gboolean is_neutral(GstDelcoreTransform *base)
{
    gdouble distortion[DELCORE_MAX_DISTORTION] = {0};
    DelcoreWarpSettings settings;

    if (!read_settings((GstDelcoreWarp *)base, &settings, distortion, NULL))
        return FALSE;
    for (gsize i = 0; i < G_N_ELEMENTS(distortion); i++)
        if (distortion[i] != 0)
            return FALSE;
    return delcore_warp_is_neutral(&settings);
}

static DelcoreOp *create_op(GstDelcoreTransform *base, GError **error)
{
    const GstDelcoreWarp *self = (GstDelcoreWarp *)base;
    gdouble distortion[DELCORE_MAX_DISTORTION] = {0};
    g_autoptr(DelcoreOp) fresh = NULL;
    DelcoreWarpSettings settings;

    delcore_warp_settings_init(&settings, &base->input.video);
    if (!base->op && !(fresh = delcore_op_new_warp(&base->input.video, &settings, error)))
        return NULL;
    if (!read_settings(self, &settings, distortion, error) ||
        !delcore_warp_set_with_distortion(fresh ? fresh : base->op, &settings, distortion,
                                          gst_value_array_get_size(&self->distortion), error))
        return NULL;
    return fresh ? g_steal_pointer(&fresh) : base->op;
}

static gboolean move_region(G_GNUC_UNUSED GstBuffer *buffer, GstMeta **meta, gpointer op)
{
    const GstVideoRegionOfInterestMeta *region = (GstVideoRegionOfInterestMeta *)*meta;

    if ((*meta)->info->api != GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)
        return TRUE;

    gst_delcore_region_move(meta,
                            delcore_warp_map_region(op, gst_delcore_region_get_place(region)));
    return TRUE;
}

static GstFlowReturn transform(GstBaseTransform *base, GstBuffer *input, GstBuffer *output)
{
    GstDelcoreTransform *self = GST_DELCORE_TRANSFORM(base);
    const GstFlowReturn flow = gst_delcore_transform_run(self, input, output);

    if (flow == GST_FLOW_OK)
        gst_buffer_foreach_meta(output, move_region, self->op);
    return flow;
}

static void gst_delcore_warp_class_init(GstDelcoreWarpClass *klass)
{
    gst_delcore_transform_class_describe(klass, "DELcore warp", "Filter/Effect/Video/Hardware",
                                         "Corrects a lens, changes the perspective, and zooms",
                                         gst_delcore_describe_video(DELCORE_USE_WARP, NULL),
                                         gst_delcore_describe_video(DELCORE_USE_WARP, NULL));
#define INSTALL(member, pspec)                                                                     \
    gst_delcore_setting_install(G_OBJECT_CLASS(klass), G_STRUCT_OFFSET(GstDelcoreWarp, member),    \
                                pspec)
    INSTALL(camera, gst_delcore_param_spec_numbers(
                        "camera", "Camera",
                        "<fx,fy,cx,cy> in pixels, from OpenCV's camera matrix; empty is centred, "
                        "with the picture's width as focal length"));
    INSTALL(model, g_param_spec_enum("model", "Model", "What the distortion coefficients mean",
                                     lens_model_get_type(), DELCORE_LENS_PINHOLE,
                                     GST_DELCORE_CONTROLLABLE));
    INSTALL(distortion, gst_delcore_param_spec_numbers(
                            "distortion", "Distortion",
                            "The lens to undo, as OpenCV's coefficients: <k1,k2,p1,p2[,k3[,k4,k5,"
                            "k6[,s1,s2,s3,s4[,tx,ty]]]]>, or for a fisheye <k1,k2,k3,k4>"));
    INSTALL(output_camera, gst_delcore_param_spec_numbers(
                               "output-camera", "Output camera",
                               "<fx,fy,cx,cy> of the corrected picture; empty keeps camera"));
    INSTALL(perspective, gst_delcore_param_spec_numbers(
                             "perspective", "Perspective",
                             "A 3x3 matrix, row by row, that takes a pixel of the corrected "
                             "picture to its new place, as OpenCV's warpPerspective"));
    INSTALL(zoom, g_param_spec_double("zoom", "Zoom",
                                      "Magnification about the principal point, applied last", 0.01,
                                      100, 1, GST_DELCORE_CONTROLLABLE));
#undef INSTALL
    GST_BASE_TRANSFORM_CLASS(klass)->transform = transform;
    klass->is_neutral = is_neutral;
    klass->create_op = create_op;
}

static void gst_delcore_warp_init(G_GNUC_UNUSED GstDelcoreWarp *self)
{
}
