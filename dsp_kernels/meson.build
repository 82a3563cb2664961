kernel_host_sources = files('host/kernels.c')

kernel_host_sources += files('host/programs.c', 'programs/programs.c')

kernels_lib = static_library('kernels', kernel_host_sources,
  include_directories: project_includes,
  dependencies: [glib_dep, orc_dep],
  gnu_symbol_visibility: 'hidden',
  pic: true)

install_headers('include/delcore/kernel-env.h', subdir: 'delcore')

subdir('silicon')
