get_filename_component(beside_checkout ${PROJECT_SOURCE_DIR}/../shared ABSOLUTE)
set(DWF_SHARED_DIR ${beside_checkout} CACHE PATH
    "A folder whose gauge/ holds real gauge files; the tests that read them skip without it")

include(${PROJECT_SOURCE_DIR}/cmake/testing.cmake)
foreach(folder qmp_standin support reference harness transport unit ranks io stencil tool bench fuzz hosts packaging)
  add_subdirectory(${folder})
endforeach()
