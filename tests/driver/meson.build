test_kernels = shared_module('test-kernels', 'kernels.c', include_directories: project_includes)

driver_test = executable('test-driver',
  'chains.c', 'device.c', 'engine.c', 'jobs.c', 'main.c', 'memory.c', 'options.c', 'random.c',
  'registers.c', 'resources.c', 'support.c',
  c_args: '-DTEST_KERNELS="@0@"'.format(test_kernels.full_path()),
  dependencies: delcore_private_dep)
test('driver', driver_test, kwargs: test_defaults + {'depends': test_kernels})

test('firmware', find_program('firmware.py'), args: firmware_list,
  kwargs: test_defaults + tap_script_env + {'depends': firmware_list, 'timeout': 900})
test('toolchain', find_program('toolchain.py'), args: firmware_list,
  kwargs: test_defaults + tap_script_env + {'depends': firmware_list})

if json_dep.found() and not meson.is_cross_build()
  board_programs = []
  foreach name, flags : {
    'plain': ['-U_FILE_OFFSET_BITS', '-U_FORTIFY_SOURCE'],
    'fortified': ['-O2', '-U_FORTIFY_SOURCE', '-D_FORTIFY_SOURCE=2'],
  }
    board_programs += executable('board-program-' + name, 'board-program.c',
      c_args: flags, include_directories: delcore_includes)
  endforeach
  auto_backend = executable('auto-backend', 'auto-backend.c', dependencies: delcore_dep)
  test('driver-commands', find_program('commands.py'),
    args: [delcore_lib, preload_lib, auto_backend, board_programs],
    kwargs: test_defaults + tap_script_env)
endif
