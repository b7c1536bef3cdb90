#include "genome/text_file.hpp"

#include <fcntl.h>
#include <htslib/bgzf.h>
#include <htslib/hts_log.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <mutex>
#include <system_error>
#include <utility>

#include <fmt/format.h>

#include "core/error.hpp"

namespace locusfit {
namespace {

/// By descriptor, since htslib would fetch a name that looks like a URL.
BGZF* open_bgzf(int descriptor, const char* mode) {
  static std::once_flag silenced;
  std::call_once(silenced, hts_set_log_level, HTS_LOG_OFF);
  return descriptor < 0 ? nullptr : bgzf_dopen(descriptor, mode);
}

[[noreturn]] void throw_damaged(const fs::path& path) {
  throw InputError(path, "is cut short or damaged", "copy, download or compress it again");
}

[[noreturn]] void throw_unreadable(const fs::path& path) {
  const std::string cause = std::generic_category().message(errno);
  const bool is_url = path.string().find("://") != std::string::npos;
  throw InputError(path, cause,
                   is_url ? "download it first: only local files are read" : "check the path");
}

bool is_bgzip(const BGZF& file) { return file.is_compressed && !file.is_gzip; }

fs::path without_compression(const fs::path& path) {
  const std::string extension = lower_case(path.extension().string());
  return extension == ".gz" || extension == ".bgz" ? path.stem() : path.filename();
}

}  // namespace

void CloseBgzf::operator()(BGZF* file) const { bgzf_close(file); }

LineReader::LineReader(fs::path path)
    : path_(std::move(path)), file_(open_bgzf(open_local(path_), "r")) {
  if (!file_) throw_damaged(path_);
  // A bgzip file that is cut between two blocks lacks only its end marker.
  if (is_bgzip(*file_) && bgzf_check_EOF(file_.get()) <= 0) {
    throw_damaged(path_);
  }
  refill();
  if (buffer_.find('\0') != std::string::npos) {
    throw InputError(path_, "is not text: it is binary, UTF-16, or compressed other than by gzip",
                     "save it as UTF-8 text, plain or gzipped");
  }
  if (buffer_.starts_with("\xEF\xBB\xBF")) position_ = 3;
}

bool LineReader::refill() {
  constexpr std::size_t chunk = 1 << 16;
  buffer_.erase(0, std::exchange(position_, 0));
  const std::size_t kept = buffer_.size();
  buffer_.resize(kept + chunk);
  const ssize_t count = bgzf_read(file_.get(), &buffer_[kept], chunk);
  // In a pipe, the end marker cannot be looked for in advance.
  if (count < 0 || (count == 0 && is_bgzip(*file_) && !file_->last_block_eof)) throw_damaged(path_);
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
  if (began_line_) ++line_;
  return true;
}

bool LineReader::next(std::string_view& line) {
  if (!next_piece(line)) return false;
  if (!ended_line_) fail("the line is longer than a megabyte", "check that this is the right file");
  return true;
}

void LineReader::fail(const std::string& cause, const std::string& fix) const {
  throw InputError(path_, line_, cause, fix);
}

TextWriter::TextWriter(const fs::path& path) : path_(path), staged_(path) {
  const int descriptor = open(staged_.path().c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  file_.reset(open_bgzf(descriptor, without_compression(path) == path.filename() ? "wu" : "w1"));
  if (!file_) throw_write_error(path_);
}

void TextWriter::write(std::string_view text) {
  if (bgzf_write(file_.get(), text.data(), text.size()) < 0) throw_write_error(path_);
}

void TextWriter::publish() {
  if (bgzf_close(file_.release()) != 0) throw_write_error(path_);
  staged_.publish();
}

void require_local(const fs::path& path) {
  if (access(path.c_str(), R_OK) != 0) throw_unreadable(path);
  if (fs::is_directory(path)) throw InputError(path, "is a folder", "name a file");
}

int open_local(const fs::path& path) {
  require_local(path);
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) throw_unreadable(path);
  return descriptor;
}

std::string format_extension(const fs::path& path) {
  return lower_case(without_compression(path).extension().string());
}

std::string format_stem(const fs::path& path) { return without_compression(path).stem(); }

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = std::tolower(static_cast<unsigned char>(letter));
  return lower;
}

std::string_view trimmed(std::string_view text) {
  while (text.starts_with(' ') || text.starts_with('\t')) text.remove_prefix(1);
  while (text.ends_with(' ') || text.ends_with('\t')) text.remove_suffix(1);
  return text;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::string shown(text.substr(0, longest));
  std::ranges::replace_if(shown, [](unsigned char letter) { return letter < ' '; }, ' ');
  return "'" + shown + (text.size() > longest ? "...'" : "'");
}

std::string list_some(const std::vector<std::string>& items, std::size_t most) {
  const auto shown = std::min(items.size(), most);
  std::string list = fmt::format("{}", fmt::join(items.begin(), items.begin() + shown, ", "));
  if (shown < items.size()) list += fmt::format(" and {} more", items.size() - shown);
  return list;
}

}  // namespace locusfit
