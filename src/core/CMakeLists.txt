locusfit_library(
  SOURCES error.cpp files.cpp log.cpp thread_pool.cpp
  PUBLIC fmt::fmt Threads::Threads)
