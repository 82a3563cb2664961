test('stream', executable('test-stream', 'stream.c', dependencies: library_test_dep),
  kwargs: test_defaults)
test('graph', executable('test-graph', 'graph.c', dependencies: library_test_dep),
  kwargs: test_defaults)
test('choice', executable('test-choice', 'choice.c', dependencies: delcore_private_dep),
  kwargs: test_defaults)

# ThreadSanitizer cannot start behind the preload library, and AddressSanitizer must be told to.
if json_dep.found() and not meson.is_cross_build() and sanitizer != 'tsan'
  test('auto', delcore_command,
    args: ['emulate', '--', executable('test-auto', 'auto.c', dependencies: element_test_dep)],
    kwargs: test_defaults + {
      'depends': test_defaults['depends'] + [preload_lib],
      'env': test_env + {'ASAN_OPTIONS': 'intercept_tls_get_addr=0:verify_asan_link_order=0'}})
endif
