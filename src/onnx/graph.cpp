#include "onnx/graph.hpp"

#include <limits>

#include <onnx/onnx_pb.h>

#include "core/error.hpp"

namespace locusfit {
namespace {

static_assert(OnnxGraph::int64_type == onnx::TensorProto::INT64);

void describe(onnx::ValueInfoProto& value, const std::string& name,
              const OnnxGraph::Integers& shape) {
  value.set_name(name);
  auto& tensor = *value.mutable_type()->mutable_tensor_type();
  tensor.set_elem_type(onnx::TensorProto::FLOAT);
  tensor.mutable_shape()->add_dim()->set_dim_param("batch");
  for (const std::int64_t size : shape) tensor.mutable_shape()->add_dim()->set_dim_value(size);
}

}  // namespace

OnnxGraph::OnnxGraph() : model_(std::make_unique<onnx::ModelProto>()) {
  model_->set_ir_version(8);
  model_->add_opset_import()->set_version(17);
  model_->set_producer_name("locusfit");
  model_->mutable_graph()->set_name("locusfit");
}

OnnxGraph::~OnnxGraph() = default;

std::string OnnxGraph::new_name(const std::string& kind) {
  return kind + '_' + std::to_string(++names_);
}

void OnnxGraph::add_input(const std::string& name, const Integers& shape) {
  describe(*model_->mutable_graph()->add_input(), name, shape);
}

void OnnxGraph::add_output(const std::string& name, const std::string& value,
                           const Integers& shape) {
  apply("Identity", {value});
  model_->mutable_graph()->mutable_node()->rbegin()->set_output(0, name);
  describe(*model_->mutable_graph()->add_output(), name, shape);
}

std::string OnnxGraph::constant(std::span<const float> values, const Integers& shape) {
  auto& tensor = *model_->mutable_graph()->add_initializer();
  tensor.set_name(new_name("weights"));
  tensor.set_data_type(onnx::TensorProto::FLOAT);
  tensor.mutable_dims()->Add(shape.begin(), shape.end());
  tensor.mutable_float_data()->Add(values.begin(), values.end());
  return tensor.name();
}

std::string OnnxGraph::indices(const Integers& values) {
  auto& tensor = *model_->mutable_graph()->add_initializer();
  tensor.set_name(new_name("indices"));
  tensor.set_data_type(onnx::TensorProto::INT64);
  tensor.add_dims(std::ssize(values));
  tensor.mutable_int64_data()->Add(values.begin(), values.end());
  return tensor.name();
}

std::string OnnxGraph::apply(const std::string& operation, const std::vector<std::string>& inputs,
                             const Attributes& attributes, int output) {
  auto& node = *model_->mutable_graph()->add_node();
  node.set_op_type(operation);
  for (const std::string& input : inputs) node.add_input(input);
  for (int index = 0; index <= output; ++index) node.add_output(new_name(operation));
  for (const auto& [name, value] : attributes) {
    auto& attribute = *node.add_attribute();
    attribute.set_name(name);
    if (const auto* number = std::get_if<std::int64_t>(&value)) {
      attribute.set_type(onnx::AttributeProto::INT);
      attribute.set_i(*number);
    } else if (const auto* numbers = std::get_if<Integers>(&value)) {
      attribute.set_type(onnx::AttributeProto::INTS);
      attribute.mutable_ints()->Add(numbers->begin(), numbers->end());
    } else {
      attribute.set_type(onnx::AttributeProto::STRING);
      attribute.set_s(std::get<std::string>(value));
    }
  }
  return node.output(output);
}

void OnnxGraph::set_metadata(const std::string& key, const std::string& value) {
  auto& entry = *model_->add_metadata_props();
  entry.set_key(key);
  entry.set_value(value);
}

std::string OnnxGraph::serialise() const {
  // Past this size Protobuf only logs a line, and returns an empty string.
  if (model_->ByteSizeLong() > std::numeric_limits<int>::max()) {
    throw Error("the model takes more than the 2 GB that an ONNX file can hold",
                "export a smaller model, or an ensemble's members one by one");
  }
  return model_->SerializeAsString();
}

}  // namespace locusfit
