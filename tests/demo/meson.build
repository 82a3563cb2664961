if not pango_dep.found() or meson.is_cross_build()
  subdir_done()
endif
demo_camera = executable('camera', 'camera.c', 'street.c',
  include_directories: project_includes,
  dependencies: [dependency('cairo'), glib_dep, math_dep])

# GStreamer's own tools cannot load a sanitised plugin.
if get_option('b_sanitize') == 'none'
  test('demo', find_program('demo.py'), args: demo_camera, kwargs: test_defaults + tap_script_env)
endif
