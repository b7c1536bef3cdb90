#include "genome/genome.hpp"

#include <algorithm>
#include <utility>

#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "genome/fasta.hpp"

namespace locusfit {
namespace {

using Json = nlohmann::json;

Json unpack_fasta(const fs::path& path, ScratchFile& file) {
  Chromosomes chromosomes;
  FastaReader reader(path);
  for (FastaRecord record; reader.next_header(record);) {
    std::int64_t length = 0;
    for (bool more = true; more;) {
      more = reader.append_bases(record.bases);
      if (more && record.bases.size() < 1 << 18) continue;
      file.append(std::as_bytes(std::span(record.bases)));
      length += std::ssize(record.bases);
      record.bases.clear();
    }
    if (length > max_chromosome_length) {
      throw InputError(path, record.line, "the chromosome has 2^32 bases or more", "split it");
    }
    chromosomes.add(record.name, length, path, record.line);
  }
  return {chromosomes.names(), chromosomes.lengths(), reader.unknown_bases()};
}

}  // namespace

Genome::Genome(Chromosomes chromosomes) : chromosomes_(std::move(chromosomes)), offsets_{0} {
  for (const std::int64_t length : chromosomes_.lengths()) {
    offsets_.push_back(offsets_.back() + length);
  }
}

Genome Genome::read(const fs::path& fasta, const Workspace& workspace) {
  auto parts = workspace.unpack("genome", [&](ScratchFile& file) {
    std::string description;
    if (workspace.rank == 0) Json::to_msgpack(unpack_fasta(fasta, file), description);
    return description;
  });
  const Json found = Json::from_msgpack(parts.front().description);
  Genome genome(Chromosomes(found[0], found[1]));
  genome.unknown_bases_ = found[2];
  genome.bases_ = std::move(parts.front().file);
  return genome;
}

void Genome::fetch(int chromosome, std::int64_t start, std::span<Base> bases) const {
  std::ranges::fill(bases, unknown_base);
  const std::int64_t first = std::max<std::int64_t>(start, 0);
  const std::int64_t end = std::min(start + std::ssize(bases), chromosomes_.length(chromosome));
  if (!has_sequence() || first >= end) return;
  bases_->read(offsets_[chromosome] + first,
               std::as_writable_bytes(bases.subspan(first - start, end - first)));
}

std::vector<Base> Genome::fetch(int chromosome, std::int64_t start, std::int64_t end) const {
  std::vector<Base> bases(end - start);
  fetch(chromosome, start, bases);
  return bases;
}

}  // namespace locusfit
