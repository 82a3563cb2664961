delcore_sources = files('error.c')

delcore_includes = [project_includes, link_includes]
delcore_private_deps = [glib_dep, orc_dep, threads_dep, math_dep]

# The same objects serve the shared library and the tests of its private parts.
delcore_static = static_library('delcore-private', delcore_sources, link_sources,
  include_directories: delcore_includes,
  dependencies: delcore_private_deps,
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
  version: meson.project_version(),
  install: true)
delcore_dep = declare_dependency(
  link_with: delcore_lib,
  include_directories: delcore_includes,
  dependencies: glib_dep)

# Lets what is installed find the library under any prefix.
delcore_rpath = get_option('prefix') / get_option('libdir')

install_subdir('include/delcore', install_dir: get_option('includedir'))
import('pkgconfig').generate(
  name: 'delcore',
  description: 'Jobs and filters on the DELcore-30M DSP or its emulator, and link health',
  libraries: ['-L${libdir}', '-ldelcore'],
  requires: 'glib-2.0')

if json_dep.found()
  subdir('tools')
endif
