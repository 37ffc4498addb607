# It links no code of the library's, and takes only types from its headers.
add_library(dwf_reference STATIC field.c free_field.c operator.c pool.c)
set_target_properties(dwf_reference PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(dwf_reference PUBLIC
  ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/tools)
target_link_libraries(dwf_reference PUBLIC m)
# It is not what the sanitizers are there to check, and would take most of their time.
target_compile_options(dwf_reference PRIVATE -O2 -fno-sanitize=all)
