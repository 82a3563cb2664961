# These say the same whatever the flags of this build, so they run in the plain one alone.
if get_option('b_sanitize') != 'none' or meson.is_cross_build() or not json_dep.found()
  subdir_done()
endif

test('exports', find_program('exports.py'), args: [delcore_lib, plugin],
  kwargs: test_defaults + tap_script_env)
test('install', find_program('install.py'), priority: 1,
  kwargs: test_defaults + tap_script_env + {'timeout': 900})
