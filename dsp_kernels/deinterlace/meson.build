kernel_families += {'deinterlace': kernel_runtime + kernel_planes + files(
  'deinterlace.c', 'rows.c')}
simd_sources += files('rows-simd.c')
