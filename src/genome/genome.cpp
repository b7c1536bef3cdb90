#include "genome/genome.hpp"

#include <algorithm>
#include <utility>

#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "genome/fasta.hpp"

namespace locusfit {
namespace {

using Json = nlohmann::json;

/// Moves the bases into the file, two a byte with the first in its low half. An odd one stays.
void store_pairs(std::vector<Base>& bases, ScratchFile& file) {
  std::vector<std::uint8_t> pairs(bases.size() / 2);
  std::uint8_t* const out = pairs.data();
  const Base* const in = bases.data();
  for (std::size_t pair = 0, count = pairs.size(); pair < count; ++pair) {
    out[pair] = in[2 * pair] | in[2 * pair + 1] << 4;
  }
  file.append(std::as_bytes(std::span(pairs)));
  bases.erase(bases.begin(), bases.begin() + 2 * pairs.size());
}

void unpack_pairs(std::span<const std::uint8_t> pairs, Base* bases) {
  for (const std::uint8_t pair : pairs) {
    *bases++ = pair & 15;
    *bases++ = pair >> 4;
  }
}

Json unpack_fasta(const fs::path& path, int threads, ScratchFile& file) {
  Chromosomes chromosomes;
  FastaReader reader(path, threads);
  std::vector<Base> bases;
  for (FastaRecord record; reader.next_header(record);) {
    std::int64_t length = 0;
    for (std::size_t before = bases.size(); reader.append_bases(bases); before = bases.size()) {
      length += bases.size() - before;
      if (length > max_chromosome_length) {
        throw InputError(path, record.line, "the chromosome has 2^32 bases or more", "split it");
      }
      if (bases.size() >= 1 << 17) store_pairs(bases, file);
    }
    chromosomes.add(record.name, length, path, record.line);
  }
  bases.push_back(unknown_base);
  store_pairs(bases, file);
  return {chromosomes.names(), chromosomes.lengths(), reader.unknown_bases()};
}

}  // namespace

Genome::Genome(Chromosomes chromosomes) : chromosomes_(std::move(chromosomes)), offsets_{0} {
  for (const std::int64_t length : chromosomes_.lengths()) {
    offsets_.push_back(offsets_.back() + length);
  }
}

Genome Genome::read(const fs::path& fasta, const Workspace& workspace, int threads) {
  auto parts = workspace.unpack("genome", [&](ScratchFile& file) {
    std::string description;
    if (workspace.rank == 0) Json::to_msgpack(unpack_fasta(fasta, threads, file), description);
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
  const std::span<Base> known = bases.subspan(first - start, end - first);
  const std::int64_t place = offsets_[chromosome] + first;
  const std::size_t odd = place % 2;
  std::vector<std::uint8_t> pairs((odd + known.size() + 1) / 2);
  bases_->read(place / 2, std::as_writable_bytes(std::span(pairs)));
  if (odd == 1) known.front() = pairs.front() >> 4;
  unpack_pairs(std::span(pairs).subspan(odd, (known.size() - odd) / 2), known.data() + odd);
  if ((odd + known.size()) % 2 == 1) known.back() = pairs.back() & 15;
}

std::vector<Base> Genome::fetch(int chromosome, std::int64_t start, std::int64_t end) const {
  std::vector<Base> bases(end - start);
  fetch(chromosome, start, bases);
  return bases;
}

}  // namespace locusfit
