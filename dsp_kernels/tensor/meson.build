kernel_tensor = files('rows.c', 'tile.c')
kernel_families += {'tensor': kernel_families['convert'] + kernel_tensor + files('tensor.c')}
kernel_families += {'deep_tensor': kernel_deep_to_bytes + kernel_tensor + files('deep.c')}
simd_sources += files('rows-simd.c')
