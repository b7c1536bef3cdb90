locusfit_library(
  SOURCES features.cpp fit.cpp leaderboard.cpp models.cpp results.cpp sample.cpp
  PUBLIC locusfit_data locusfit_metrics
  PRIVATE locusfit_data_prep)
set_source_files_properties(fit.cpp PROPERTIES
  COMPILE_DEFINITIONS LOCUSFIT_VERSION="${PROJECT_VERSION}")

# The libraries that fit the models load only when `baseline` runs, and nothing else needs them.
add_library(learner_libraries INTERFACE)
foreach(name_and_header xgboost:xgboost/c_api.h svm:svm.h lbfgs:lbfgs.h)
  string(REPLACE ":" ";" name_and_header ${name_and_header})
  list(POP_FRONT name_and_header name header)
  string(TOUPPER ${name} prefix)
  find_library(${prefix}_LIBRARY ${name})
  find_path(${prefix}_INCLUDE_DIR ${header} PATH_SUFFIXES lib${name})
  if(NOT ${prefix}_LIBRARY OR NOT ${prefix}_INCLUDE_DIR)
    message(WARNING "lib${name} was not found, so `locusfit baseline` will refuse to run")
    return()
  endif()
  target_include_directories(learner_libraries SYSTEM INTERFACE ${${prefix}_INCLUDE_DIR})
  target_link_libraries(learner_libraries INTERFACE ${${prefix}_LIBRARY})
endforeach()

locusfit_module(learners
  SOURCES learners/dense.cpp learners/gapped_kmers.cpp learners/logistic.cpp learners/module.cpp
          learners/neighbours.cpp learners/svm.cpp learners/trees.cpp
  LINK locusfit_engine learner_libraries)
target_include_directories(locusfit_learners PRIVATE ${PROJECT_BINARY_DIR}/include/baselines)
target_compile_options(locusfit_learners PRIVATE -fopenmp-simd $<$<CONFIG:Release>:-O3>)
add_dependencies(locusfit_baselines locusfit_learners)
