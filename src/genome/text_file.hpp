#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/files.hpp"

struct BGZF;

namespace locusfit {

struct CloseBgzf {
  void operator()(BGZF* file) const;
};

/// The lines of a local text file or pipe: plain, gzip or bgzip. Line ends of any system and a
/// byte-order mark are removed.
class LineReader {
 public:
  static constexpr std::size_t longest_line = 1 << 20;

  explicit LineReader(fs::path path);

  /// The next line, valid until the next call. Returns false at the end of the file.
  bool next(std::string_view& line);

  /// Like `next`, but gives a line longer than `longest_line` in pieces instead of refusing it.
  bool next_piece(std::string_view& piece);
  /// Whether the last piece was the first of its line.
  [[nodiscard]] bool began_line() const { return began_line_; }

  [[nodiscard]] const fs::path& path() const { return path_; }
  [[nodiscard]] std::size_t line_number() const { return line_; }

  /// Throws an InputError that names the current line.
  [[noreturn]] void fail(const std::string& cause, const std::string& fix) const;

 private:
  bool refill();

  fs::path path_;
  std::unique_ptr<BGZF, CloseBgzf> file_;
  std::string buffer_;
  std::size_t position_ = 0;  // Of the first byte of buffer_ that is not yet given out.
  std::size_t line_ = 0;
  bool began_line_ = true;
  bool ended_line_ = true;
  bool after_return_ = false;  // The last byte read was a carriage return.
};

/// Writes a text file that appears whole or not at all: bgzip if its name ends in ".gz".
class TextWriter {
 public:
  explicit TextWriter(const fs::path& path);

  void write(std::string_view text);
  void publish();

 private:
  fs::path path_;
  StagedPath staged_;
  std::unique_ptr<BGZF, CloseBgzf> file_;
};

/// Refuses a path that is not a readable file on this machine, without opening it.
void require_local(const fs::path& path);

/// Opens a local file for reading and returns its descriptor, which the caller closes.
int open_local(const fs::path& path);

/// In lower case, without ".gz" or ".bgz": ".bedgraph" for "a.bedGraph.gz".
std::string format_extension(const fs::path& path);
/// The file's name without those extensions: "H2A.Z" for "tracks/H2A.Z.bedGraph.gz".
std::string format_stem(const fs::path& path);

std::string lower_case(std::string_view text);
/// Without the spaces and tabs around it.
std::string_view trimmed(std::string_view text);
/// A piece of a user's file, for a message: in quotes, cut short, and without control characters.
std::string excerpt(std::string_view text);
/// "a, b, c and 7 more", for a message.
std::string list_some(const std::vector<std::string>& items, std::size_t most = 5);

}  // namespace locusfit
