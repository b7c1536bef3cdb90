locusfit_library(
  SOURCES command_line.cpp
  PUBLIC locusfit_core Boost::program_options nlohmann_json::nlohmann_json
  PRIVATE locusfit_comm)

add_executable(locusfit main.cpp model_options.cpp
  inspect.cpp prepare.cpp simulate.cpp
  bench.cpp doctor.cpp evaluate.cpp export.cpp predict.cpp train.cpp
  status.cpp sweep.cpp
  ensemble.cpp baseline.cpp motifs.cpp explain.cpp variants.cpp select_tracks.cpp report.cpp)
target_link_libraries(locusfit PRIVATE locusfit_cli locusfit_data_prep locusfit_doctor locusfit_onnx locusfit_sweep locusfit_train
  locusfit_baselines locusfit_motifs locusfit_interpret locusfit_report)
target_compile_definitions(locusfit PRIVATE LOCUSFIT_VERSION="${PROJECT_VERSION}")
install(TARGETS locusfit)
