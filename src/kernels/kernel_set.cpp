// Compiled once for each instruction set: see CMakeLists.txt.

#include "kernels/activation.hpp"
#include "kernels/adam.hpp"
#include "kernels/bf16.hpp"
#include "kernels/dense.hpp"
#include "kernels/fourier.hpp"
#include "kernels/input.hpp"
#include "kernels/lstm.hpp"
#include "kernels/sparse.hpp"

#define QUOTE(name) #name
#define NAME_OF(name) QUOTE(name)

namespace locusfit::kernels::KERNEL_SET {

extern constinit const KernelSet set = {
    .name = NAME_OF(KERNEL_SET),
    .lanes = lanes,
    .panel = panel,
    .tile_rows = tile_rows,
    .multiply = multiply<Fp32>,
    .multiply_bf16 = multiply<Bf16Pairs>,
    .round_to_bf16 = round_to_bf16,
    .pair_rows = pair_rows,
    .multiply_narrow = multiply_narrow,
    .transpose = transpose,
    .add_column_sums = add_column_sums,
    .spread = spread,
    .gather = gather,
    .drop_noise = drop_noise,
    .list_nonzeros = list_nonzeros,
    .add_listed_rows = add_listed_rows,
    .activate = activate,
    .activate_backward = activate_backward,
    .look_up = look_up,
    .look_up_backward = look_up_backward,
    .look_up_backward_pooled = look_up_backward_pooled,
    .convolve_runs = convolve_runs,
    .convolve_runs_backward = convolve_runs_backward,
    .lstm_step = lstm_step,
    .lstm_step_backward = lstm_step_backward,
    .adam = adam,
};

}  // namespace locusfit::kernels::KERNEL_SET
