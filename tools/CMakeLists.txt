# What dwf and dwf-bench share. Its headers are included as "common/program.h".
add_library(dwf_common STATIC
  common/fields.c common/options.c common/parse.c common/program.c common/ranks.c)
target_include_directories(dwf_common PUBLIC .)
target_link_libraries(dwf_common PUBLIC dwf::static OpenMP::OpenMP_C m PRIVATE dwf_transports)
