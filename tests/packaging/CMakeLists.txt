foreach(example hop solve round_trip)
  dwf_add_run(example.${example} COMMAND example_${example} LABELS examples)
endforeach()
if(TARGET dwf_qmp_standin)
  add_executable(example_attach_qmp ${PROJECT_SOURCE_DIR}/examples/attach_qmp.c)
  set_target_properties(example_attach_qmp PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(example_attach_qmp PRIVATE dwf_qmp_standin)
endif()
foreach(transport IN LISTS DWF_TEST_TRANSPORTS)
  string(SUBSTRING ${transport} 0 3 host)
  dwf_add_run(example.attach.${transport}.2 COMMAND example_attach_${host} RANKS 2
              LABELS examples ${transport})
endforeach()

if(DWF_SANITIZE OR NOT DWF_INSTALL)
  dwf_skip_test(packaging "this build is not one to install")
  return()
endif()
set(settings
  SOURCE_DIR=${PROJECT_SOURCE_DIR} BUILD_DIR=${PROJECT_BINARY_DIR} LIB_DIR=${CMAKE_INSTALL_LIBDIR}
  LIBRARY=$<TARGET_FILE:dwf_shared> ARCHIVE=$<TARGET_FILE:dwf_static> VERSION=${PROJECT_VERSION}
  CMAKE=${CMAKE_COMMAND} CMAKE_GENERATOR=${CMAKE_GENERATOR} CC=${CMAKE_C_COMPILER})
foreach(script symbols install fetch_content)
  dwf_add_run(packaging.${script} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/${script}.sh
              LABELS packaging ENVIRONMENT ${settings})
endforeach()
