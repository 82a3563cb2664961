kernel_families += {'motion': kernel_runtime + kernel_planes + files(
  'motion.c', 'rows.c')}
orc_folders += 'motion'
simd_sources += files('rows-simd.c')
