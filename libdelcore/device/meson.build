delcore_sources += files(
  'backend.c',
  'board.c',
  'buffer.c',
  'calls.c',
  'device.c',
  'firmware.c',
  'job.c',
  'resource.c',
)
