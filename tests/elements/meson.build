element_tests = [
  'any-video',
  'audio',
  'balance',
  'camera',
  'camera-clip',
  'convert',
  'convert-clip',
  'deinterlace',
  'dmabuf',
  'drop-in',
  'filter',
  'formats',
  'motion-light',
  'motion-zones',
  'multiscale',
  'interlaced',
  'opaque',
  'overlay',
  'overlay-drawing',
  'tensor',
  'warp',
]
if has_compositor
  element_tests += ['compositor', 'compositor-inputs']
endif
foreach name : element_tests
  test('element-' + name,
    executable('test-element-' + name, name + '.c', dependencies: element_test_dep),
    kwargs: test_defaults)
endforeach
