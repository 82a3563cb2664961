executable('digests', 'digests.c', dependencies: element_test_dep)

# Only the kernel rig's guest can run it.
if host_machine.cpu_family() == 'x86_64' and cc.has_header('linux/dma-buf.h')
  executable('test-camera', 'guest/camera.c', dependencies: element_test_dep, export_dynamic: true)
endif
