locusfit_library(
  SOURCES
    explain.cpp explain_windows.cpp find_motifs.cpp gradients.cpp input_gradient.cpp
    kernel_survey.cpp mutagenesis.cpp probe.cpp select_tracks.cpp track_ranking.cpp
    variant_file.cpp variants.cpp vcf.cpp windows.cpp
  PUBLIC locusfit_motifs locusfit_train
  PRIVATE PkgConfig::htslib)
# Their passes over a layer's values are vectorised only from -O3 on.
set_source_files_properties(gradients.cpp input_gradient.cpp
  PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
