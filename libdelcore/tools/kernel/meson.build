delcore_command_sources += files('build.c', 'check.c', 'kernel.c', 'probe.c', 'rules.c')
delcore_command_sources += import('gnome').compile_resources('kernel-sources',
  'sources.gresource.xml', source_dir: meson.project_source_root())
