foreach(name algebra arguments hop operator overlap physics reference same_bits shifted sizes solver)
  dwf_add_test(${name} SOURCES ${name}.c LIBRARIES dwf_harness LABELS unit)
endforeach()
target_compile_definitions(test_reference PRIVATE CASES="${PROJECT_SOURCE_DIR}/tests/cases")

# These hold on one process and on several.
foreach(name layout memory methods sixteen_bits solver_endings sum sweeps temporal_gauge twisted)
  dwf_add_test(${name} SOURCES ${name}.c RANKS 2 LIBRARIES dwf_harness LABELS unit)
endforeach()
target_link_options(test_memory PRIVATE
  LINKER:--wrap=dwf_allocate,--wrap=dwf_allocate_zeroed,--wrap=dwf_free)
