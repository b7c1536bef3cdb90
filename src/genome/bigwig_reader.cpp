#include "genome/bigwig_reader.hpp"

#include <bigWig.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "core/error.hpp"
#include "genome/text_file.hpp"

namespace locusfit {
namespace {

[[noreturn]] void throw_damaged(const fs::path& path) {
  throw InputError(path, "is cut short or damaged", "copy or download it again");
}

/// libBigWig crashes on a file that is cut short. A whole one ends as it begins, from version 4 on.
void require_whole(const fs::path& path) {
  struct {
    std::uint32_t magic = 0;
    std::uint16_t version = 0;
  } head;
  std::uint32_t tail = 0;
  const int descriptor = open_local(path);
  const off_t size = lseek(descriptor, 0, SEEK_END);
  const bool read = pread(descriptor, &head, sizeof head, 0) == sizeof head &&
                    pread(descriptor, &tail, sizeof tail, size - sizeof tail) == sizeof tail;
  close(descriptor);
  if (!read || head.magic != BIGWIG_MAGIC) {
    throw InputError(path, "is not a bigWig file", "give it the extension of its format");
  }
  if (head.version >= 4 && tail != BIGWIG_MAGIC) throw_damaged(path);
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
    if (list.chrom[index] == nullptr) throw_damaged(path_);
    chromosomes_.add(list.chrom[index], list.len[index]);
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
