delcore_sources += files(
  'colour.c',
  'convert.c',
  'format.c',
  'kernel-file.c',
  'resampler.c',
  'user-kernel.c',
)
