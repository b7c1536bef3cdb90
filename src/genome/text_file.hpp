#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "core/files.hpp"
#include "core/text.hpp"
#include "genome/input_path.hpp"

struct BGZF;

namespace locusfit {

struct CloseBgzf {
  void operator()(BGZF* file) const;
};

/// The lines of a local text file or pipe: plain, gzip or bgzip. Line ends of any system are
/// removed, and so are byte-order marks, which joined files have in their middle.
class LineReader {
 public:
  static constexpr std::size_t longest_line = 1 << 20;

  /// More `threads` speed up bgzip only.
  explicit LineReader(fs::path path, int threads = 1);

  /// The next line, valid until the next call. Returns false at the end of the file.
  bool next(std::string_view& line);

  /// Like `next`, but gives a line longer than `longest_line` in pieces instead of refusing it.
  bool next_piece(std::string_view& piece);
  /// Whether the last piece was the first of its line.
  [[nodiscard]] bool began_line() const { return began_line_; }
  /// Refuses the line if that piece was not all of it.
  void require_whole_line() const;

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

}  // namespace locusfit
