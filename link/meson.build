link_sources = []
link_includes = [include_directories('include')]
install_subdir('include/delcore', install_dir: get_option('includedir'))

subdir('health')
subdir('monitor')
subdir('print')
subdir('train')
