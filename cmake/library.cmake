# The library, compiled once as dwf_objects and linked twice: dwf::dwf (shared) and dwf::static.
configure_file(cmake/config.h.in include/dwf/config.h)
set(public_includes
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set(private_libraries OpenMP::OpenMP_C Threads::Threads ZLIB::ZLIB m)
if(DWF_HAVE_MPI)
  list(APPEND private_libraries MPI::MPI_C)
endif()

add_library(dwf_objects OBJECT)
set_target_properties(dwf_objects PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_include_directories(dwf_objects PRIVATE ${public_includes} src)
target_include_directories(dwf_objects SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})
target_compile_definitions(dwf_objects PRIVATE DWF_VERSION="${PROJECT_VERSION}")
target_link_libraries(dwf_objects PRIVATE ${private_libraries} dwf_transports)
foreach(folder core comm threading simd lattice dirac solver stencil gauge io)
  add_subdirectory(src/${folder})
endforeach()
target_sources(dwf_objects PRIVATE $<${DWF_HAVE_MPI}:${PROJECT_SOURCE_DIR}/src/comm/mpi.c>
                                   $<${DWF_HAVE_QMP}:${PROJECT_SOURCE_DIR}/src/comm/qmp.c>)

add_library(dwf_shared SHARED $<TARGET_OBJECTS:dwf_objects>)
add_library(dwf_static STATIC $<TARGET_OBJECTS:dwf_objects>)
add_library(dwf::dwf ALIAS dwf_shared)
add_library(dwf::static ALIAS dwf_static)
foreach(library dwf_shared dwf_static)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME dwf)
  target_include_directories(${library} INTERFACE ${public_includes})
  target_link_libraries(${library} PRIVATE ${private_libraries})
endforeach()
set_target_properties(dwf_static PROPERTIES EXPORT_NAME static)

# Before 1.0 a minor version may change the binary interface.
set(exports ${PROJECT_SOURCE_DIR}/cmake/exports.map)
set_target_properties(dwf_shared PROPERTIES EXPORT_NAME dwf LINK_DEPENDS ${exports}
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_link_options(dwf_shared PRIVATE "LINKER:--version-script=${exports}")

if(DWF_HAVE_QMP)
  target_link_libraries(dwf_static PRIVATE QMP::qmp)
  # QMP keeps global state, so a static one must be linked once, into the program. A copy inside
  # the shared library would never see that the host had started it.
  get_target_property(qmp_type QMP::qmp TYPE)
  if(qmp_type STREQUAL "SHARED_LIBRARY")
    target_link_libraries(dwf_shared PRIVATE QMP::qmp)
  else()
    target_link_libraries(dwf_shared INTERFACE QMP::qmp)
  endif()
endif()
