kernel_families += {'filter': kernel_runtime + kernel_planes + files(
  'direct.c', 'filter.c', 'lane.c', 'rows.c')}
orc_folders += 'filter'
avx2_sources += files('rows-avx2.c')
neon_sources += files('rows-neon.c')
