add_library(dwf_test_support STATIC ranks.c shell.c)
target_include_directories(dwf_test_support PUBLIC
  ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests ${CMOCKA_INCLUDE_DIR})
target_compile_definitions(dwf_test_support PUBLIC DWF_SHARED_DIR="${DWF_SHARED_DIR}")
target_link_libraries(dwf_test_support PUBLIC $<TARGET_NAME_IF_EXISTS:dwf_qmp_standin>
  dwf::static dwf_transports OpenMP::OpenMP_C ${CMOCKA_LIBRARY} m)
set_target_properties(dwf_test_support PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
