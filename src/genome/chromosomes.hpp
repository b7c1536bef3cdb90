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

/// The names and lengths of a genome's chromosomes, in its order.
class Chromosomes {
 public:
  Chromosomes() = default;
  /// A length of 0 is an unknown one.
  Chromosomes(const std::vector<std::string>& names, const std::vector<std::int64_t>& lengths);

  /// Reads a chrom.sizes or .fai file.
  static Chromosomes read(const fs::path& path);

  /// Returns false, having added nothing, if exactly this name is taken.
  bool add(const std::string& name, std::int64_t length);

  /// The index of the chromosome of this name or, failing that, of another spelling of it (chr2L
  /// and 2L, chrM and MT, any case). -1 if there is none.
  [[nodiscard]] int find(std::string_view name) const;

  [[nodiscard]] int size() const { return static_cast<int>(names_.size()); }
  [[nodiscard]] const std::string& name(int index) const { return names_[index]; }
  [[nodiscard]] std::int64_t length(int index) const { return lengths_[index]; }
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] const std::vector<std::int64_t>& lengths() const { return lengths_; }

 private:
  std::vector<std::string> names_;
  std::vector<std::int64_t> lengths_;
  std::unordered_map<std::string, int> by_name_;
  std::unordered_map<std::string, int> by_any_spelling_;  // -1 where two chromosomes share one.
};

}  // namespace locusfit
