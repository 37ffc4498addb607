target_sources(dwf_objects PRIVATE algebra.c fermion.c forecast.c gauge.c geometry.c halo.c host.c lattice.c
               host_layouts.c order.c pass.c sweep.c sweep_fuse.c sweep_run.c time_sums.c traffic.c transfer.c walk.c)
