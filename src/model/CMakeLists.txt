locusfit_library(SOURCES architectures.cpp initialise.cpp plan.cpp PUBLIC locusfit_core)
