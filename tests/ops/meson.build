op_tests = {
  'audio': ['audio.c'],
  'convert': ['convert.c', 'convert-reference.c'],
  'filter': ['filter.c'],
}
foreach name, sources : op_tests
  test('op-' + name, executable('test-op-' + name, sources, dependencies: library_test_dep),
    kwargs: test_defaults)
endforeach
