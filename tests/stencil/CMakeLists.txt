add_library(dwf_stencil_lattices STATIC lattices.c)
target_link_libraries(dwf_stencil_lattices PUBLIC dwf_harness)

foreach(name stencil access)
  dwf_add_test(${name} SOURCES ${name}.c LIBRARIES dwf_stencil_lattices LABELS stencil
               RANKS 2 3 4)
endforeach()
# These reach the transport only through the two above.
foreach(name wilson_messages observables heatbath sources)
  dwf_add_test(${name} SOURCES ${name}.c LIBRARIES dwf_stencil_lattices LABELS stencil
               RANKS 2 4 TRANSPORTS mpi)
endforeach()

dwf_add_test(stencil_overlap SOURCES overlap.c LIBRARIES dwf_harness LABELS stencil)
dwf_add_test(ensembles SOURCES ensembles.c LIBRARIES dwf_stencil_lattices LABELS stencil)
target_include_directories(test_ensembles SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})

# The example fails unless it matches the built-in hop. Here it meets each axis, and corners.
if(DWF_HAVE_MPI)
  foreach(grid 2x1x1x2 1x2x2x1 1x1x4x1)
    dwf_add_run(wilson_stencil.${grid} COMMAND example_wilson_stencil ${grid} RANKS 4
                LABELS stencil mpi ENVIRONMENT OMP_NUM_THREADS=1)
  endforeach()
else()
  dwf_skip_test(wilson_stencil.ranks "this build has no MPI")
endif()
