delcore_command_sources = files(
  'command.c',
  'link-diagnose.c',
  'link-metrics.c',
  'link-print.c',
  'link-train-vcd.c',
  'link-train.c',
  'link-watch.c',
  'link.c',
  'main.c',
)

delcore_command = executable('delcore', delcore_command_sources,
  dependencies: [delcore_private_dep, json_dep],
  install: true)
