# What `delcore emulate` gives a program: the preload library, and an image of each kernel.
preload_install_dir = get_option('prefix') / get_option('libdir') / 'delcore'
emulator_image_install_dir = get_option('prefix') / get_option('datadir') / 'delcore' / 'emulator'

# It has a driver of its own, and must not stand in for any symbol of libdelcore.
preload_lib = shared_module('delcore-preload', 'preload.c',
  dependencies: delcore_private_dep,
  # glibc declares that poll only writes its array, and that no path is NULL. Neither holds.
  c_args: cc.get_supported_arguments('-Wno-maybe-uninitialized', '-fno-delete-null-pointer-checks'),
  link_args: '-Wl,--exclude-libs,ALL',
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: preload_install_dir)

test_programs = ['sum', 'fibonacci', 'inversiontest', 'inversiontest-profile']
foreach name : test_programs + kernel_families.keys()
  configure_file(input: 'image.in', output: name + '.fw.bin',
    configuration: {'NAME': name},
    install_dir: emulator_image_install_dir)
endforeach
