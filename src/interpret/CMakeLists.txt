locusfit_library(
  SOURCES
    explain.cpp explain_windows.cpp find_motifs.cpp gradients.cpp kernel_survey.cpp mutagenesis.cpp
    probe.cpp result_folder.cpp select_tracks.cpp track_ranking.cpp variant_file.cpp variants.cpp
    vcf.cpp windows.cpp
  PUBLIC locusfit_motifs locusfit_train
  PRIVATE PkgConfig::htslib)
