glib_sync = shared_module('glib-sync', 'glib-sync.c',
  dependencies: [gst_deps[0].partial_dependency(compile_args: true), dl_dep],
  override_options: ['b_sanitize=none'])
# Of GLib's own recursive mutexes it sees only the calls that the compiler made jumps.
tsan_options = ['halt_on_error=1', 'report_mutex_bugs=0', 'detect_deadlocks=0',
                'suppressions=' + meson.current_source_dir() / 'libraries.supp']
test_env += {'LD_PRELOAD': glib_sync.full_path(), 'TSAN_OPTIONS': ' '.join(tsan_options)}
