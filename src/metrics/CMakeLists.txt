locusfit_library(
  SOURCES assessment.cpp bootstrap.cpp comparison.cpp curves.cpp metrics.cpp score_table.cpp
  PUBLIC locusfit_core)
