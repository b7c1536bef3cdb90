locusfit_library(SOURCES doctor.cpp PUBLIC locusfit_comm PRIVATE locusfit_train)
