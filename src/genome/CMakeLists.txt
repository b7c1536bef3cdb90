find_package(ZLIB REQUIRED)

locusfit_library(
  SOURCES
    bigwig_reader.cpp bigwig_writer.cpp chromosomes.cpp fasta.cpp genome.cpp headings.cpp
    input_path.cpp interval_columns.cpp interval_file.cpp intervals.cpp score_writer.cpp
    scratch_file.cpp table.cpp text_file.cpp track_files.cpp track_store.cpp workspace.cpp
  PUBLIC locusfit_core
  PRIVATE BigWig::BigWig nlohmann_json::nlohmann_json PkgConfig::htslib ZLIB::ZLIB)
# bigWig.h would otherwise need curl's headers, though only local files are opened.
target_compile_definitions(locusfit_genome PRIVATE NOCURL)
# Its loops over bases are vectorised only from -O3 on.
set_source_files_properties(genome.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
