#include "genome/bigwig_writer.hpp"

#include <zlib.h>

#include <algorithm>
#include <bit>
#include <fstream>
#include <functional>
#include <limits>
#include <numeric>
#include <utility>

#include "core/thread_pool.hpp"
#include "genome/scratch_file.hpp"

namespace locusfit {
namespace {

static_assert(std::endian::native == std::endian::little);

using U16 = std::uint16_t;
using U32 = std::uint32_t;
using U64 = std::uint64_t;

constexpr U32 file_magic = 0x888FFC26;
constexpr U32 chromosome_tree_magic = 0x78CA8C91;
constexpr U32 index_magic = 0x2468ACE0;
constexpr U32 block_items = 4096;
constexpr U32 node_items = 256;
constexpr std::size_t header_bytes = 64;
constexpr std::size_t zoom_header_bytes = 24;
constexpr std::size_t summary_bytes = 40;
constexpr U32 zoom_item_bytes = 32;

template <typename... Fields>
std::string pack(Fields... fields) {
  std::string bytes;
  (bytes.append(reinterpret_cast<const char*>(&fields), sizeof fields), ...);
  return bytes;
}

/// Both of the format's trees: the root first, and each level's nodes in order. `key(items)`
/// describes a range of items, and `payload(item)` follows the key of a single one.
std::string pack_tree(std::size_t count, U64 offset, const std::function<std::string(Range)>& key,
                      const std::function<std::string(std::size_t)>& payload) {
  if (count == 0) return pack(U16{1}, U16{0});
  std::size_t span = 1;  // Items below one entry of the current level.
  while (span * node_items < count) span *= node_items;
  const std::size_t key_bytes = key({0, 1}).size();
  const auto level_bytes = [&](std::size_t entries, std::size_t level_span) {
    const std::size_t entry_bytes = key_bytes + (level_span == 1 ? payload(0).size() : sizeof(U64));
    return entries * entry_bytes + (entries + node_items - 1) / node_items * 4;
  };
  std::string tree;
  for (; span > 0; span /= node_items) {
    const std::size_t entries = (count + span - 1) / span;
    const U64 children = offset + tree.size() + level_bytes(entries, span);
    for (std::size_t entry = 0; entry < entries; ++entry) {
      if (entry % node_items == 0) {
        tree += pack(U16{span == 1}, U16(std::min<std::size_t>(node_items, entries - entry)));
      }
      tree += key({entry * span, std::min(count, (entry + 1) * span)});
      tree += span == 1 ? payload(entry)
                        : pack(U64{children + entry * level_bytes(node_items, span / node_items)});
    }
  }
  return tree;
}

std::string pack_chromosomes(const Chromosomes& chromosomes, U64 offset) {
  std::vector<int> order(chromosomes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int index) { return chromosomes.name(index); });
  std::size_t width = 1;
  for (const std::string& name : chromosomes.names()) width = std::max(width, name.size());
  const std::string head =
      pack(chromosome_tree_magic, node_items, U32(width), U32{8}, U64{order.size()}, U64{0});
  const auto key = [&](Range items) {
    const std::string& name = chromosomes.name(order[items.begin]);
    return name + std::string(width - name.size(), '\0');
  };
  return head + pack_tree(order.size(), offset + head.size(), key, [&](std::size_t item) {
           return pack(U32(order[item]), U32(chromosomes.length(order[item])));
         });
}

struct Summary {
  U64 bases = 0;
  double least = std::numeric_limits<double>::infinity();
  double most = -least;
  double sum = 0;
  double squares = 0;

  void add(std::int64_t length, double value) {
    bases += length;
    least = std::min(least, value);
    most = std::max(most, value);
    sum += value * static_cast<double>(length);
    squares += value * value * static_cast<double>(length);
  }
};

/// The scores, or one zoom level: compressed blocks of items, kept in scratch until the end.
class Level {
 public:
  Level(const fs::path& folder, U32 reduction)
      : reduction_(reduction), file_(ScratchFile::unnamed(folder)) {}

  [[nodiscard]] U32 reduction() const { return reduction_; }

  void add(Interval rest) {
    if (reduction_ == 1) return add_item(rest, pack(U32(rest.start), U32(rest.end), rest.value));
    while (rest.start < rest.end) {
      const std::int64_t bin = rest.start / reduction_;
      if (bin_.chromosome != rest.chromosome || bin_.start / reduction_ != bin) finish_bin();
      if (summary_.bases == 0) bin_ = rest;
      bin_.end = std::min(rest.end, (bin + 1) * reduction_);
      summary_.add(bin_.end - rest.start, rest.value);
      rest.start = bin_.end;
    }
  }

