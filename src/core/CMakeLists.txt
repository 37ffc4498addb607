target_sources(dwf_objects PRIVATE status.c)
