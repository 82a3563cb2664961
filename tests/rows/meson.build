row_check_sources = files(
  'audio.c',
  'camera.c',
  'check.c',
  'convert.c',
  'filter.c',
  'warp.c',
)
test('rows', executable('check-rows', row_check_sources, dependencies: delcore_private_dep),
  kwargs: test_defaults)
