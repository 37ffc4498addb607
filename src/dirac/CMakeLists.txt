target_sources(dwf_objects PRIVATE action.c blocks.c chain.c hop.c links.c operator.c physical.c
               shamir5d.c twisted.c)
