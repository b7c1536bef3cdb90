#include "genome/text_file.hpp"

#include <fcntl.h>
#include <htslib/bgzf.h>
#include <htslib/hts_log.h>

#include <algorithm>
#include <mutex>
#include <utility>

#include "core/error.hpp"

namespace locusfit {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// By descriptor, since htslib would fetch a name that looks like a URL.
BGZF* open_bgzf(int descriptor, const char* mode) {
  static std::once_flag silenced;
  std::call_once(silenced, hts_set_log_level, HTS_LOG_OFF);
  return descriptor < 0 ? nullptr : bgzf_dopen(descriptor, mode);
}

bool is_bgzip(const BGZF& file) { return file.is_compressed && !file.is_gzip; }

}  // namespace

void CloseBgzf::operator()(BGZF* file) const { bgzf_close(file); }

LineReader::LineReader(fs::path path, int threads)
    : path_(std::move(path)), file_(open_bgzf(open_local(path_), "r")) {
  if (!file_) throw_damaged(path_);
  if (is_bgzip(*file_)) {
    // A file that is cut between two blocks lacks only its end marker. A pipe (2) cannot say yet.
    const int marker = bgzf_check_EOF(file_.get());
    if (marker <= 0) throw_damaged(path_);
    if (marker == 1 && threads > 1 && bgzf_mt(file_.get(), threads, 0) != 0) throw std::bad_alloc();
  }
  refill();
  refuse_foreign_format(path_, buffer_);
  if (buffer_.find('\0') != std::string::npos) {
    throw InputError(path_, "is not text", "save it as UTF-8 text, plain or gzipped");
  }
}

bool LineReader::refill() {
  constexpr std::size_t chunk = 1 << 16;
  buffer_.erase(0, std::exchange(position_, 0));
  const std::size_t kept = buffer_.size();
  buffer_.resize(kept + chunk);
  const auto read = file_->is_compressed ? bgzf_read : bgzf_raw_read;  // Which spares a copy.
  const ssize_t count = read(file_.get(), &buffer_[kept], chunk);
  const bool may_be_cut = count == 0 && is_bgzip(*file_) && file_->mt == nullptr;
  if (count < 0 || (may_be_cut && !file_->last_block_eof)) throw_damaged(path_);
  buffer_.resize(kept + count);
  if (after_return_ || buffer_.find('\r', kept) != std::string::npos) {
    std::size_t end = kept;
    for (const char letter : std::string_view(buffer_).substr(kept)) {
      if (letter != '\n' || !after_return_) buffer_[end++] = letter == '\r' ? '\n' : letter;
      after_return_ = letter == '\r';
    }
    buffer_.resize(end);
  }
  return count > 0;
}

bool LineReader::next_piece(std::string_view& piece) {
  std::size_t end = buffer_.find('\n', position_);
  bool more = true;
  while (end == std::string::npos && more && buffer_.size() - position_ <= longest_line) {
    const std::size_t searched = buffer_.size() - position_;
    more = refill();
    end = buffer_.find('\n', searched);
  }
  if (!more && buffer_.empty()) return false;
  piece = std::string_view(buffer_).substr(position_, end - position_);
  position_ = std::min(buffer_.size(), position_ + piece.size() + 1);
  began_line_ = std::exchange(ended_line_, end != std::string::npos || !more);
  if (!began_line_) return true;
  ++line_;
  if (piece.starts_with(byte_order_mark)) piece.remove_prefix(byte_order_mark.size());
  return true;
}

bool LineReader::next(std::string_view& line) {
  if (!next_piece(line)) return false;
  require_whole_line();
  return true;
}

void LineReader::require_whole_line() const {
  if (!ended_line_) fail("the line is longer than a megabyte", "check that this is the right file");
}

void LineReader::fail(const std::string& cause, const std::string& fix) const {
  throw InputError(path_, line_, cause, fix);
}

TextWriter::TextWriter(const fs::path& path) : path_(path), staged_(path) {
  const int descriptor = open(staged_.path().c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  file_.reset(open_bgzf(descriptor, has_gzip_extension(path) ? "w1" : "wu"));
  if (!file_) throw_write_error(path_);
}

void TextWriter::write(std::string_view text) {
  if (bgzf_write(file_.get(), text.data(), text.size()) < 0) throw_write_error(path_);
}

void TextWriter::publish() {
  if (bgzf_close(file_.release()) != 0) throw_write_error(path_);
  staged_.publish();
}

}  // namespace locusfit
