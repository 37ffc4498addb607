target_sources(dwf_objects PRIVATE team.c)
