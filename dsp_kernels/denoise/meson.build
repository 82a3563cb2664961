kernel_families += {'denoise': kernel_runtime + kernel_planes + files(
  'denoise.c', 'rows.c')}
orc_folders += 'denoise'
simd_sources += files('rows-simd.c')
