target_sources(dwf_objects PRIVATE
  backlog.c best.c bicgstab.c cg.c cgne.c cgnr.c cr.c gcr.c krylov.c krylov_run.c meter.c mobius.c
  problem.c refine.c riders.c search.c shamir5d.c solve.c twisted.c user.c)
