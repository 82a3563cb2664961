mixers = []
foreach name, choices : {
  'halo-0': [0, 0], 'halo-1': [1, 0], 'halo-3': [3, 0], 'halo-32': [32, 0], 'only-rgb': [0, 4],
}
  mixers += shared_module(name, 'mixer.c', name_prefix: '',
    c_args: ['-DHALO=@0@'.format(choices[0]), '-DMODELS=@0@'.format(choices[1])])
endforeach
mixers += shared_module('look-up', 'look-up.c', name_prefix: '', include_directories: project_includes)
test('kernel-running',
  executable('test-kernel-running', 'running.c',
    c_args: '-DKERNEL_FOLDER="@0@"'.format(meson.current_build_dir()),
    dependencies: element_test_dep),
  kwargs: test_defaults + {'depends': test_defaults['depends'] + mixers})

if json_dep.found() and not meson.is_cross_build()
  test('kernel-commands', find_program('commands.py'), kwargs: test_defaults + tap_script_env)
endif
