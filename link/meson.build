link_sources = []
link_includes = []

subdir('train')
