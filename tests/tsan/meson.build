glib_sync = shared_module('glib-sync', 'glib-sync.c',
  dependencies: [gst_deps[0].partial_dependency(compile_args: true), dl_dep],
  override_options: ['b_sanitize=none'])
test_env += {
  'LD_PRELOAD': glib_sync.full_path(),
  'TSAN_OPTIONS': 'halt_on_error=1 suppressions=' + meson.current_source_dir() / 'libraries.supp',
}
