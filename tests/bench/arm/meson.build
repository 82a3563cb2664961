# `./run bench arm` builds these two. Other builds have them so that they are compiled and linted.
shared_module('qemu-counter', 'qemu-counter.c', native: meson.is_cross_build())

count_deps = [gst_check_dep, gst_deps]
# Debian's libyuv has no NEON routines for 32-bit ARM.
if libyuv_dep.found() and host_machine.cpu_family() == 'aarch64'
  count_deps += declare_dependency(dependencies: libyuv_dep, compile_args: '-DHAVE_LIBYUV')
endif
executable('count', 'cases.c', 'content.c', 'main.c',
  '../cases.c', '../compose.c', '../element.c', '../function.c', '../kernel.c', '../recorder.c', '../yuv-rivals.c',
  include_directories: project_includes,
  dependencies: count_deps)
