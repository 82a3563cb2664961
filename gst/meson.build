plugin_sources = files(
  'base/allocator.c',
  'base/audio-filter.c',
  'base/crop.c',
  'base/decoder.c',
  'base/engine-reports.c',
  'base/engine-run.c',
  'base/engine.c',
  'base/fields.c',
  'base/fixate.c',
  'base/flushing.c',
  'base/formats.c',
  'base/forms.c',
  'base/frame.c',
  'base/intake.c',
  'base/media.c',
  'base/navigation.c',
  'base/negotiate.c',
  'base/numbers.c',
  'base/opaque.c',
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
  'plugin.c',
  'tracer/trace-file.c',
  'tracer/tracer.c',
)

# delcoreNAME is elements/NAME.c, with an elements/NAME-PART.c for each part that is listed.
elements = {
  'balance': [],
  'biquad': [],
  'blur': [],
  'convert': [],
  'convolve': [],
  'debayer': [],
  'deinterlace': ['caps', 'frames'],
  'denoise': [],
  'edge': [],
  'fir': [],
  'kernel': [],
  'linkmon': [],
  'median': [],
  'motion': ['alarms'],
  'multiscale': ['caps', 'pad'],
  'overlay': ['masks', 'pictures', 'regions', 'text'],
  'tensor': ['caps'],
  'warp': [],
}

# GstVideoAggregator is public from this version on.
has_compositor = gst_deps[0].version().version_compare('>= 1.16')
if has_compositor
  elements += {'compositor': ['caps', 'pad']}
endif

element_list = ''
foreach name, parts : elements
  element_list += 'ELEMENT(@0@) '.format(name)
  plugin_sources += files('elements/@0@.c'.format(name))
  foreach part : parts
    plugin_sources += files('elements/@0@-@1@.c'.format(name, part))
  endforeach
endforeach
configure_file(input: list_template, output: 'element-list.h', configuration: {'LIST': element_list})

pango_dep = dependency('pangocairo', required: get_option('pango'))
plugin_sources += files(pango_dep.found() ? 'elements/overlay-glyphs.c' : 'elements/overlay-no-glyphs.c')

plugin = shared_module('gstdelcore', plugin_sources,
  dependencies: [delcore_dep, gst_deps, math_dep, pango_dep],
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: get_option('libdir') / 'gstreamer-1.0',
  install_rpath: delcore_rpath)
plugin_build_dir = meson.current_build_dir()
