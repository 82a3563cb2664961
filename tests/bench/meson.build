benchmark('round-trip', executable('round-trip', 'round-trip.c', dependencies: [delcore_dep, threads_dep]))

# The rivals serve the benchmark only.
bench_sources = files('audio.c', 'cases.c', 'content.c', 'element.c', 'function.c', 'main.c',
  'kernel.c', 'race.c', 'sweep.c', 'yuv-rivals.c')
bench_deps = [delcore_dep, gst_check_dep, gst_deps, math_dep]
libyuv_dep = cc.find_library('yuv', has_headers: 'libyuv.h', required: false)
if libyuv_dep.found()
  bench_deps += declare_dependency(dependencies: libyuv_dep, compile_args: '-DHAVE_LIBYUV')
endif
benchmark('bench', executable('bench', bench_sources, dependencies: bench_deps),
  env: test_env, timeout: 600)
