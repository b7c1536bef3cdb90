locusfit_library(
  SOURCES command_line.cpp
  PUBLIC locusfit_core Boost::program_options nlohmann_json::nlohmann_json
  PRIVATE locusfit_comm)

add_executable(locusfit inspect.cpp main.cpp prepare.cpp simulate.cpp)
target_link_libraries(locusfit PRIVATE locusfit_cli locusfit_comm locusfit_data_prep)
target_compile_definitions(locusfit PRIVATE LOCUSFIT_VERSION="${PROJECT_VERSION}")
install(TARGETS locusfit)
