dwf_add_test(shamir5d SOURCES shamir5d.c LIBRARIES dwf_harness RANKS 2)
foreach(host cps chroma)
  dwf_add_test(${host}_values SOURCES ${host}_values.c host_values.c LIBRARIES dwf_harness dwf_common)
  target_compile_definitions(test_${host}_values PRIVATE
                             HOST_VALUES_DIR="${CMAKE_CURRENT_SOURCE_DIR}/values")
endforeach()
add_test(NAME cps_names COMMAND ${CMAKE_COMMAND} -DSOURCE_DIR=${PROJECT_SOURCE_DIR}
                                -P ${CMAKE_CURRENT_SOURCE_DIR}/cps_names.cmake)

# dwf_add_host_runs(<host> <the option that gives its rank grid> <C++ standard>
#                   [<fatal job> <what it must say>]...)
# Runs a shim's test program inside its host on one rank and on two, or says why not.
function(dwf_add_host_runs host grid_option standard)
  if(NOT TARGET dwf_${host})
    dwf_skip_test(${host}.shim "CMake was not pointed at this host (docs/${host}.md)")
    set_tests_properties(${host}.shim PROPERTIES LABELS ${host})
    return()
  endif()
  add_executable(test_${host} ${host}_shim.cc)
  set_target_properties(test_${host} PROPERTIES CXX_STANDARD ${standard})
  target_include_directories(test_${host} PRIVATE ${PROJECT_SOURCE_DIR}/tools ${CMOCKA_INCLUDE_DIR})
  target_link_libraries(test_${host} PRIVATE dwf::${host} ${CMOCKA_LIBRARY})
  foreach(ranks 1 2)
    set(grid ${grid_option} 1 1 1 ${ranks})
    set(options RANKS ${ranks} LABELS ${host} ENVIRONMENT OMP_NUM_THREADS=1)
    foreach(job solves cycles)
      dwf_add_run(${host}.${job}.${ranks} COMMAND test_${host} ${job} ${grid} ${options})
    endforeach()
    set(fatal ${ARGN})
    while(fatal)
      list(POP_FRONT fatal job message)
      dwf_add_run(${host}.${job}.${ranks} COMMAND test_${host} ${job} ${grid} ${options})
      set_tests_properties(${host}.${job}.${ranks} PROPERTIES
        PASS_REGULAR_EXPRESSION "${message}" FAIL_REGULAR_EXPRESSION "the run went on")
    endwhile()
  endforeach()
endfunction()

dwf_add_host_runs(cps -qmp-geom 11 unconverged "libdwf: no convergence")
dwf_add_host_runs(chroma -geom 17
  unconverged "DWF_INVERTER: no convergence"
  anisotropic "operator differs by"
  wrong_mass "operator differs by .* Mass 0.1001"
  no_mass "needs <OverMass> and <Mass>")
