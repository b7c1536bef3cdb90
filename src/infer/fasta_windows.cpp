#include "infer/fasta_windows.hpp"

#include <fmt/core.h>

#include "core/error.hpp"
#include "core/text.hpp"

namespace locusfit {

Shard FastaWindows::read(std::size_t count) {
  Shard shard;
  for (FastaRecord record; shard.size() < count && fasta_.next_header(record);) {
    while (record.bases.size() <= window_ && fasta_.append_bases(record.bases)) continue;
    if (record.bases.size() != window_) refuse(record);
    shard.names.push_back(record.name);
    shard.bases.insert(shard.bases.end(), record.bases.begin(), record.bases.end());
    shard.tracks.finish_window();
  }
  return shard;
}

void FastaWindows::refuse(const FastaRecord& record) const {
  const bool shorter = record.bases.size() < window_;
  throw InputError(
      path_, record.line,
      fmt::format("{} has {} bases, but the model reads {}", excerpt(record.name),
                  shorter ? std::to_string(record.bases.size()) : "more", window_),
      shorter
          ? "extend it with flanking sequence, or pad it evenly with N"
          : "crop it around its centre, or scan the file with --genome in place of --sequences");
}

}  // namespace locusfit
