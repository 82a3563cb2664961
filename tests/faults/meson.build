# The table of subjects leaves out the members that a line does not need.
faults_args = ['-Wno-missing-field-initializers']
faults_dep = declare_dependency(
  link_with: static_library('faults', 'dress.c', 'run.c', 'source.c', 'subjects.c',
    '../../gst/base/flushing.c',
    c_args: faults_args + ['-DBUILD_FOLDER="@0@"'.format(meson.current_build_dir())],
    dependencies: element_test_dep),
  compile_args: faults_args,
  dependencies: element_test_dep)

# ASan finds leaks by itself, but slowly: once for a program is enough. It would also report the
# factory that GStreamer keeps for a tracer.
faults_env = test_env + (sanitizer == 'asan' ? {'CK_FORK': 'no'} : {'GST_TRACERS': 'leaks'})
faults_defaults = test_defaults + {
  'depends': test_defaults['depends'] + mixers,
  'env': faults_env,
  'timeout': 900,
}
fault_tests = [
  'buffers',
  'change',
  'layout',
  'memory',
  'negotiation',
  'privacy',
  'process',
  'recovery',
  'refusal',
  'sharing',
  'table',
]
foreach name : fault_tests
  test('faults-' + name, executable('test-faults-' + name, name + '.c', dependencies: faults_dep),
    kwargs: faults_defaults)
endforeach
test('faults-soak', executable('soak', 'soak.c', dependencies: faults_dep), args: '0.03',
  kwargs: faults_defaults)
