kernel_families += {'debayer': kernel_runtime + kernel_planes + kernel_convert_rows + files(
  'debayer.c', 'rows.c')}
orc_folders += 'debayer'
simd_sources += files('rows-simd.c')
