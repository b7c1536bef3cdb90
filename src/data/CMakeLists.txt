locusfit_library(SOURCES encoder.cpp loader.cpp shard_set.cpp PUBLIC locusfit_engine locusfit_store)
