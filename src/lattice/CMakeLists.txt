target_sources(dwf_objects PRIVATE gauge.c geometry.c halo.c host.c lattice.c order.c walk.c)
