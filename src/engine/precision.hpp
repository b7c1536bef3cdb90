#pragma once

namespace locusfit {

/// With Bf16, matrix products round their operands to bf16; parameters and sums stay fp32.
enum class Precision { Fp32, Bf16 };

}  // namespace locusfit
