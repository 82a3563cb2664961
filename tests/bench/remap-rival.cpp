/* C++, because OpenCV has no other interface to its fixed-point maps. */
#include "tests/bench/remap-rival.h"

#include <opencv2/imgproc.hpp>

namespace
{

struct Map {
    cv::Mat whole, fractions;
};

/* For a plane with a sample at the centre of every @pitch by @pitch pixels. */
Map make_map(cv::Size size, int pitch)
{
    const double camera[] = {REMAP_CAMERA}, k[] = {REMAP_DISTORTION}, origin = (pitch - 1) / 2.0;
    cv::Mat_<cv::Point2f> exact(size);
    Map map;

    for (int row = 0; row < size.height; row++) {
        for (int column = 0; column < size.width; column++) {
            const double x = (column * pitch + origin - camera[2]) / camera[0];
            const double y = (row * pitch + origin - camera[3]) / camera[1];
            const double r2 = x * x + y * y, radial = 1 + r2 * (k[0] + r2 * (k[1] + r2 * k[4]));
            const double u = x * radial + 2 * k[2] * x * y + k[3] * (r2 + 2 * x * x);
            const double v = y * radial + 2 * k[3] * x * y + k[2] * (r2 + 2 * y * y);

            exact(row, column) = cv::Point2d(u * camera[0] + camera[2] - origin,
                                             v * camera[1] + camera[3] - origin) /
                                 pitch;
        }
    }
    cv::convertMaps(exact, cv::noArray(), map.whole, map.fractions, CV_16SC2);
    return map;
}

void remap_nv12(const GstVideoFrame *in, GstVideoFrame *out)
{
    static Map maps[2];

    for (int plane = 0; plane < 2; plane++) {
        const cv::Size size(in->info.width >> plane, in->info.height >> plane);
        const cv::Mat source(size, CV_8UC(plane + 1), in->data[plane], in->info.stride[plane]);
        cv::Mat target(size, source.type(), out->data[plane], out->info.stride[plane]);

        if (maps[plane].whole.size() != size) {
            cv::setNumThreads(1);
            maps[plane] = make_map(size, plane + 1);
        }
        cv::remap(source, target, maps[plane].whole, maps[plane].fractions, cv::INTER_LINEAR,
                  cv::BORDER_CONSTANT, cv::Scalar::all(plane ? 128 : 16));
    }
}

} // namespace

const BenchRival opencv_remap_nv12 = {"OpenCV", remap_nv12};
