test('stream', executable('test-stream', 'stream.c', dependencies: library_test_dep),
  kwargs: test_defaults)
