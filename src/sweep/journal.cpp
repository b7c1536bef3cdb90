#include "sweep/journal.hpp"

#include <unistd.h>

#include <fstream>
#include <sstream>

#include "core/error.hpp"
#include "core/log.hpp"

namespace locusfit {

bool create_file(const fs::path& path, std::string_view content, bool durable) {
  const StagedPath staged(path);
  if (durable) {
    write_file(staged.path(), content);
  } else {
    std::ofstream file(staged.path(), std::ios::binary);
    file << content;
    file.close();
    if (!file) throw_write_error(path);
  }
  if (link(staged.path().c_str(), path.c_str()) == 0) return true;
  const int cause = errno;
  if (fs::hard_link_count(staged.path()) == 2) return true;  // NFS lost the reply.
  if (cause == EEXIST) return false;
  errno = cause;
  throw_write_error(path);
}

fs::path Journal::next_path() const { return folder_ / fmt::format("{:07}.json", size_ + 1); }

std::optional<Json> Journal::read() {
  const fs::path path = next_path();
  std::ifstream file(path);
  if (!file && errno == ENOENT && !next_exists_) return std::nullopt;
  // NFS remembers "no such file" for up to a minute. Opening the folder makes it ask again.
  for (const Stopwatch clock; !file && errno == ENOENT && clock.seconds() < 120;) {
    nap({}, 0.05);
    const fs::directory_iterator opened(folder_);
    file.open(path);
  }
  if (!file) throw InputError(path, std::generic_category().message(errno), "check the folder");

  std::ostringstream content;
  content << file.rdbuf();
  const std::string text = std::move(content).str();
  Json entry = text[0] == '\0' ? Json() : Json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (entry.is_discarded()) {
    throw InputError(path, "is damaged", "empty this file, and what it recorded is done again");
  }
  ++size_;
  next_exists_ = false;
  return entry;
}

bool Journal::append(const Json& entry, bool durable) {
  const bool first = create_file(next_path(), json_text(entry), durable);
  next_exists_ = true;
  return first;
}

}  // namespace locusfit
