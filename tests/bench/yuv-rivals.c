#include "tests/bench/yuv-rivals.h"

#ifdef HAVE_LIBYUV
#include <libyuv.h>

#define PLANE(frame, i) (frame)->data[i], (frame)->info.stride[i]
#define SIZE(frame) (frame)->info.width, (frame)->info.height
#define RIVAL(name, call)                                                                          \
    static void name(const GstVideoFrame *in, GstVideoFrame *out)                                  \
    {                                                                                              \
        call;                                                                                      \
    }                                                                                              \
    const BenchRival libyuv_##name = {"libyuv", name};

/* Scales first, so that the other steps have the fewest pixels. */
static void scale_turn_convert(const GstVideoFrame *in, GstVideoFrame *out)
{
    static guint8 scaled[1280 * 720 * 3 / 2], turned[1280 * 720 * 3 / 2];
    const gint width = out->info.height, height = out->info.width, area = width * height;

    g_assert(area * 3 / 2 <= (gint)sizeof scaled);
    NV12Scale(PLANE(in, 0), PLANE(in, 1), SIZE(in), scaled, width, scaled + area, width, width,
              height, kFilterBilinear);
    NV12ToI420Rotate(scaled, width, scaled + area, width, turned, height, turned + area, height / 2,
                     turned + area * 5 / 4, height / 2, width, height, kRotate90);
    I420ToARGB(turned, height, turned + area, height / 2, turned + area * 5 / 4, height / 2,
               PLANE(out, 0), SIZE(out));
}
#else
#define RIVAL(name, call) const BenchRival libyuv_##name = {"libyuv", NULL};
#endif

/* clang-format off */
RIVAL(nv12_to_bgrx, NV12ToARGB(PLANE(in, 0), PLANE(in, 1), PLANE(out, 0), SIZE(in)))
RIVAL(i420_to_bgrx, I420ToARGB(PLANE(in, 0), PLANE(in, 1), PLANE(in, 2), PLANE(out, 0), SIZE(in)))
RIVAL(bgrx_to_nv12, ARGBToNV12(PLANE(in, 0), PLANE(out, 0), PLANE(out, 1), SIZE(in)))
RIVAL(yuy2_to_nv12, YUY2ToNV12(PLANE(in, 0), PLANE(out, 0), PLANE(out, 1), SIZE(in)))
RIVAL(scale_nv12, NV12Scale(PLANE(in, 0), PLANE(in, 1), SIZE(in), PLANE(out, 0), PLANE(out, 1),
                            SIZE(out), kFilterBilinear))
RIVAL(turn_i420, I420Rotate(PLANE(in, 0), PLANE(in, 1), PLANE(in, 2), PLANE(out, 0), PLANE(out, 1),
                            PLANE(out, 2), SIZE(in), kRotate90))
RIVAL(preview, scale_turn_convert(in, out))
