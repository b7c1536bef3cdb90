#pragma once

#include "genome/fasta.hpp"
#include "store/dataset.hpp"

namespace locusfit {

/// Reads a FASTA file whose records are each as long as a model's window.
class FastaWindows {
 public:
  FastaWindows(const fs::path& path, int window) : path_(path), fasta_(path), window_(window) {}

  /// Up to `count` windows, with their names and no flanks; none at the end of the file.
  Shard read(std::size_t count);

 private:
  [[noreturn]] void refuse(const FastaRecord& record) const;

  fs::path path_;
  FastaReader fasta_;
  std::size_t window_;
};

}  // namespace locusfit
