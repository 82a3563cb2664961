delcore_sources += files(
  'audio.c',
  'biquad.c',
  'blur.c',
  'colour.c',
  'convert.c',
  'convolve.c',
  'filter.c',
  'format.c',
  'kernel-file.c',
  'resampler.c',
  'user-kernel.c',
)
