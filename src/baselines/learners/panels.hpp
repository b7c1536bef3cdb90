#pragma once

#include <algorithm>

#include "baselines/matrix.hpp"
#include "engine/fused/buffer.hpp"
#include "kernels/kernels.hpp"

namespace locusfit {

/// Vectors laid out for the product kernels, to take their dot products with each other. A panel
/// holds `width()` vectors as [depth, width]. Vectors that fill up the last panel are zero.
class Panels {
 public:
  Panels(std::size_t vectors, std::size_t depth)
      : depth_(depth), count_((vectors + width() - 1) / width()) {
    words_.hold(count_ * depth * width());
  }

  [[nodiscard]] std::size_t width() const { return kernels_.panel; }
  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] float* panel(std::size_t index) const {
    return words_.data() + index * depth_ * width();
  }
  [[nodiscard]] float& at(std::size_t vector, std::size_t place) const {
    return panel(vector / width())[place * width() + vector % width()];
  }

  /// The products of one panel's vectors with those in the first `panels` of `other`, over the
  /// first `depth` words: products[vector of this panel][vector of `other`].
  [[nodiscard]] kernels::Product product(std::size_t index, const Panels& other, std::size_t panels,
                                         std::size_t depth, Matrix& products) const {
    const auto lanes = static_cast<kernels::Stride>(width());
    return {.rows = static_cast<int>(width()),
            .columns = static_cast<int>(panels * width()),
            .depth = static_cast<int>(depth),
            .a = panel(index),
            .a_row = 1,
            .a_depth = lanes,
            .b = other.panel(0),
            .b_depth = lanes,
            .b_panel = static_cast<kernels::Stride>(other.depth_) * lanes,
            .add = nullptr,
            .add_row = 0,
            .c = products.values.data(),
            .c_row = static_cast<kernels::Stride>(products.columns)};
  }

 private:
  const kernels::KernelSet& kernels_ = kernels::default_set();
  std::size_t depth_;
  std::size_t count_;
  fused::Buffer<float> words_;
};

}  // namespace locusfit
