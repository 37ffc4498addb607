# Finds what the build needs. It caches DWF_HAVE_MPI and DWF_HAVE_QMP as 0 or 1, so that a project
# that embeds this one sees them too, and defines
#   dwf_transports  MPI and QMP as far as they are built in, for programs that start them
#   dwf_jansson     JSON, for the programs alone
find_package(OpenMP REQUIRED COMPONENTS C)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)

# Looks for a package as DWF_WITH_<package> says. Further arguments go to find_package.
macro(dwf_find_transport package)
  string(TOUPPER "${DWF_WITH_${package}}" wanted)
  if(wanted STREQUAL "AUTO")
    find_package(${package} QUIET ${ARGN})
  elseif(wanted)
    find_package(${package} REQUIRED ${ARGN})
  endif()
  if(wanted AND ${package}_FOUND)
    set(DWF_HAVE_${package} 1 CACHE INTERNAL "")
    message(STATUS "libdwf: with ${package}")
  else()
    set(DWF_HAVE_${package} 0 CACHE INTERNAL "")
    message(STATUS "libdwf: without ${package}")
  endif()
endmacro()

dwf_find_transport(MPI COMPONENTS C)
dwf_find_transport(QMP CONFIG)
add_library(dwf_transports INTERFACE)
target_link_libraries(dwf_transports INTERFACE
  $<${DWF_HAVE_QMP}:QMP::qmp> $<${DWF_HAVE_MPI}:MPI::MPI_C>)

if(DWF_BUILD_PROGRAMS OR DWF_BUILD_TESTS)
  find_path(JANSSON_INCLUDE_DIR jansson.h REQUIRED)
  find_library(JANSSON_LIBRARY jansson REQUIRED)
  add_library(dwf_jansson INTERFACE)
  target_include_directories(dwf_jansson SYSTEM INTERFACE ${JANSSON_INCLUDE_DIR})
  target_link_libraries(dwf_jansson INTERFACE ${JANSSON_LIBRARY})
endif()
