kernel_families += {'blend': kernel_runtime + kernel_planes + files(
  'blend.c', 'cells.c', 'over.c', 'rows.c')}
orc_folders += 'blend'
avx2_sources += files('rows-avx2.c')
neon_sources += files('rows-neon.c')
