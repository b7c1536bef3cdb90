find_package(ZLIB REQUIRED)

locusfit_library(
  SOURCES dataset.cpp hdf5.cpp json.cpp manifest.cpp model_file.cpp result_folder.cpp
          shard_file.cpp
  PUBLIC locusfit_model nlohmann_json::nlohmann_json
  PRIVATE HDF5::HDF5 ZLIB::ZLIB)
# Its range checks are vectorised only from -O3 on.
set_source_files_properties(shard_file.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
