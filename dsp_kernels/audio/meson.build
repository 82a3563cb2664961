kernel_families += {'audio': kernel_runtime + files(
  'audio.c', 'rows.c')}
avx2_sources += files('rows-avx2.c')
neon_sources += files('rows-neon.c')
