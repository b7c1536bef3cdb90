#include "engine/fused/products.hpp"

namespace locusfit::fused {

void multiply(const Context& context, Worker& worker, kernels::Product product) {
  const auto& kernels = context.kernels;
  product.upcoming = &worker.upcoming;
  if (!context.is_bf16()) return kernels.multiply(product);
  const int row = round_up(product.depth, kernels.lanes);
  if (product.a_row <= row) {
    const std::size_t extent = (product.rows - 1) * product.a_row + row;
    kernels.round_to_bf16(product.a, extent, worker.rounded.hold(extent / 2));
  } else {
    float* const rounded = worker.rounded.hold(Stride{product.rows} * row / 2);
    for (Stride i = 0; i < product.rows; ++i) {
      kernels.round_to_bf16(product.a + i * product.a_row, row, rounded + i * row / 2);
    }
  }
  product.a = worker.rounded.data();
  product.a_row = std::min<Stride>(product.a_row, row) / 2;
  product.depth = divide_up(product.depth, 2);
  kernels.multiply_bf16(product);
}

void add_weight_gradient(const Context& context, Worker& worker, Rows dy, int outputs, Rows x,
                         int depth, float* gradient) {
  const auto& kernels = context.kernels;
  if (context.is_bf16()) {
    const int pairs = divide_up(x.count, 2);
    const int width = round_up(outputs, kernels.lanes);
    // Rows that lie a power of two apart would share a few sets of the cache.
    const Stride row = Stride{width} + depth + kernels.lanes;
    float* const paired = worker.rounded.hold(pairs * row);
    kernels.pair_rows(dy.data, dy.count, width, dy.stride, paired, row);
    kernels.pair_rows(x.data, x.count, depth, x.stride, paired + width, row);
    dy = {paired, row, pairs};
    x = {paired + width, row, pairs};
  }
  (context.is_bf16() ? kernels.multiply_bf16 : kernels.multiply)({.rows = outputs,
                                                                  .columns = depth,
                                                                  .depth = x.count,
                                                                  .a = dy.data,
                                                                  .a_row = 1,
                                                                  .a_depth = dy.stride,
                                                                  .b = x.data,
                                                                  .b_depth = x.stride,
                                                                  .b_panel = kernels.panel,
                                                                  .add = gradient,
                                                                  .add_row = depth,
                                                                  .c = gradient,
                                                                  .c_row = depth,
                                                                  .upcoming = &worker.upcoming});
}

}  // namespace locusfit::fused
