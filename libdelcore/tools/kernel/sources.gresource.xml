<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/delcore">
    <file>dsp_kernels/include/delcore/kernel-env.h</file>
    <file>dsp_kernels/include/delcore/kernel.h</file>
    <file>dsp_kernels/include/delcore/tile.h</file>
    <file>dsp_kernels/planes/packing.h</file>
    <file>dsp_kernels/planes/plane.h</file>
    <file>dsp_kernels/planes/packing.c</file>
    <file>dsp_kernels/planes/rows-packing.c</file>
    <file>dsp_kernels/planes/rows.c</file>
    <file>dsp_kernels/planes/rows.h</file>
    <file>dsp_kernels/runtime/arithmetic.h</file>
    <file>dsp_kernels/runtime/runtime.c</file>
    <file>dsp_kernels/runtime/runtime.h</file>
    <file>dsp_kernels/silicon/build-image.sh</file>
    <file>dsp_kernels/silicon/entry.c</file>
    <file>dsp_kernels/silicon/start.s</file>
    <file>dsp_kernels/user/example.c</file>
    <file>dsp_kernels/user/firmware.c</file>
    <file>dsp_kernels/user/user.c</file>
    <file>dsp_kernels/user/user.h</file>
  </gresource>
</gresources>
