#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace onnx {
class ModelProto;
}

namespace locusfit {

/// Builds an ONNX model (IR version 8, opset 17). Values are known by the names it returns.
class OnnxGraph {
 public:
  using Integers = std::vector<std::int64_t>;
  using Attributes = std::map<std::string, std::variant<std::int64_t, Integers, std::string>>;

  static constexpr std::int64_t int64_type = 7;  // TensorProto::INT64, for Cast.

  OnnxGraph();
  ~OnnxGraph();

  /// Float tensors whose first axis, not part of `shape`, is the batch.
  void add_input(const std::string& name, const Integers& shape);
  void add_output(const std::string& name, const std::string& value, const Integers& shape);

  std::string constant(std::span<const float> values, const Integers& shape);
  /// One-dimensional.
  std::string indices(const Integers& values);

  /// Adds a node and returns its output number `output`.
  std::string apply(const std::string& operation, const std::vector<std::string>& inputs,
                    const Attributes& attributes = {}, int output = 0);

  void set_metadata(const std::string& key, const std::string& value);
  [[nodiscard]] std::string serialise() const;

 private:
  std::string new_name(const std::string& kind);

  std::unique_ptr<onnx::ModelProto> model_;
  int names_ = 0;
};

}  // namespace locusfit