  /// Writes the blocks and then their index. Returns where each starts.
  std::pair<U64, U64> write(std::ostream& out) {
    finish_bin();
    finish_block();
    const U64 start = out.tellp();
    out << (reduction_ == 1 ? pack(U64{blocks_.size()}) : pack(U32(all_items_)));
    const U64 first_block = out.tellp();
    for (const Block& block : blocks_) {
      buffer_.resize(block.bytes);
      file_->read(block.offset, std::as_writable_bytes(std::span(buffer_)));
      out << buffer_;
    }
    const auto key = [&](Range some) {
      if (some.size() == 0) return pack(U64{0}, U64{0});
      const Block& first = blocks_[some.begin];
      const Block& last = blocks_[some.end - 1];
      return pack(first.chromosome, first.start, last.chromosome, last.end);
    };
    const U64 index = out.tellp();
    out << pack(index_magic, node_items, U64{blocks_.size()}) << key({0, blocks_.size()})
        << pack(index, block_items, U32{0});
    out << pack_tree(blocks_.size(), out.tellp(), key, [&](std::size_t block) {
      return pack(U64{first_block + blocks_[block].offset}, U64{blocks_[block].bytes});
    });
    return {start, index};
  }

 private:
  struct Block {
    U32 chromosome = 0;
    U32 start = 0;
    U32 end = 0;
    U32 bytes = 0;
    U64 offset = 0;
  };

  void finish_bin() {
    const auto [bases, least, most, sum, squares] = std::exchange(summary_, {});
    if (bases == 0) return;
    add_item(bin_, pack(U32(bin_.chromosome), U32(bin_.start), U32(bin_.end), U32(bases),
                        float(least), float(most), float(sum), float(squares)));
  }

  void add_item(const Interval& place, const std::string& item) {
    if (items_ == block_items || U32(place.chromosome) != block_.chromosome) finish_block();
    if (items_++ == 0) block_ = {U32(place.chromosome), U32(place.start)};
    block_.end = place.end;
    buffer_ += item;
  }

  void finish_block() {
    if (items_ == 0) return;
    if (reduction_ == 1) {  // A section of type 1, bedGraph, has no step or span.
      buffer_.insert(0, pack(block_.chromosome, block_.start, block_.end, U64{0}, U16{1}, items_));
    }
    uLongf bytes = compressBound(buffer_.size());
    std::vector<Bytef> compressed(bytes);
    if (compress2(compressed.data(), &bytes, reinterpret_cast<const Bytef*>(buffer_.data()),
                  buffer_.size(), Z_BEST_SPEED) != Z_OK) {
      throw std::bad_alloc();
    }
    block_.bytes = bytes;
    block_.offset = file_->append(std::as_bytes(std::span(compressed).first(bytes)));
    blocks_.push_back(block_);
    all_items_ += std::exchange(items_, 0);
    buffer_.clear();
  }

  U32 reduction_;  // Bases in a bin; 1 for the scores themselves.
  std::unique_ptr<ScratchFile> file_;
  std::vector<Block> blocks_;
  U64 all_items_ = 0;
  Block block_;  // The open one, with its items.
  U16 items_ = 0;
  std::string buffer_;
  Interval bin_;  // What the open bin covers so far.
  Summary summary_;
};

class BigWigWriter : public ScoreWriter {
 public:
  BigWigWriter(const fs::path& path, Chromosomes chromosomes)
      : path_(path), staged_(path), chromosomes_(std::move(chromosomes)) {
    for (const U32 bits : {0, 8, 10, 12, 14, 16, 18, 20, 22}) {
      levels_.emplace_back(staged_.path().parent_path(), U32{1} << bits);
    }
  }

  void add(const Interval& scored) override {
    summary_.add(scored.end - scored.start, scored.value);
    for (Level& level : levels_) level.add(scored);
  }

  void publish() override {
    const U64 summary = header_bytes + (levels_.size() - 1) * zoom_header_bytes;
    const U64 names = summary + summary_bytes;
    if (summary_.bases == 0) summary_ = {0, 0, 0};
    std::ofstream out(staged_.path(), std::ios::binary);
    out << std::string(summary, '\0') << pack(summary_) << pack_chromosomes(chromosomes_, names);
    std::string head;
    for (Level& level : levels_) {
      const auto [data, index] = level.write(out);
      head += level.reduction() > 1
                  ? pack(level.reduction(), U32{0}, data, index)
                  : pack(file_magic, U16{4}, U16(levels_.size() - 1), names, data, index, U32{0},
                         U64{0}, summary, block_items * zoom_item_bytes, U64{0});
    }
    out << pack(file_magic);
    out.seekp(0) << head;
    out.close();
    if (!out) throw_write_error(path_);
    staged_.publish();
  }

 private:
  fs::path path_;
  StagedPath staged_;
  Chromosomes chromosomes_;
  std::vector<Level> levels_;
  Summary summary_;
};

}  // namespace

std::unique_ptr<ScoreWriter> create_bigwig(const fs::path& path, const Chromosomes& chromosomes) {
  return std::make_unique<BigWigWriter>(path, chromosomes);
}

}  // namespace locusfit
