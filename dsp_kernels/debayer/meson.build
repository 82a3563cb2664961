kernel_families += {'debayer': kernel_runtime + kernel_planes + kernel_convert_rows + files(
  'debayer.c', 'rows.c')}
orc_folders += 'debayer'
avx2_sources += files('rows-avx2.c')
neon_sources += files('rows-neon.c')
