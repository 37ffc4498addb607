target_sources(dwf_objects PRIVATE
  access.c apply.c fermion_access.c fermion_copy.c field.c field_access.c
  ghosts.c peers.c plan.c round.c route.c runs.c)
