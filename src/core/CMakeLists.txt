locusfit_library(
  SOURCES error.cpp files.cpp log.cpp module.cpp text.cpp thread_pool.cpp
  PUBLIC fmt::fmt Threads::Threads
  PRIVATE ${CMAKE_DL_LIBS})
