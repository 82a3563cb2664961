#include "tests/bench/tensor-rival.h"

#include <opencv2/dnn.hpp>
#include <opencv2/imgproc.hpp>

namespace
{

/* It keeps its pictures from frame to frame, and so allocates as little as it can. */
void make_blob(const GstVideoFrame *in, GstVideoFrame *out)
{
    static cv::Mat rgb, scaled, padded;
    const int shape[] = {1, 3, TENSOR_SIDE, TENSOR_SIDE};
    const int rows = TENSOR_SIDE * in->info.height / in->info.width, top = (TENSOR_SIDE - rows) / 2;
    const cv::Mat nv12(in->info.height * 3 / 2, in->info.width, CV_8U, in->data[0]);
    cv::Mat blob(4, shape, CV_32F, out->data[0]);

    if (rgb.empty())
        cv::setNumThreads(1);
    cv::cvtColor(nv12, rgb, cv::COLOR_YUV2RGB_NV12);
    cv::resize(rgb, scaled, cv::Size(TENSOR_SIDE, rows));
    cv::copyMakeBorder(scaled, padded, top, TENSOR_SIDE - rows - top, 0, 0, cv::BORDER_CONSTANT,
                       cv::Scalar::all(114));
    cv::dnn::blobFromImage(padded, blob, 1 / 255.0);
}

} // namespace

const BenchRival opencv_letterbox_blob = {"OpenCV", make_blob};
