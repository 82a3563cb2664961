kernel_families += {'warp': kernel_runtime + kernel_planes + files(
  'rows.c', 'warp.c')}
orc_folders += 'warp'
avx2_sources += files('rows-avx2.c')
neon_sources += files('rows-neon.c')
