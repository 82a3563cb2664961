row_check_sources = files(
  'audio.c',
  'blend.c',
  'camera.c',
  'check.c',
  'orc-watch.c',
  'convert.c',
  'deep.c',
  'deinterlace.c',
  'filter.c',
  'tensor.c',
  'warp.c',
)
check_rows = executable('check-rows', row_check_sources,
  c_args: kernel_args,
  link_args: '-Wl,--wrap=orc_program_compile',
  dependencies: delcore_private_dep)
test('rows', check_rows, kwargs: test_defaults)
