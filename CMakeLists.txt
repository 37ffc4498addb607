cmake_minimum_required(VERSION 3.20)
project(dwf VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "The domain-wall Dslash of lattice QCD, its operators and solvers, for x86 CPUs")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_compile_options(-Wall -Wextra -ffp-contract=off)
add_compile_definitions(_GNU_SOURCE)

find_package(OpenMP REQUIRED COMPONENTS C)
find_package(Threads REQUIRED)

add_library(dwf_objects OBJECT)
set_target_properties(dwf_objects PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_include_directories(dwf_objects PUBLIC include PRIVATE src)
target_compile_definitions(dwf_objects PRIVATE DWF_VERSION="${PROJECT_VERSION}")
target_link_libraries(dwf_objects PUBLIC OpenMP::OpenMP_C Threads::Threads m)
foreach(folder core comm threading simd lattice dirac solver gauge io)
  add_subdirectory(src/${folder})
endforeach()

add_library(dwf_static STATIC)
target_link_libraries(dwf_static PUBLIC dwf_objects)
add_library(dwf::dwf ALIAS dwf_static)
