# Each is NAME.c and the public <delcore/NAME.h>, which <delcore/delcore.h> then includes.
operations = [
  'audio',
  'compose',
  'convert',
  'debayer',
  'deinterlace',
  'denoise',
  'filter',
  'motion',
  'multiscale',
  'polygon',
  'tensor',
  'user-kernel',
  'warp',
]
foreach name : operations
  delcore_sources += files(name + '.c')
endforeach

# Their parts, and what they share.
delcore_sources += files(
  'area.c',
  'biquad.c',
  'blur.c',
  'canvas.c',
  'colour.c',
  'convert-loop.c',
  'convolve.c',
  'deep.c',
  'fields.c',
  'format.c',
  'kernel-file.c',
  'layer.c',
  'lens.c',
  'mapping.c',
  'mesh.c',
  'motion-light.c',
  'motion-regions.c',
  'motion-watch.c',
  'overlay.c',
  'pieces.c',
  'resampler.c',
  'shapes.c',
  'shared-read.c',
  'tensor-values.c',
)
