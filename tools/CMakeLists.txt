# What dwf and dwf-bench share. Its headers are included as "common/program.h".
add_library(dwf_common STATIC
  common/fields.c common/options.c common/parse.c common/program.c common/ranks.c)
target_include_directories(dwf_common PUBLIC .)
target_link_libraries(dwf_common PUBLIC dwf::static OpenMP::OpenMP_C m PRIVATE dwf_transports)

# The self-test's cases are compiled in, as strings of escaped bytes.
set(DWF_BUILTIN_CASES tiny5 open7 shamir8 mobius12 phases16 zmobius10 pion8 twisted_mass)
set(definitions "")
foreach(name IN LISTS DWF_BUILTIN_CASES)
  set(path ${PROJECT_SOURCE_DIR}/tests/cases/${name}.txt)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND definitions "    {\"${name}\", \"${bytes}\"},\n")
endforeach()
file(CONFIGURE OUTPUT builtin_cases.c @ONLY CONTENT
  "#include \"dwf/builtin_cases.h\"\n\nconst builtin_case builtin_cases[] = {\n@definitions@    {0}};\n")

add_executable(dwf_tool ${CMAKE_CURRENT_BINARY_DIR}/builtin_cases.c
  dwf/case_file.c dwf/case_lines.c dwf/case_problem.c dwf/check.c dwf/convert.c dwf/gauge_file.c
  dwf/generate.c dwf/info.c dwf/journal.c dwf/main.c dwf/output_file.c dwf/pion.c
  dwf/pion_summary.c dwf/progress.c dwf/propagator.c dwf/quark.c dwf/quark_options.c dwf/record.c
  dwf/solver_options.c dwf/solvers.c dwf/statistics.c dwf/text_file.c)
set_target_properties(dwf_tool PROPERTIES OUTPUT_NAME dwf)
target_link_libraries(dwf_tool PRIVATE dwf_common dwf_jansson)
