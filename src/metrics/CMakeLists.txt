locusfit_library(SOURCES assessment.cpp metrics.cpp score_table.cpp PUBLIC locusfit_core)
