plugin_sources = files(
  'base/allocator.c',
  'base/audio-filter.c',
  'base/crop.c',
  'base/decoder.c',
  'base/engine.c',
  'base/fields.c',
  'base/fixate.c',
  'base/formats.c',
  'base/forms.c',
  'base/frame.c',
  'base/intake.c',
  'base/media.c',
  'base/navigation.c',
  'base/negotiate.c',
  'base/numbers.c',
  'base/orientation.c',
  'base/polygons.c',
  'base/pool.c',
  'base/refusal.c',
  'base/region.c',
  'base/scaling.c',
  'base/settings.c',
  'base/throttle.c',
  'base/stand-in.c',
  'base/transform.c',
  'elements/balance.c',
  'elements/biquad.c',
  'elements/blur.c',
  'elements/convert.c',
  'elements/convolve.c',
  'elements/debayer.c',
  'elements/denoise.c',
  'elements/edge.c',
  'elements/fir.c',
  'elements/kernel.c',
  'elements/linkmon.c',
  'elements/median.c',
  'elements/motion-alarms.c',
  'elements/motion.c',
  'elements/multiscale-caps.c',
  'elements/multiscale-pad.c',
  'elements/multiscale.c',
  'elements/overlay-masks.c',
  'elements/overlay-pictures.c',
  'elements/overlay-regions.c',
  'elements/overlay-text.c',
  'elements/overlay.c',
  'elements/tensor-caps.c',
  'elements/tensor.c',
  'elements/warp.c',
  'plugin.c',
  'tracer/trace-file.c',
  'tracer/tracer.c',
)

# GstVideoAggregator is public from this version on.
has_compositor = gst_deps[0].version().version_compare('>= 1.16')
if has_compositor
  plugin_sources += files('elements/compositor-caps.c', 'elements/compositor-pad.c',
    'elements/compositor.c')
endif

pango_dep = dependency('pangocairo', required: get_option('pango'))
plugin_sources += files(pango_dep.found() ? 'elements/overlay-glyphs.c' : 'elements/overlay-no-glyphs.c')

plugin = shared_module('gstdelcore', plugin_sources,
  dependencies: [delcore_dep, gst_deps, math_dep, pango_dep],
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: get_option('libdir') / 'gstreamer-1.0',
  install_rpath: delcore_rpath)
plugin_build_dir = meson.current_build_dir()
