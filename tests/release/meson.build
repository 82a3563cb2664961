# What the release promised. baseline/ is written by record.py, from the release's own code.
release_baseline = '-DBASELINE="@0@"'.format(meson.current_source_dir() / 'baseline')

test('release-elements',
  executable('test-release-elements', 'elements.c', 'describe.c', listing,
    c_args: release_baseline, dependencies: element_test_dep),
  kwargs: test_defaults)
test('release-balance',
  executable('test-release-balance', 'balance.c', dependencies: library_test_dep),
  kwargs: test_defaults)
test('release-files',
  executable('test-release-files', 'files.c', c_args: release_baseline, dependencies: library_test_dep),
  kwargs: test_defaults)

# These say the same whatever the flags of this build, so they run in the plain one alone.
if get_option('b_sanitize') == 'none' and not meson.is_cross_build()
  test('release-library', find_program('library.py'), args: delcore_lib,
    kwargs: test_defaults + tap_script_env)
  if json_dep.found()
    test('release-commands', find_program('commands.py'), kwargs: test_defaults + tap_script_env)
  endif
endif
