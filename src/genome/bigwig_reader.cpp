#include "genome/bigwig_reader.hpp"

#include <bigWig.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
#include <utility>

#include <fmt/core.h>

#include "core/error.hpp"
#include "genome/input_path.hpp"

namespace locusfit {
namespace {

/// Reads the little-endian fields of a file, which is damaged if it ends before one.
class Fields {
 public:
  explicit Fields(const fs::path& path) : path_(&path), file_(path, std::ios::binary) {}

  template <typename T>
  T at(std::uint64_t offset) {
    T field{};
    if (!file_.seekg(offset).read(reinterpret_cast<char*>(&field), sizeof field)) {
      throw_damaged(*path_);
    }
    return field;
  }

  void require(bool sound) const {
    if (!sound) throw_damaged(*path_);
  }

 private:
  const fs::path* path_;
  std::ifstream file_;
};

/// libBigWig uses the numbers in the tree of chromosome names as indices and offsets, unchecked.
void require_sound_names(Fields& file, std::uint64_t tree) {
  const std::uint64_t key_bytes = file.at<std::uint32_t>(tree + 8);
  const auto count = file.at<std::uint64_t>(tree + 16);
  file.require(key_bytes <= longest_name && count <= max_chromosomes);
  std::vector<bool> seen(count);
  std::vector<std::uint64_t> nodes = {tree + 32};
  for (std::size_t next = 0; next < nodes.size(); ++next) {
    const std::uint64_t node = nodes[next];
    const bool is_leaf = file.at<std::uint8_t>(node) != 0;
    const int entries = file.at<std::uint16_t>(node + 2);
    for (int entry = 0; entry < entries; ++entry) {
      const auto payload = file.at<std::uint64_t>(node + 4 + entry * (key_bytes + 8) + key_bytes);
      const std::uint32_t index = payload;
      file.require(is_leaf ? index < count && !seen[index] : nodes.size() <= count + 8);
      if (is_leaf) seen[index] = true;
      if (!is_leaf) nodes.push_back(payload);
    }
  }
  file.require(std::ranges::count(seen, false) == 0);
}

/// libBigWig crashes on a file that is cut short. A whole one ends as it begins, from version 4 on.
void require_whole(const fs::path& path) {
  require_local(path);
  const std::uint64_t size = fs::is_regular_file(path) ? fs::file_size(path) : 0;
  const auto refuse = [&] {
    throw InputError(path, "is not a bigWig file",
                     "unpack it if it is gzipped, or give it the extension of its format");
  };
  if (size < 8) refuse();
  Fields file(path);
  if (file.at<std::uint32_t>(0) != BIGWIG_MAGIC) {
    const auto head = file.at<std::array<char, 8>>(0);
    refuse_foreign_format(path, {head.data(), head.size()});
    refuse();
  }
  file.require(file.at<std::uint16_t>(4) < 4 || file.at<std::uint32_t>(size - 4) == BIGWIG_MAGIC);
  const std::uint64_t zoom_levels = file.at<std::uint16_t>(6);
  const auto summary = file.at<std::uint64_t>(44);
  file.require(64 + 24 * zoom_levels < size && summary < size - 40);
  require_sound_names(file, file.at<std::uint64_t>(8));
}

}  // namespace

struct BigWigReader::File {
  std::unique_ptr<bigWigFile_t, decltype(&bwClose)> handle{nullptr, bwClose};
};

BigWigReader::BigWigReader(fs::path path) : path_(std::move(path)), file_(new File) {
  require_whole(path_);
  // An absolute path, since libBigWig would fetch a name that looks like a URL.
  file_->handle.reset(bwOpen(fs::absolute(path_).c_str(), nullptr, "r"));
  if (!file_->handle) throw_damaged(path_);
  const chromList_t& list = *file_->handle->cl;
  for (std::int64_t index = 0; index < list.nKeys; ++index) {
    chromosomes_.add(list.chrom[index], list.len[index], path_, 0);
  }
}

BigWigReader::~BigWigReader() = default;

void BigWigReader::scan(int chromosome, const std::function<void(Interval)>& visit) {
  constexpr std::int64_t step = 1 << 20;  // Bounds the memory for a value at every base.
  if (file_->handle->idx == nullptr || file_->handle->idx->nItems == 0) return;
  const std::string& name = chromosomes_.name(chromosome);
  for (std::int64_t start = 0; start < chromosomes_.length(chromosome); start += step) {
    const std::int64_t end = std::min(start + step, chromosomes_.length(chromosome));
    const std::unique_ptr<bwOverlappingIntervals_t, decltype(&bwDestroyOverlappingIntervals)> found(
        bwGetOverlappingIntervals(file_->handle.get(), name.c_str(), start, end),
        bwDestroyOverlappingIntervals);
    if (!found) throw_damaged(path_);
    for (std::uint32_t index = 0; index < found->l; ++index) {
      const float value = found->value[index];
      if (found->end[index] < found->start[index]) throw_damaged(path_);
      if (std::isinf(value)) {
        throw InputError(path_, fmt::format("is infinite at {}:{}", name, found->start[index]),
                         "replace infinite values, for instance by adding a pseudocount");
      }
      visit({chromosome, std::max<std::int64_t>(found->start[index], start),
             std::min<std::int64_t>(found->end[index], end), std::isnan(value) ? 0 : value});
    }
  }
}

}  // namespace locusfit
