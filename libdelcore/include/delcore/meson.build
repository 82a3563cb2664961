operation_includes = ''
foreach name : operations
  operation_includes += '#include <delcore/@0@.h>\n'.format(name)
endforeach
configure_file(input: 'delcore.h.in', output: 'delcore.h',
  configuration: {'OPERATIONS': operation_includes},
  install_dir: get_option('includedir') / 'delcore')
