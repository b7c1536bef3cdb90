file(ARCHIVE_EXTRACT INPUT ${PROJECT_SOURCE_DIR}/tests/stored/version-1.tar.xz
  DESTINATION ${CMAKE_CURRENT_BINARY_DIR}/stored)

add_executable(fuzz_test fuzz.cpp inputs_test.cpp folders_test.cpp)
set_target_properties(fuzz_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_include_directories(fuzz_test PRIVATE ..)
target_compile_definitions(fuzz_test PRIVATE STORED_FOLDER="${CMAKE_CURRENT_BINARY_DIR}/stored")
target_link_libraries(fuzz_test PRIVATE
  locusfit_data_prep locusfit_interpret locusfit_motifs locusfit_sweep GTest::gtest_main)
add_test(NAME fuzz COMMAND fuzz_test)
