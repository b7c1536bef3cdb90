find_package(ZLIB REQUIRED)

locusfit_library(
  SOURCES dataset.cpp hdf5.cpp json.cpp manifest.cpp model_file.cpp shard_file.cpp
  PUBLIC locusfit_model nlohmann_json::nlohmann_json
  PRIVATE HDF5::HDF5 ZLIB::ZLIB)
