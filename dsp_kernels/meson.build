# Each folder's meson.build adds to these five.
kernel_families = {} # the portable sources of each firmware image, whose entry is delcore_NAME_main
orc_folders = []     # those with FOLDER.orc and rows-orc.c
simd_sources = []    # loops in the vector vocabulary
avx2_sources = []    # loops that are written for one processor
neon_sources = []

kernel_runtime = files('runtime/runtime.c')
subdir('planes')
family_folders = [
  'audio',
  'blend',
  'convert',
  'debayer',
  'deep',
  'deinterlace',
  'denoise',
  'filter',
  'motion',
  'multiscale',
  'tensor',
  'warp',
]
foreach folder : family_folders
  subdir(folder)
endforeach

# An image of a user's kernel is these and the user's file.
user_firmware_sources = kernel_runtime + kernel_planes + files('user/firmware.c', 'user/user.c')

kernel_host_sources = files('host/kernels.c', 'host/programs.c', 'programs/programs.c')
kernel_host_sources += files('host/user.c', 'user/user.c')
foreach folder : family_folders
  kernel_host_sources += files(folder / 'host.c')
endforeach
family_list = ''
foreach name, sources : kernel_families
  kernel_host_sources += sources
  family_list += 'FAMILY(@0@) '.format(name)
endforeach
list_template = files('host/list.h.in')
configure_file(input: list_template, output: 'family-list.h', configuration: {'LIST': family_list})

firmware_sources = user_firmware_sources
foreach name, sources : kernel_families
  firmware_sources += sources
endforeach
# Defines tile_job_version(), for the host and for every image.
kernel_layout = custom_target('layout',
  input: firmware_sources,
  output: 'layout.c',
  depfile: 'layout.d',
  command: [find_program('silicon/layout.py'), meson.project_source_root(), '@OUTPUT@', '@DEPFILE@', '@INPUT@'])
kernel_host_sources += kernel_layout

kernel_args = []
orcc = find_program('orcc', required: orc_dep.found() ? get_option('orc') : false)
if orc_dep.found() and orcc.found()
  kernel_args += '-DHAVE_ORC'
  foreach folder : orc_folders
    foreach extension, mode : {'h': '--header', 'c': '--implementation'}
      kernel_host_sources += custom_target('@0@.orc.@1@'.format(folder, extension),
        input: folder / folder + '.orc',
        output: '@0@.orc.@1@'.format(folder, extension),
        command: [find_program('host/run-orcc.sh'), orcc, mode, '@INPUT@', '@OUTPUT@'])
    endforeach
    kernel_host_sources += files(folder / 'rows-orc.c')
  endforeach
endif

# Only these files may use the extension, since the choice is made at run time.
kernel_native_libs = []
native = {
  'x86_64': [avx2_sources, ['-mavx2']],
  'arm': [neon_sources, ['-mfpu=neon']],
  'aarch64': [neon_sources, []],
}.get(host_machine.cpu_family(), [])
if native.length() > 0 and host_machine.endian() == 'little' and cc.has_multi_arguments(native[1])
  kernel_args += '-DHAVE_SIMD'
  kernel_native_libs += static_library('kernels-native', simd_sources, native[0],
    include_directories: project_includes,
    c_args: native[1] + ['-fwrapv'],
    # A board's system is built for size, which would leave vectors in memory.
    override_options: get_option('optimization') == 's' ? ['optimization=2'] : [],
    gnu_symbol_visibility: 'hidden',
    pic: true)
endif

kernels_lib = static_library('kernels', kernel_host_sources,
  include_directories: project_includes,
  c_args: kernel_args,
  dependencies: [glib_dep, orc_dep],
  link_whole: kernel_native_libs,
  gnu_symbol_visibility: 'hidden',
  pic: true)

install_subdir('include/delcore', install_dir: get_option('includedir'))

subdir('silicon')
