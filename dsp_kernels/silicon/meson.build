firmware_dir = get_option('prefix') / get_option('datadir') / 'delcore' / 'firmware'

firmware_lines = [kernel_layout]
foreach name, sources : kernel_families + {'user': user_firmware_sources}
  firmware_lines += [name + ':', sources]
endforeach
firmware_list = custom_target('images.txt',
  output: 'images.txt',
  command: [find_program('images.py'), firmware_lines],
  capture: true,
  build_by_default: true)

# `ninja limits-NAME` prints how one image stands against the DSP's limits.
firmware_limits = find_program('limits.py')
foreach name : kernel_families.keys() + ['user']
  run_target('limits-' + name, command: [firmware_limits, firmware_list, name])
endforeach
run_target('limits', command: [firmware_limits, firmware_list])

firmware_toolchain = get_option('firmware_toolchain')
firmware_objcopy = find_program(
  firmware_toolchain / 'elcore-elvis-elf-objcopy', firmware_toolchain / 'bin' / 'elcore-elvis-elf-objcopy',
  required: get_option('firmware'))
if firmware_objcopy.found()
  # A folder, so that an image which fails is only missing from it.
  custom_target('firmware',
    output: 'firmware',
    command: [find_program('build-images.py'), firmware_list, '@OUTPUT@',
              import('fs').parent(firmware_objcopy.full_path()),
              '-O' + get_option('firmware_optimization'), '--some-will-do'],
    # One command compiles many files, so it gives no list of their headers.
    build_always_stale: true,
    console: true,
    install: true,
    install_dir: import('fs').parent(firmware_dir))
endif
