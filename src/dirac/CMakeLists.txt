target_sources(dwf_objects PRIVATE hop.c links.c)
