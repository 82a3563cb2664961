benchmark('round-trip', executable('round-trip', 'round-trip.c', dependencies: [delcore_dep, threads_dep]))

# The rivals serve the benchmark only.
bench_sources = files('audio.c', 'cases.c', 'compose.c', 'content.c', 'element.c', 'function.c',
  'main.c', 'kernel.c', 'race.c', 'recorder.c', 'sweep.c', 'yuv-rivals.c')
bench_deps = [delcore_dep, gst_check_dep, gst_deps, math_dep]
# No check of its header: Meson would remember a failure after the package is installed.
libyuv_dep = cc.find_library('yuv', required: false)
if libyuv_dep.found()
  bench_deps += declare_dependency(dependencies: libyuv_dep, compile_args: '-DHAVE_LIBYUV')
endif
# Debian's packages of single OpenCV modules come without a pkg-config file.
opencv_libs = [cc.find_library('opencv_core', required: false),
  cc.find_library('opencv_imgproc', required: false)]
opencv_headers = '/usr/include/opencv4'
if (opencv_libs[1].found() and import('fs').exists(opencv_headers / 'opencv2/imgproc.hpp')
    and not meson.is_cross_build() and add_languages('cpp', native: false, required: false))
  bench_sources += files('remap-rival.cpp')
  bench_deps += declare_dependency(dependencies: opencv_libs, compile_args: '-DHAVE_OPENCV',
    include_directories: include_directories(opencv_headers, is_system: true))
  opencv_dnn = cc.find_library('opencv_dnn', required: false)
  if opencv_dnn.found()
    bench_sources += files('tensor-rival.cpp')
    bench_deps += declare_dependency(dependencies: opencv_dnn, compile_args: '-DHAVE_OPENCV_DNN')
  endif
endif
benchmark('bench', executable('bench', bench_sources, dependencies: bench_deps),
  env: test_env, timeout: 600)

subdir('arm')
