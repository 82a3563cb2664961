benchmark('round-trip', executable('round-trip', 'round-trip.c', dependencies: [delcore_dep, threads_dep]))
