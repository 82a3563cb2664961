kernel_families += {'deep': kernel_runtime + kernel_planes + files(
  'deep.c', 'packing.c', 'resample.c', 'rows.c', 'source.c')}
simd_sources += files('packing-simd.c', 'rows-simd.c', 'v210-simd.c')
