# The portable sources of each firmware image. Its entry is delcore_NAME_main.
kernel_runtime = files('runtime/runtime.c')
kernel_planes = files('planes/rows.c')
kernel_families = {
  'audio': kernel_runtime + files('audio/audio.c', 'audio/rows.c'),
  'blend': kernel_runtime + kernel_planes + files(
    'blend/blend.c', 'blend/cells.c', 'blend/over.c', 'blend/rows.c'),
  'convert': kernel_runtime + kernel_planes + files(
    'convert/colour.c', 'convert/convert.c', 'convert/fetch.c', 'convert/rows.c'),
  'filter': kernel_runtime + kernel_planes + files(
    'filter/direct.c', 'filter/filter.c', 'filter/lane.c', 'filter/rows.c'),
  'debayer': kernel_runtime + kernel_planes + files(
    'convert/rows.c', 'debayer/debayer.c', 'debayer/rows.c'),
  'denoise': kernel_runtime + kernel_planes + files('denoise/denoise.c', 'denoise/rows.c'),
  'motion': kernel_runtime + kernel_planes + files('motion/motion.c', 'motion/rows.c'),
  'warp': kernel_runtime + kernel_planes + files('warp/rows.c', 'warp/warp.c'),
}
# An image of a user's kernel is these and the user's file.
user_firmware_sources = kernel_runtime + kernel_planes + files('user/firmware.c', 'user/user.c')

# Folders with tuned rows: FOLDER.orc and rows-orc.c; rows-avx2.c; rows-neon.c.
orc_folders = ['blend', 'convert', 'debayer', 'denoise', 'filter', 'motion', 'planes', 'warp']
avx2_folders = ['audio', 'blend', 'convert', 'debayer', 'denoise', 'filter', 'motion', 'planes', 'warp']
avx2_loops = files('convert/columns-avx2.c', 'convert/direct-avx2.c', 'convert/reorder-avx2.c',
  'convert/repack-avx2.c', 'convert/to-rgb32-avx2.c')
neon_folders = ['blend', 'convert', 'debayer', 'filter', 'planes', 'warp']

kernel_host_sources = files('host/kernels.c', 'host/programs.c', 'programs/programs.c')
kernel_host_sources += files('host/user.c', 'user/user.c')
foreach name, sources : kernel_families
  kernel_host_sources += sources
endforeach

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
  'x86_64': ['avx2', avx2_folders, '-mavx2'],
  'arm': ['neon', neon_folders, '-mfpu=neon'],
}.get(host_machine.cpu_family(), ['', [], ''])
if native[1].length() > 0 and cc.has_argument(native[2])
  native_sources = native[0] == 'avx2' ? avx2_loops : []
  foreach folder : native[1]
    native_sources += files(folder / 'rows-@0@.c'.format(native[0]))
  endforeach
  kernel_args += '-DHAVE_' + native[0].to_upper()
  kernel_native_libs += static_library('kernels-native', native_sources,
    include_directories: project_includes,
    c_args: native[2],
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
