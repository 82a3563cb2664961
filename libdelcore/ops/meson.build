delcore_sources += files(
  'audio.c',
  'biquad.c',
  'colour.c',
  'convert.c',
  'format.c',
  'kernel-file.c',
  'resampler.c',
  'user-kernel.c',
)
