# The one library that other programs link. It shows them locusfit.hpp and nothing else.
add_library(locusfit_api SHARED predictor.cpp)
target_link_libraries(locusfit_api PRIVATE locusfit_infer)
target_link_options(locusfit_api PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_include_directories(locusfit_api INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}> $<INSTALL_INTERFACE:include>)
target_compile_features(locusfit_api INTERFACE cxx_std_17)
set_target_properties(locusfit_api PROPERTIES OUTPUT_NAME locusfit EXPORT_NAME locusfit SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(locusfitConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(TARGETS locusfit_api EXPORT locusfitConfig LIBRARY DESTINATION lib)
install(FILES locusfit.hpp DESTINATION include)
install(EXPORT locusfitConfig NAMESPACE locusfit:: DESTINATION lib/cmake/locusfit)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/locusfitConfigVersion.cmake DESTINATION lib/cmake/locusfit)
