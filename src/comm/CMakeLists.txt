target_sources(dwf_objects PRIVATE comm.c exchange.c)
