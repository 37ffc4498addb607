foreach(name algebra hop operator sizes)
  dwf_add_test(${name} SOURCES ${name}.c LIBRARIES dwf_harness LABELS unit)
endforeach()

# These hold on one process and on several.
foreach(name layout sum)
  dwf_add_test(${name} SOURCES ${name}.c RANKS 2 LIBRARIES dwf_harness LABELS unit)
endforeach()
