kernel_families += {'audio': kernel_runtime + files(
  'audio.c', 'rows.c')}
simd_sources += files('rows-simd.c')
