#pragma once

#include "core/sequence.hpp"
#include "kernels/host_device.hpp"

namespace locusfit::kernels {

/// `length` bases as a number in base 4, with the first as the highest digit; -1 if one is unknown.
LOCUSFIT_HOST_DEVICE inline int word_at(const Base* bases, int length) {
  int word = 0;
  int seen = 0;
  for (int place = 0; place < length; ++place) {
    word = 4 * word + bases[place];
    seen |= bases[place];
  }
  return seen < unknown_base ? word : -1;
}

}  // namespace locusfit::kernels
