locusfit_library(
  SOURCES command_line.cpp
  PUBLIC locusfit_core Boost::program_options nlohmann_json::nlohmann_json
  PRIVATE locusfit_comm)

file(GLOB commands CONFIGURE_DEPENDS *.cpp)
list(FILTER commands EXCLUDE REGEX "command_line.cpp$")
add_executable(locusfit ${commands})
target_link_libraries(locusfit PRIVATE locusfit_cli locusfit_data_prep locusfit_doctor locusfit_onnx locusfit_sweep locusfit_train
  locusfit_baselines locusfit_motifs locusfit_interpret locusfit_report)
target_compile_definitions(locusfit PRIVATE LOCUSFIT_VERSION="${PROJECT_VERSION}")
install(TARGETS locusfit)
