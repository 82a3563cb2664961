project('gst-delcore', 'c',
  version: '0.2.0',
  license: 'LGPL-2.1-or-later',
  meson_version: '>= 0.56',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized'])

cc = meson.get_compiler('c')

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DDELCORE_VERSION="@0@"'.format(meson.project_version()),
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_62',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_62',
  # A fused multiply-add would make float results depend on the back end.
  '-ffp-contract=off',
  cc.get_supported_arguments('-Wmissing-prototypes', '-Wshadow', '-Wvla', '-Wformat=2'),
  language: 'c')

glib_dep = dependency('glib-2.0', version: '>= 2.62')
json_dep = dependency('json-glib-1.0', required: get_option('tools'))
orc_dep = dependency('orc-0.4', required: get_option('orc'))
threads_dep = dependency('threads')
math_dep = cc.find_library('m')
gst_deps = []
foreach module : ['', '-base', '-video', '-audio', '-allocators']
  gst_deps += dependency('gstreamer@0@-1.0'.format(module), version: '>= 1.14')
endforeach

# Private headers are named from the top of the tree, so an include shows which layer it uses.
project_includes = include_directories('.', 'libdelcore/include', 'dsp_kernels/include')

subdir('dsp_kernels')
subdir('link')
subdir('libdelcore')
subdir('gst')
install_subdir('docs', strip_directory: true,
  install_dir: get_option('datadir') / 'doc' / meson.project_name())
if not get_option('tests').disabled()
  subdir('tests')
endif
