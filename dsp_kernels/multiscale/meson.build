kernel_families += {'multiscale': kernel_families['convert'] + files('multiscale.c')}
