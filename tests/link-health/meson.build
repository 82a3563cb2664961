test('link-pastes',
  executable('test-link-pastes', 'test-pastes.c', 'cases.c', 'fuzz.c',
    c_args: '-DPASTES="@0@"'.format(meson.current_source_dir() / 'pastes'),
    dependencies: delcore_private_dep),
  kwargs: test_defaults)
test('link-sysfs',
  executable('test-link-sysfs', 'test-sysfs.c', 'cases.c', 'tree.c',
    dependencies: delcore_private_dep),
  kwargs: test_defaults)
test('link-monitor',
  executable('test-link-monitor', 'test-monitor.c', 'cases.c', 'tree.c', dependencies: delcore_dep),
  kwargs: test_defaults)
test('link-element',
  executable('test-link-element', 'test-element.c', 'tree.c',
    dependencies: element_test_dep),
  kwargs: test_defaults)
if json_dep.found()
  test('link-command', find_program('test-command.py'),
    kwargs: test_defaults + tap_script_env)
endif
