#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "data_prep/fingerprint.hpp"
#include "store/dataset.hpp"

namespace locusfit {

enum class CopyKind { Repeat, ReverseComplement, NearDuplicate };

struct Copy {
  int window = 0;
  int other = 0;
  CopyKind kind = CopyKind::Repeat;

  auto operator<=>(const Copy&) const = default;
};

/// A set of keys that takes a few bits for each, and now and then claims one that it lacks. It
/// spares most look-ups in a larger, exact one.
class KeyFilter {
 public:
  explicit KeyFilter(std::size_t bits) : words_(bits / 64 + 1) {}

  void add(std::uint64_t key) { words_[word_of(key)] |= bits_of(key); }
  [[nodiscard]] bool may_hold(std::uint64_t key) const {
    return (~words_[word_of(key)] & bits_of(key)) == 0;
  }

 private:
  static std::uint64_t mixed(std::uint64_t key) { return key * SlidingHash::radix; }
  static std::uint64_t bits_of(std::uint64_t key) {
    return std::uint64_t{1} << (mixed(key) >> 20 & 63) | std::uint64_t{1}
                                                             << (mixed(key) >> 26 & 63);
  }
  [[nodiscard]] std::size_t word_of(std::uint64_t key) const {
    return (mixed(key) >> 32) * words_.size() >> 32;
  }

  std::vector<std::uint64_t> words_;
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

  void list_shared_kmers();
  void find_repeats(int window, std::span<const Base> reach, std::size_t length,
                    std::vector<Copy>& copies) const;
  void find_near_duplicates(int window, std::vector<Copy>& copies) const;

  std::vector<Fingerprint> fingerprints_;
  std::vector<Split> splits_;
  std::unordered_multimap<std::uint64_t, int> by_hash_;  // One window of each split at most.
  KeyFilter hashes_;
  KeyFilter shared_kmers_;
  std::vector<Posting> postings_;  // Sorted; only of 21-mers that several windows share.
};

}  // namespace locusfit
