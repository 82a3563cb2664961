op_tests = {
  'audio': ['audio.c'],
  'compose': ['compose.c', 'compose-reference.c'],
  'convert': ['convert.c', 'conversion.c', 'convert-reference.c'],
  'convert-formats': ['convert-formats.c', 'conversion.c'],
  'convert-invariant': ['convert-invariant.c', 'conversion.c'],
  'convert-scaling': ['convert-scaling.c', 'conversion.c'],
  'debayer': ['debayer.c'],
  'deinterlace': ['deinterlace.c'],
  'denoise': ['denoise.c'],
  'fields': ['fields.c'],
  'filter': ['filter.c'],
  'motion': ['motion.c'],
  'multiscale': ['multiscale.c', 'conversion.c'],
  'polygon': ['polygon.c', 'polygon-reference.c'],
  'shapes': ['shapes.c', 'compose-reference.c', 'polygon-reference.c'],
  'tensor': ['tensor.c'],
  'wall': ['wall.c', 'compose-reference.c'],
  'warp': ['warp.c'],
  'warp-clip': ['warp-clip.c'],
}
foreach name, sources : op_tests
  test('op-' + name, executable('test-op-' + name, sources, dependencies: library_test_dep),
    kwargs: test_defaults)
endforeach
