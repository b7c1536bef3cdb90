#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/files.hpp"

namespace locusfit {

/// A record's first five columns.
struct VcfSite {
  std::string chromosome;
  std::int64_t position = 0;  // From 1.
  std::string id;
  std::vector<std::string> alleles;  // REF, and then each ALT. Bases are in upper case.
};

/// Whether an allele is spelt out in IUPAC letters, as opposed to <DEL>, * or a breakend.
bool is_spelt_out(const std::string& allele);

/// Streams a local BCF file (by its extension) or VCF file: plain or gzipped, sorted or not, with
/// or without its header.
class VcfReader {
 public:
  explicit VcfReader(const fs::path& path);
  VcfReader(const VcfReader&) = delete;
  VcfReader& operator=(const VcfReader&) = delete;
  ~VcfReader();

  /// Returns false at the end of the file.
  bool next(VcfSite& site);

  /// Throws an InputError that names the last site's line, or in a BCF file its number.
  [[noreturn]] void fail(const std::string& cause, const std::string& fix) const;

 private:
  struct Source;

  bool next_binary();
  bool next_text();

  fs::path path_;
  std::unique_ptr<Source> source_;
  std::size_t sites_ = 0;
};

}  // namespace locusfit
