kernel_families += {'motion': kernel_runtime + kernel_planes + files(
  'motion.c', 'rows.c')}
orc_folders += 'motion'
avx2_sources += files('rows-avx2.c')
neon_sources += files('rows-neon.c')
