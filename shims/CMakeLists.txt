# The shims, each built only when CMake is pointed at its host.
set(DWF_CPS_DIR "" CACHE PATH "A configured and built CPS: the folder with Makefile.users and libcps.a")
option(DWF_WITH_CHROMA "Build the Chroma shim, for the Chroma that find_package finds" OFF)

# dwf_add_shim(<host> <its target> <C++ standard>) makes dwf::<host>, the library dwf_<host>.
function(dwf_add_shim host host_target standard)
  add_library(dwf_${host} STATIC ${host}/dwf_${host}.cc)
  add_library(dwf::${host} ALIAS dwf_${host})
  set_target_properties(dwf_${host} PROPERTIES CXX_STANDARD ${standard} POSITION_INDEPENDENT_CODE ON)
  target_include_directories(dwf_${host} PUBLIC ${host})
  target_link_libraries(dwf_${host} PUBLIC ${host_target} dwf::static)
  if(DWF_INSTALL)
    install(TARGETS dwf_${host} ARCHIVE)
    install(FILES ${host}/dwf_${host}.h TYPE INCLUDE)
  endif()
endfunction()

if(DWF_CPS_DIR)
  # The shim must see CPS's classes as CPS did, so the flags come from its own makefile.
  find_program(MAKE_PROGRAM NAMES gmake make REQUIRED)
  execute_process(
    COMMAND ${MAKE_PROGRAM} -s -f ${DWF_CPS_DIR}/Makefile.users
            "--eval=dwf-flags: ; @echo '$(INCLIST) $(DFLAGS);$(LDFLAGS)'" dwf-flags
    WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} COMMAND_ERROR_IS_FATAL ANY
    OUTPUT_VARIABLE cps_flags OUTPUT_STRIP_TRAILING_WHITESPACE)
  string(REGEX REPLACE ".*;" "" cps_libraries "${cps_flags}")
  separate_arguments(cps_libraries UNIX_COMMAND "${cps_libraries}")
  string(REGEX MATCHALL "(^| )-I[^ ;]+" cps_includes "${cps_flags}")
  string(REGEX MATCHALL " -D[^ ;]+" cps_definitions "${cps_flags}")
  list(TRANSFORM cps_includes REPLACE "^ ?-I" "")
  list(TRANSFORM cps_definitions REPLACE "^ -D" "")

  add_library(cps_host STATIC IMPORTED GLOBAL)
  set_target_properties(cps_host PROPERTIES IMPORTED_LOCATION ${DWF_CPS_DIR}/libcps.a)
  target_include_directories(cps_host INTERFACE ${cps_includes})
  target_compile_definitions(cps_host INTERFACE ${cps_definitions})
  target_link_libraries(cps_host INTERFACE ${cps_libraries} dwf_transports)
  target_compile_options(cps_host INTERFACE "-Wno-cpp") # a header announces OpenMP with #warning

  dwf_add_shim(cps cps_host 11)
  target_link_options(dwf_cps INTERFACE "LINKER:@${CMAKE_CURRENT_SOURCE_DIR}/cps/dwf_cps.wrap")
  if(DWF_INSTALL)
    install(FILES cps/dwf_cps.wrap TYPE LIB)
  endif()
endif()

if(DWF_WITH_CHROMA)
  find_package(Chroma CONFIG REQUIRED)
  dwf_add_shim(chroma Chroma::chromalib 17)
  # gcc misreads the reference count of Chroma's Handle. clang has no such warning.
  target_compile_options(dwf_chroma PUBLIC -Wno-use-after-free -Wno-unknown-warning-option)
  target_link_options(dwf_chroma INTERFACE "LINKER:--undefined=dwf_chroma_linked")
endif()
