delcore_command_sources = files(
  'command.c',
  'device-commands.c',
  'emulate.c',
  'info.c',
  'link-diagnose.c',
  'link-train.c',
  'link-watch.c',
  'link.c',
  'main.c',
  'plan-media.c',
  'plan-operations.c',
  'plan-order.c',
  'plan-settings.c',
  'plan.c',
  'selftest-driver.c',
  'selftest-kernels.c',
  'selftest.c',
)
subdir('kernel')

delcore_command = executable('delcore', delcore_command_sources, link_print_sources,
  c_args: ['-DDELCORE_PRELOAD_DIR="@0@"'.format(preload_install_dir),
           '-DDELCORE_EMULATOR_IMAGE_DIR="@0@"'.format(emulator_image_install_dir)],
  dependencies: [delcore_private_dep, json_dep],
  install: true)

install_man('delcore.1')
install_data('delcore.bash', rename: 'delcore',
  install_dir: get_option('datadir') / 'bash-completion' / 'completions')
