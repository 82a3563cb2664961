delcore_sources = files('error.c', 'released.c')
subdir('device')
subdir('driver')
subdir('hardware')
subdir('ops')
subdir('stream')
subdir('include/delcore')

delcore_includes = [project_includes, link_includes, include_directories('uapi')]
dl_dep = cc.find_library('dl', required: false)
delcore_private_deps = [glib_dep, orc_dep, threads_dep, math_dep, dl_dep]

# The same objects serve the shared library and the tests of its private parts.
delcore_static = static_library('delcore-private', delcore_sources, link_sources,
  include_directories: delcore_includes,
  dependencies: delcore_private_deps,
  c_args: '-DDELCORE_FIRMWARE_DIR="@0@"'.format(firmware_dir),
  link_whole: kernels_lib,
  gnu_symbol_visibility: 'hidden',
  pic: true)
delcore_private_dep = declare_dependency(
  link_with: delcore_static,
  include_directories: delcore_includes,
  dependencies: delcore_private_deps)

delcore_lib = shared_library('delcore',
  link_whole: delcore_static,
  dependencies: delcore_private_deps,
  # The emulated cores' threads outlive any dlclose.
  link_args: '-Wl,-z,nodelete',
  version: meson.project_version(),
  soversion: 0,
  install: true)
delcore_dep = declare_dependency(
  link_with: delcore_lib,
  include_directories: delcore_includes,
  dependencies: glib_dep)

# Lets what is installed find the library under any prefix.
delcore_rpath = get_option('prefix') / get_option('libdir')

install_subdir('include/delcore', install_dir: get_option('includedir'),
  exclude_files: ['delcore.h.in', 'meson.build'])
import('pkgconfig').generate(
  name: 'delcore',
  description: 'Jobs and filters on the DELcore-30M DSP or its emulator, and link health',
  libraries: ['-L${libdir}', '-ldelcore'],
  requires: 'glib-2.0')

# Under a folder of its own, so that it hides a board's header only when asked to.
install_headers('uapi/linux/delcore30m.h', subdir: 'delcore-uapi/linux')
import('pkgconfig').generate(
  name: 'delcore-uapi',
  description: 'The binary interface of the delcore30m driver: <linux/delcore30m.h>',
  subdirs: 'delcore-uapi')

subdir('preload')
if json_dep.found()
  subdir('tools')
endif
