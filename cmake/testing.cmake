# How tests are built and registered.
find_path(CMOCKA_INCLUDE_DIR cmocka.h REQUIRED)
find_library(CMOCKA_LIBRARY cmocka REQUIRED)

# DWF_TEST_TRANSPORTS lists those that can run on several ranks here: mpi, and qmp or qmp-standin.
set(DWF_TEST_TRANSPORTS "")
if(DWF_HAVE_MPI)
  list(APPEND DWF_TEST_TRANSPORTS mpi)
endif()
if(DWF_HAVE_QMP AND QMP_MPI)
  list(APPEND DWF_TEST_TRANSPORTS qmp)
elseif(DWF_HAVE_MPI AND NOT DWF_HAVE_QMP)
  list(APPEND DWF_TEST_TRANSPORTS qmp-standin)
endif()
message(STATUS "libdwf: tests on several ranks use: ${DWF_TEST_TRANSPORTS}")

# Tests start more ranks and threads than there are cores, so nothing may spin or be bound. These
# settings are in the environment because an MPI other than Open MPI then ignores them.
set(DWF_TEST_ENVIRONMENT
  OMP_WAIT_POLICY=passive OMP_PROC_BIND=false KMP_BLOCKTIME=0
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
  OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1
  OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none
  OMPI_MCA_ess_singleton_isolated=1
  ASAN_OPTIONS=allocator_may_return_null=1 UBSAN_OPTIONS=print_stacktrace=1)

# dwf_add_run(<name> COMMAND <target or program> <argument>... [RANKS <count>]
#             [LABELS <label>...] [ENVIRONMENT <name=value>...])
# Registers one command as a test, under mpiexec if RANKS is given. Exit status 77 means skipped.
function(dwf_add_run name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "RANKS" "COMMAND;LABELS;ENVIRONMENT")
  list(POP_FRONT arg_COMMAND program)
  if(TARGET ${program})
    set(program $<TARGET_FILE:${program}>)
  endif()
  set(environment ${DWF_TEST_ENVIRONMENT})
  if(arg_RANKS)
    list(PREPEND program
         ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${arg_RANKS} ${MPIEXEC_PREFLAGS})
    list(APPEND arg_LABELS ranks)
    # Open MPI itself leaks, from plug-ins that it has unloaded by the time they could be named.
    list(APPEND environment LSAN_OPTIONS=detect_leaks=0)
  endif()
  list(APPEND environment ${arg_ENVIRONMENT})
  add_test(NAME ${name} COMMAND ${program} ${arg_COMMAND})
  set_tests_properties(${name} PROPERTIES LABELS "${arg_LABELS}" ENVIRONMENT "${environment}"
                       TIMEOUT 900 SKIP_RETURN_CODE 77)
  # A waiting rank yields its whole time slice to a busy neighbour, so it needs cores of its own.
  if(arg_RANKS)
    set_tests_properties(${name} PROPERTIES PROCESSORS ${arg_RANKS})
  endif()
endfunction()

# dwf_add_test(<name> SOURCES <file>... [RANKS <count>...] [TRANSPORTS mpi|qmp] [RANKS_ONLY]
#              [LIBRARIES <target>...] [LABELS <label>...])
# Builds test_<name> with cmocka, tests/support and the static library; src/ and tests/ are on its
# include path, and DWF_SHARED_DIR is a string. Registers <name> on one process (unless
# RANKS_ONLY), and <name>.<transport>.<count> for each rank count and each transport (or only the
# one in TRANSPORTS). The test's main is in support/ranks.h.
function(dwf_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "RANKS_ONLY" "TRANSPORTS" "SOURCES;RANKS;LIBRARIES;LABELS")
  add_executable(test_${name} ${arg_SOURCES})
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(test_${name} PRIVATE ${arg_LIBRARIES} dwf_test_support)
  if(NOT arg_RANKS_ONLY)
    dwf_add_run(${name} COMMAND test_${name} LABELS ${arg_LABELS})
  endif()
  if(arg_RANKS AND NOT DWF_TEST_TRANSPORTS)
    dwf_skip_test(${name}.ranks "this build has no MPI")
  endif()
  list(FILTER DWF_TEST_TRANSPORTS INCLUDE REGEX "^${arg_TRANSPORTS}")
  foreach(transport IN LISTS DWF_TEST_TRANSPORTS)
    foreach(count IN LISTS arg_RANKS)
      dwf_add_run(${name}.${transport}.${count} COMMAND test_${name} RANKS ${count}
                  LABELS ${arg_LABELS} ${transport}
                  ENVIRONMENT DWF_TEST_COMM=${transport})
    endforeach()
  endforeach()
endfunction()

# Registers a test that only says why it is skipped.
function(dwf_skip_test name reason)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "skipped: ${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "skipped: ")
endfunction()
