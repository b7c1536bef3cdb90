#include "engine/fused/packed_weights.hpp"

#include <algorithm>
#include <utility>

namespace locusfit::fused {

std::size_t PackedWeights::reserve(std::size_t count) {
  constexpr std::size_t line = 16;
  return std::exchange(size_, size_ + (count + line - 1) / line * line);
}

void PackedWeights::place(std::size_t parameter, std::size_t packed, std::size_t count) {
  constexpr std::size_t longest = 2048;  // Short enough to share out evenly, and to stay in L1.
  Piece* last = pieces_.empty() ? nullptr : &pieces_.back();
  if (last != nullptr && last->count < longest && last->parameter + last->count == parameter &&
      last->packed + last->count == packed) {
    last->count += count;
  } else {
    pieces_.push_back({parameter, packed, count});
    placed_before_.push_back(placed_);
  }
  placed_ += count;
}

std::span<const PackedWeights::Piece> PackedWeights::pieces_of(Part part) const {
  const Range share = part.of(placed_);
  const auto piece_at = [&](std::size_t position) {
    return pieces_.begin() +
           (std::ranges::lower_bound(placed_before_, position) - placed_before_.begin());
  };
  return {piece_at(share.begin), piece_at(share.end)};
}

void PackedWeights::pack(std::span<const float> parameters, Part part) {
  for (const Piece& piece : pieces_of(part)) {
    std::copy_n(&parameters[piece.parameter], piece.count, values_.data() + piece.packed);
  }
}

void PackedWeights::collect(std::span<float* const> packed_gradients, std::span<float> gradient,
                            Part part) const {
  for (const auto [parameter, packed, count] : pieces_of(part)) {
    float* const sum = &gradient[parameter];
    std::fill_n(sum, count, 0.0F);
    for (float* const source : packed_gradients) {
      for (std::size_t i = 0; i < count; ++i) sum[i] += source[packed + i];
      std::fill_n(source + packed, count, 0.0F);
    }
  }
}

}  // namespace locusfit::fused
