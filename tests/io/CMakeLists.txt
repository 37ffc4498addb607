add_library(dwf_io_samples STATIC field.c sample.c samples.c)
target_include_directories(dwf_io_samples PUBLIC .. ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(dwf_io_samples PRIVATE ZLIB::ZLIB m)

add_library(dwf_io_harness STATIC harness.c)
target_link_libraries(dwf_io_harness PUBLIC dwf_io_samples dwf_test_support)

dwf_add_test(io_real_files SOURCES real_files.c RANKS 4 LIBRARIES dwf_io_harness dwf_jansson LABELS io)
foreach(topic formats damage writing faults propagator)
  dwf_add_test(io_${topic} SOURCES ${topic}.c RANKS 4 TRANSPORTS mpi LIBRARIES dwf_io_harness LABELS io)
endforeach()
target_link_options(test_io_faults PRIVATE
  LINKER:--wrap=pread,--wrap=pwrite,--wrap=fsync,--wrap=renameat2)
