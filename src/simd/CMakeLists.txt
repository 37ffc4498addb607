target_sources(dwf_objects PRIVATE dispatch.c)
