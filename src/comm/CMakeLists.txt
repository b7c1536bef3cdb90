locusfit_library(SOURCES world.cpp PUBLIC locusfit_core PRIVATE MPI::MPI_CXX)
