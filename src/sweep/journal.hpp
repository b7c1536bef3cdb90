#pragma once

#include <optional>

#include <nlohmann/json.hpp>

#include "store/json.hpp"

namespace locusfit {

/// Makes a file appear whole unless one of its name exists, and returns whether it did. It is safe
/// between the nodes of NFS and Lustre. Only if `durable` does it wait for the disk.
bool create_file(const fs::path& path, std::string_view content, bool durable);

/// One sequence of entries that many processes read and add to, with no lock and no server.
///
/// Entry n is a file named n, made by `create_file`. So of all that have read the same entries and
/// decide on the next, exactly one succeeds.
class Journal {
 public:
  explicit Journal(fs::path folder) : folder_(std::move(folder)) {}

  /// The entries that were read so far.
  [[nodiscard]] std::size_t size() const { return size_; }

  /// The next entry, if it exists yet. One that a power cut emptied reads as null.
  std::optional<Json> read();

  /// Writes the entry after those that were read. False if another process was first.
  [[nodiscard]] bool append(const Json& entry, bool durable);

 private:
  [[nodiscard]] fs::path next_path() const;

  fs::path folder_;
  std::size_t size_ = 0;
  bool next_exists_ = false;
};

}  // namespace locusfit
