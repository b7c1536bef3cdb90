find_package(GTest REQUIRED)

# locusfit_test(FOLDER target...) builds tests/FOLDER/*.cpp into one program.
function(locusfit_test folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${folder}_test ${sources})
  set_target_properties(${folder}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_include_directories(${folder}_test PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${folder}_test PRIVATE ${ARGN} GTest::gtest_main)
  add_test(NAME ${folder} COMMAND ${folder}_test)
endfunction()

locusfit_test(core locusfit_core)
locusfit_test(store locusfit_store)
locusfit_test(model locusfit_model)
locusfit_test(metrics locusfit_metrics)
locusfit_test(data locusfit_data)
locusfit_test(engine locusfit_engine)
add_dependencies(engine_test locusfit_torch)
# AVX-512's vector width and tiling, in instructions that any CPU runs.
locusfit_kernel_set(engine_test wide 16)
