listing = files('listing.c')
reference = executable('reference', 'reference.c', listing,
  dependencies: element_test_dep)
test('inspect-elements',
  executable('test-inspect-elements', 'elements.c', listing, dependencies: element_test_dep),
  kwargs: test_defaults)

if meson.is_cross_build()
  subdir_done()
endif
test('hyperlinks', find_program('hyperlinks.py'), kwargs: test_defaults + tap_script_env)
test('layers', find_program('layers.py'), kwargs: test_defaults + tap_script_env)
test('reference', find_program('reference.py'),
  args: [reference] + (has_compositor ? [] : ['delcorecompositor']),
  kwargs: test_defaults + tap_script_env)
feed = executable('feed', 'feed.c', dependencies: element_test_dep)

# The rest runs GStreamer's own tools, which cannot load a sanitised plugin.
if get_option('b_sanitize') != 'none'
  test('tracer', find_program('tracer.py'),
    args: [feed, 'copies-of-foreign-descriptors', 'names-stay-text', 'parameters'],
    kwargs: test_defaults + tap_script_env)
  subdir_done()
endif

test('tracer', find_program('tracer.py'), args: feed, kwargs: test_defaults + tap_script_env)
test('tensor-python', find_program('tensor.py'),
  args: gst_deps[0].version(),
  kwargs: test_defaults + tap_script_env)
test('inspect-tools', find_program('tools.py'), kwargs: test_defaults + tap_script_env)
if json_dep.found()
  test('plan', find_program('plan.py'), kwargs: test_defaults + tap_script_env)
  test('manual', find_program('manual.py'), kwargs: test_defaults + tap_script_env)
endif
