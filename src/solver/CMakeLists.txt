target_sources(dwf_objects PRIVATE backlog.c cg.c meter.c mobius.c problem.c refine.c riders.c
               shamir5d.c solve.c user.c)
