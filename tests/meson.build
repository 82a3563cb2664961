gst_check_dep = dependency('gstreamer-check-1.0', required: get_option('tests'))
if not gst_check_dep.found()
  subdir_done()
endif

# For tests of text: 1 or 0.
pango_args = ['-DHAVE_PANGO=@0@'.format(pango_dep.found().to_int())]

# Under an emulator of the processor, a script cannot start the command by itself.
command_path = json_dep.found() ? delcore_command.full_path() : ''
if json_dep.found() and meson.is_cross_build()
  command_path = meson.get_external_property('test_command', command_path)
endif

# Every test speaks TAP, so that single cases are counted and a skipped one shows.
test_env = {
  'CK_DEFAULT_TIMEOUT': '120',
  'CK_TAP_LOG_FILE_NAME': '-',
  'DELCORE_BACKEND': '',
  'DELCORE_COMMAND': command_path,
  'DELCORE_EMULATOR': '',
  'DELCORE_SIMD': '',
  'G_SLICE': 'always-malloc',
  'GST_PLUGIN_PATH': plugin_build_dir,
  'GST_REGISTRY': meson.project_build_root() / 'registry.bin',
}
sanitizer = {'address': 'asan', 'thread': 'tsan'}.get(get_option('b_sanitize').split(',')[0], '')
if sanitizer != ''
  test_env += {
    'DELCORE_PLUGIN_SCANNER':
      gst_deps[0].get_variable(pkgconfig: 'pluginscannerdir') / 'gst-plugin-scanner',
    'DELCORE_SANITIZER_LIBRARY': run_command(cc.cmd_array(),
      '-print-file-name=lib@0@.so'.format(sanitizer), check: true).stdout().strip(),
    'GST_PLUGIN_SCANNER_1_0': meson.current_source_dir() / 'scripts' / 'scan-sanitized.sh',
  }
endif
if sanitizer == 'asan'
  # Up to GCC 13, the leak check crashes when a plugin's thread-local block lies 16 bytes into a page.
  test_env += {'ASAN_OPTIONS': 'intercept_tls_get_addr=0'}
  gst_check_dep = declare_dependency(dependencies: gst_check_dep,
    link_whole: static_library('startup-leaks', 'support/startup-leaks.c'))
elif sanitizer == 'tsan'
  subdir('tsan')
endif
test_defaults = {
  'env': test_env,
  'protocol': 'tap',
  'timeout': sanitizer == '' ? 300 : 900,
  'depends': [plugin] + (json_dep.found() ? [delcore_command] : []),
}
# For scripts that import tap.
tap_script_env = {'env': test_env + {
  'PYTHONDONTWRITEBYTECODE': '1', 'PYTHONPATH': meson.project_source_root() / 'tests' / 'driver'}}

subdir('support')
subdir('rows')
subdir('stream')
subdir('ops')
subdir('elements')
subdir('link-train')
subdir('driver')
subdir('kernel')
subdir('faults')
subdir('install')
subdir('link-health')
subdir('inspect')
subdir('release')
subdir('bench')
subdir('rigs')
subdir('demo')
