plugin_sources = files(
  'base/allocator.c',
  'base/audio-filter.c',
  'base/engine.c',
  'base/fixate.c',
  'base/forms.c',
  'base/frame.c',
  'base/media.c',
  'base/negotiate.c',
  'base/numbers.c',
  'base/pool.c',
  'base/settings.c',
  'base/transform.c',
  'elements/balance.c',
  'elements/biquad.c',
  'elements/convert.c',
  'elements/kernel.c',
  'elements/fir.c',
  'linkmon.c',
  'plugin.c',
)

plugin = shared_module('gstdelcore', plugin_sources,
  dependencies: [delcore_dep, gst_deps, math_dep],
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: get_option('libdir') / 'gstreamer-1.0',
  install_rpath: delcore_rpath)
plugin_build_dir = meson.current_build_dir()
