locusfit_library(
  SOURCES alignment.cpp cluster.cpp logo.cpp motif.cpp motif_file.cpp tomtom.cpp tree.cpp
  PUBLIC locusfit_core
  PRIVATE locusfit_genome)
