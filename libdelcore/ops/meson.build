delcore_sources += files(
  'colour.c',
  'convert.c',
  'format.c',
  'resampler.c',
)
