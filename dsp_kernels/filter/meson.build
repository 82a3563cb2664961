kernel_families += {'filter': kernel_runtime + kernel_planes + files(
  'direct.c', 'filter.c', 'lane.c', 'rows.c')}
orc_folders += 'filter'
simd_sources += files('medians-simd.c', 'rows-simd.c')
