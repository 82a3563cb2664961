kernel_convert_rows = files('rows.c')
kernel_families += {'convert': kernel_runtime + kernel_planes + kernel_convert_rows + files(
  'colour.c', 'convert.c', 'fetch.c')}
orc_folders += 'convert'
avx2_sources += files('rows-avx2.c', 'columns-avx2.c', 'direct-avx2.c', 'reorder-avx2.c', 'repack-avx2.c', 'to-rgb32-avx2.c')
neon_sources += files('rows-neon.c')
