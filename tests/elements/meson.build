element_tests = [
  'audio',
  'balance',
  'camera',
  'camera-clip',
  'convert',
  'convert-clip',
  'dmabuf',
  'filter',
  'overlay',
  'warp',
]
if has_compositor
  element_tests += 'compositor'
endif
foreach name : element_tests
  test('element-' + name,
    executable('test-element-' + name, name + '.c', dependencies: element_test_dep),
    kwargs: test_defaults)
endforeach
