target_sources(dwf_objects PRIVATE action.c blocks.c chain.c hop.c legs.c links.c operator.c physical.c
               shamir5d.c temporal.c twisted.c)
