add_library(dwf_stencil_lattices STATIC lattices.c)
target_link_libraries(dwf_stencil_lattices PUBLIC dwf_test_support)

foreach(name stencil observables heatbath)
  dwf_add_test(${name} SOURCES ${name}.c LIBRARIES dwf_stencil_lattices LABELS stencil
               RANKS 2 3 4)
endforeach()

dwf_add_test(ensembles SOURCES ensembles.c LIBRARIES dwf_stencil_lattices LABELS stencil)
target_include_directories(test_ensembles SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})
