kernel_families += {'denoise': kernel_runtime + kernel_planes + files(
  'denoise.c', 'rows.c')}
orc_folders += 'denoise'
avx2_sources += files('rows-avx2.c')
neon_sources += files('rows-neon.c')
