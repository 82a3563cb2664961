link_sources = []
link_includes = []
