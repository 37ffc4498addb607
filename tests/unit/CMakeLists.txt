dwf_add_test(sum SOURCES sum.c RANKS 2 LIBRARIES dwf_harness LABELS unit)
