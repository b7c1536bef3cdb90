# The shipped configs, as initialisers of {name, text}.
file(GLOB configs CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/configs/*.ini)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${configs})
foreach(config ${configs})
  cmake_path(GET config STEM name)
  file(READ ${config} text)
  string(APPEND entries "{\"${name}\", R\"ini(${text})ini\"},\n")
endforeach()
file(CONFIGURE OUTPUT shipped_configs.inc CONTENT "@entries@" @ONLY)

locusfit_library(
  SOURCES bench.cpp checkpoint.cpp config.cpp config_key.cpp ensemble.cpp fine_tune.cpp
          kmer_seeds.cpp replica.cpp run_folder.cpp settings.cpp stop_signals.cpp tile_head.cpp
          trainer.cpp training_loop.cpp
  PUBLIC locusfit_infer
  PRIVATE Boost::headers)
target_include_directories(locusfit_train PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
set_source_files_properties(run_folder.cpp PROPERTIES
  COMPILE_DEFINITIONS LOCUSFIT_VERSION="${PROJECT_VERSION}")
