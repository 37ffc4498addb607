# The library's QMP back end on the stand-in. Whatever links this sees DWF_HAVE_QMP as 1.
if(NOT "qmp-standin" IN_LIST DWF_TEST_TRANSPORTS)
  return()
endif()

add_library(dwf_qmp_standin STATIC standin.c ${PROJECT_SOURCE_DIR}/src/comm/qmp.c)
set_target_properties(dwf_qmp_standin PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(dwf_qmp_standin PUBLIC . PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(dwf_qmp_standin PUBLIC DWF_HAVE_QMP=1)
target_link_libraries(dwf_qmp_standin PUBLIC dwf::static MPI::MPI_C)

# dwf_tool_standin and dwf_bench_standin: the programs, relinked so that --comm qmp works. Their
# own copy of the one file that starts QMP comes before the archive's.
foreach(program dwf_tool dwf_bench)
  if(TARGET ${program})
    add_executable(${program}_standin
      $<TARGET_OBJECTS:${program}> ${PROJECT_SOURCE_DIR}/tools/common/ranks.c)
    get_target_property(libraries ${program} LINK_LIBRARIES)
    target_link_libraries(${program}_standin PRIVATE ${libraries} dwf_qmp_standin)
    set_target_properties(${program}_standin PROPERTIES
      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  endif()
endforeach()
