kernel_packing = files('packing.c')
kernel_packing_rows = files('rows-packing.c')
kernel_planes = kernel_packing + kernel_packing_rows + files('rows.c')
orc_folders += 'planes'
simd_sources += files('rows-simd.c')
avx2_sources += files('transpose-avx2.c')
neon_sources += files('transpose-neon.c')
