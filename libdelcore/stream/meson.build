delcore_sources += files(
  'chains.c',
  'cluster.c',
  'frame.c',
  'held-core.c',
  'job-cache.c',
  'offload.c',
  'pass.c',
  'plan.c',
  'stream.c',
  'workers.c',
)
