kernel_deep = files('deep.c', 'packing.c', 'resample.c', 'rows.c', 'source.c')
kernel_deep_to_bytes = kernel_runtime + kernel_deep + kernel_packing
kernel_families += {'deep': kernel_deep_to_bytes + kernel_packing_rows + files('rows-write.c')}
simd_sources += files('packing-simd.c', 'pick-simd.c', 'rows-simd.c', 'v210-simd.c')
