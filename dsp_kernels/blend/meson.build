kernel_families += {'blend': kernel_runtime + kernel_planes + files(
  'blend.c', 'cells.c', 'over.c', 'rows.c')}
orc_folders += 'blend'
simd_sources += files('rows-simd.c')
