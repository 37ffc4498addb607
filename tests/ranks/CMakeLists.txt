# Timed, so it is built but is no test.
add_executable(overlap_demo overlap_demo.c)
set_target_properties(overlap_demo PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(overlap_demo PRIVATE dwf_harness)
