#pragma once

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace locusfit {

/// Treats denormal floats as zero on this thread. Gradients that fade along an LSTM become
/// denormal, and x86 then computes up to a hundred times slower.
class FlushDenormals {
 public:
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;
#ifdef __x86_64__
  FlushDenormals() { _mm_setcsr(saved_ | flush_results | flush_operands); }
  ~FlushDenormals() { _mm_setcsr(saved_); }

 private:
  static constexpr unsigned flush_results = 0x8000;
  static constexpr unsigned flush_operands = 0x0040;
  unsigned saved_ = _mm_getcsr();
#else
  FlushDenormals() {}  // Not defaulted, or every guard would be an unused variable.
#endif
};

}  // namespace locusfit
