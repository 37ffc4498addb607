target_sources(dwf_objects PRIVATE
  file.c framing.c gauge_read.c gauge_write.c header.c lime.c milc.c nersc.c openqcd.c output.c
  payload.c propagator.c survey.c text.c unpack.c)
