locusfit_library(
  SOURCES export.cpp graph.cpp
  PUBLIC locusfit_store
  PRIVATE onnx_proto protobuf::libprotobuf)
