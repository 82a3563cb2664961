listing = files('listing.c')
reference = executable('reference', 'reference.c', listing,
  include_directories: project_includes, dependencies: gst_deps)
test('inspect-elements',
  executable('test-inspect-elements', 'elements.c', listing, dependencies: element_test_dep),
  kwargs: test_defaults)

# These run GStreamer's own tools, into which a sanitised or foreign plugin cannot be loaded.
if get_option('b_sanitize') != 'none' or meson.is_cross_build()
  subdir_done()
endif

feed = executable('feed', 'feed.c', dependencies: element_test_dep)
test('tracer', find_program('tracer.py'), args: feed, kwargs: test_defaults + tap_script_env)
test('inspect-tools', find_program('tools.py'), kwargs: test_defaults + tap_script_env)
if json_dep.found()
  test('plan', find_program('plan.py'), kwargs: test_defaults + tap_script_env)
endif
