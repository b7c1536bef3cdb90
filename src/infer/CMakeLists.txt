locusfit_library(
  SOURCES call_scorer.cpp compute.cpp ensemble_scorer.cpp evaluate.cpp fasta_windows.cpp
          genome_windows.cpp predict_genome.cpp predict_sequences.cpp scorer.cpp split_scores.cpp
  PUBLIC locusfit_comm locusfit_data locusfit_genome locusfit_metrics)
