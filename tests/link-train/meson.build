test('link-train',
  executable('test-link-train',
    'bench.c',
    'main.c',
    'test-compliance.c',
    'test-configuration.c',
    'test-ib.c',
    'test-lanes.c',
    'test-pcie.c',
    'test-polling.c',
    'test-recovery.c',
    'test-run.c',
    'timeline.c',
    dependencies: delcore_private_dep),
  kwargs: test_defaults)

if json_dep.found()
  test('link-train-command', find_program('test-command.py'),
    kwargs: test_defaults + tap_script_env)
endif
