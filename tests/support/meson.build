support_deps = [gst_check_dep, dependency('gstreamer-controller-1.0'), gst_deps, math_dep]
test_support = static_library('test-support', 'element.c', 'frame.c', 'op.c', 'scene.c', 'warp.c',
  dependencies: [delcore_dep.partial_dependency(includes: true), support_deps])

# Tests of the library's private parts link it statically; tests of elements share the plugin's.
library_test_dep = declare_dependency(link_with: test_support,
  dependencies: [delcore_private_dep, support_deps])
element_test_dep = declare_dependency(link_with: test_support,
  compile_args: pango_args,
  dependencies: [delcore_dep, support_deps])
