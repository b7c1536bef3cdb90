#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "core/sequence.hpp"
#include "store/dataset.hpp"

namespace locusfit {

/// Equal for equal bases. 0 if none is known: such windows are not copies of each other.
std::uint64_t sequence_hash(std::span<const Base> bases);

/// What is kept of an unshifted window to find its copies.
struct Fingerprint {
  static constexpr int sketch_capacity = 32;

  explicit Fingerprint(std::span<const Base> bases = {});

  /// Whether half or more of their 21-mers are shared, on either strand, going by the sketches.
  /// That holds from about 97% identity, or an overlap of half a window.
  [[nodiscard]] bool resembles(const Fingerprint& other) const;

  std::uint64_t hash = 0;
  int sketch_size = 0;
  std::array<std::uint32_t, sketch_capacity> sketch{};  // The least hashes of its 21-mers, sorted.
};

enum class CopyKind { Repeat, ReverseComplement, NearDuplicate };

struct Copy {
  int window = 0;
  int other = 0;
  CopyKind kind = CopyKind::Repeat;

  auto operator<=>(const Copy&) const = default;
};

/// Finds windows that are copies of each other. Of a family with thousands of members, each is
/// paired with only the first few of every split, so time stays linear.
class CopyFinder {
 public:
  CopyFinder(std::vector<Fingerprint> fingerprints, std::vector<Split> splits);

  /// Appends the copies of one window. `reach` is its bases and all that a shift can bring in:
  /// repeats are sought under every shift. Safe from any thread.
  void find(int window, std::span<const Base> reach, std::size_t length,
            std::vector<Copy>& copies) const;

 private:
  struct Posting {
    std::uint32_t kmer = 0;
    int window = 0;
  };

  void find_repeats(int window, std::span<const Base> reach, std::size_t length,
                    std::vector<Copy>& copies) const;
  void find_near_duplicates(int window, std::vector<Copy>& copies) const;
  [[nodiscard]] std::size_t filter_slot(std::uint64_t hash) const;

  std::vector<Fingerprint> fingerprints_;
  std::vector<Split> splits_;
  std::unordered_multimap<std::uint64_t, int> by_hash_;  // One window of each split at most.
  std::vector<bool> filter_;                             // Spares most look-ups in by_hash_.
  std::vector<Posting> postings_;  // Sorted; only of 21-mers that several windows share.
};

}  // namespace locusfit
