# The page's style and script, as the strings page_css and page_js.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page.css page.js)
foreach(kind css js)
  file(READ page.${kind} text)
  string(APPEND assets "constexpr const char* page_${kind} = R\"asset(${text})asset\";\n")
endforeach()
file(CONFIGURE OUTPUT page_assets.inc CONTENT "@assets@" @ONLY)

locusfit_library(
  SOURCES axis.cpp baseline_section.cpp data_section.cpp html.cpp motif_section.cpp page.cpp
          performance_section.cpp plot.cpp repeat_section.cpp report.cpp sweep_section.cpp
          track_section.cpp training_section.cpp
  PUBLIC locusfit_infer
  PRIVATE locusfit_baselines locusfit_data_prep locusfit_motifs locusfit_sweep)
target_include_directories(locusfit_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
set_source_files_properties(repeat_section.cpp PROPERTIES
  COMPILE_DEFINITIONS LOCUSFIT_VERSION="${PROJECT_VERSION}")
