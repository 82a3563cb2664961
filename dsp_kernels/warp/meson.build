kernel_families += {'warp': kernel_runtime + kernel_planes + files(
  'rows.c', 'warp.c')}
orc_folders += 'warp'
simd_sources += files('rows-simd.c')
avx2_sources += files('sample-avx2.c')
neon_sources += files('sample-neon.c')
