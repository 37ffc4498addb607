target_sources(dwf_objects PRIVATE heatbath.c link_update.c observables.c random.c smear.c sources.c)
