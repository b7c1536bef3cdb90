locusfit_library(
  SOURCES
    audit.cpp config.cpp copies.cpp deal.cpp fasta_windows.cpp fingerprint.cpp groups.cpp
    negatives.cpp notes.cpp prepare.cpp random_shard.cpp shards.cpp simulate.cpp site_windows.cpp
    split.cpp summary.cpp tiles.cpp windows.cpp
  PUBLIC locusfit_comm locusfit_genome locusfit_store)
# Their loops over bases are vectorised only from -O3 on.
set_source_files_properties(fingerprint.cpp negatives.cpp PROPERTIES
  COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
