firmware_dir = get_option('prefix') / get_option('datadir') / 'delcore' / 'firmware'
silicon_entry = files('entry.c')
silicon_include_args = [
  '-I' + meson.project_source_root(),
  '-I' + meson.project_source_root() / 'dsp_kernels' / 'include',
]
build_image = find_program('build-image.sh')

# `ninja limits-NAME` prints how one family stands against the DSP's limits.
firmware_limits = find_program('limits.py')
firmware_images = []
foreach name, sources : kernel_families + {'user': user_firmware_sources + files('../user/example.c')}
  image = [name + ':', '-DDELCORE_KERNEL_MAIN=delcore_@0@_main'.format(name), sources]
  firmware_images += image
  run_target('limits-' + name, command: [firmware_limits, image])
endforeach
run_target('limits', command: [firmware_limits, firmware_images])

firmware_objcopy = find_program(
  get_option('firmware_toolchain') / 'elcore-elvis-elf-objcopy', required: get_option('firmware'))
if not firmware_objcopy.found()
  subdir_done()
endif

# From the same folder: the system's clang has no such target.
firmware_clang = find_program(import('fs').parent(firmware_objcopy.full_path()) / 'clang')

foreach name, sources : kernel_families
  custom_target(name + '.fw.bin',
    input: files('start.s') + silicon_entry + sources,
    output: name + '.fw.bin',
    command: [build_image, firmware_clang, firmware_objcopy, '@OUTPUT@', silicon_include_args,
              '-DDELCORE_KERNEL_MAIN=delcore_@0@_main'.format(name), '@INPUT@'],
    # One command compiles many files, so it gives no list of their headers.
    build_always_stale: true,
    install: true,
    install_dir: firmware_dir)
endforeach
