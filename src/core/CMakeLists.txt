target_sources(dwf_objects PRIVATE caches.c memory.c status.c sum.c)
