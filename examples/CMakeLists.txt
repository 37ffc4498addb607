# Each file is a whole program, in C and in C++. This folder is also a project of its own, which
# can be copied anywhere and built against an installed libdwf.
cmake_minimum_required(VERSION 3.21)
if(NOT TARGET dwf::dwf)
  project(dwf_examples C)
  find_package(dwf REQUIRED)
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  if((name MATCHES mpi AND NOT DWF_HAVE_MPI) OR (name MATCHES qmp AND NOT DWF_HAVE_QMP))
    continue()
  endif()
  add_executable(example_${name} ${source})
  set_target_properties(example_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(example_${name} PRIVATE dwf::dwf m
    $<${DWF_HAVE_QMP}:QMP::qmp> $<${DWF_HAVE_MPI}:MPI::MPI_C>)
endforeach()
