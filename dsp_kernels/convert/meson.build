kernel_convert_rows = files('rows.c')
kernel_families += {'convert': kernel_runtime + kernel_planes + kernel_convert_rows + files(
  'colour.c', 'convert.c', 'fetch.c')}
orc_folders += 'convert'
simd_sources += files(
  'pick-words-simd.c', 'reorder-simd.c', 'repack-simd.c', 'rows-simd.c', 'subsample-simd.c',
  'to-rgb-simd.c', 'to-rgba-simd.c')
avx2_sources += files('byte-columns-avx2.c', 'columns-avx2.c', 'pick-avx2.c')
neon_sources += files('byte-columns-neon.c', 'columns-neon.c')
