#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/files.hpp"

namespace locusfit {

/// The most that bigWig can address.
inline constexpr std::int64_t max_chromosome_length = 4'294'967'295;
inline constexpr int max_chromosomes = 2'000'000;
/// Bytes in the name of a chromosome or of a FASTA record.
inline constexpr std::size_t longest_name = 1000;

/// The names and lengths of a genome's chromosomes, in its order.
class Chromosomes {
 public:
  Chromosomes() = default;
  /// A length of 0 is an unknown one.
  Chromosomes(const std::vector<std::string>& names, const std::vector<std::int64_t>& lengths);

  /// Reads a chrom.sizes or .fai file.
  static Chromosomes read(const fs::path& path);

  /// Refuses a name that is taken or too long, and one chromosome too many, as a fault of the file
  /// `source` in that line, or as a whole if `line` is 0.
  void add(const std::string& name, std::int64_t length, const fs::path& source, std::size_t line);

  /// The index of the chromosome of this name or, failing that, of another spelling of it (chr2L
  /// and 2L, chrM and MT, any case). -1 if there is none.
  [[nodiscard]] int find(std::string_view name) const;

  [[nodiscard]] int size() const { return static_cast<int>(names_.size()); }
  [[nodiscard]] const std::string& name(int index) const { return names_[index]; }
  [[nodiscard]] std::int64_t length(int index) const { return lengths_[index]; }
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] const std::vector<std::int64_t>& lengths() const { return lengths_; }

 private:
  void append(const std::string& name, std::int64_t length);

  std::vector<std::string> names_;
  std::vector<std::int64_t> lengths_;
  std::unordered_multimap<std::size_t, int> by_spelling_;  // A hash of what spellings share.
};

}  // namespace locusfit
