locusfit_library(
  SOURCES command_line.cpp
  PUBLIC locusfit_core Boost::program_options nlohmann_json::nlohmann_json
  PRIVATE locusfit_store)

file(GLOB commands CONFIGURE_DEPENDS *.cpp)
list(FILTER commands EXCLUDE REGEX "command_line.cpp$")
add_executable(locusfit ${commands})
target_link_libraries(locusfit PRIVATE
  locusfit_baselines locusfit_cli locusfit_data_prep locusfit_doctor locusfit_interpret
  locusfit_motifs locusfit_onnx locusfit_report locusfit_sweep locusfit_train)
target_compile_definitions(locusfit PRIVATE LOCUSFIT_VERSION="${PROJECT_VERSION}")
install(TARGETS locusfit DESTINATION bin)
