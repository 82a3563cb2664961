controller_dep = dependency('gstreamer-controller-1.0')

element_tests = [
  'audio',
  'convert',
  'filter',
  'balance',
  'convert',
  'convert-clip',
  'dmabuf',
]
foreach name : element_tests
  test('element-' + name,
    executable('test-element-' + name, name + '.c', dependencies: [element_test_dep, controller_dep]),
    kwargs: test_defaults)
endforeach
