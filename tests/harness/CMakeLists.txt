add_library(dwf_harness STATIC checks.c fields.c methods.c mock_peer.c rig.c solves.c transcript.c)
set_target_properties(dwf_harness PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(dwf_harness PUBLIC dwf_reference dwf_test_support)
