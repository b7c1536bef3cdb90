#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "core/files.hpp"
#include "genome/chromosomes.hpp"
#include "genome/intervals.hpp"

namespace locusfit {

/// A local bigWig file. Use one object from one thread.
class BigWigReader {
 public:
  explicit BigWigReader(fs::path path);
  BigWigReader(const BigWigReader&) = delete;
  BigWigReader& operator=(const BigWigReader&) = delete;
  ~BigWigReader();

  [[nodiscard]] const Chromosomes& chromosomes() const { return chromosomes_; }

  /// Streams one of its chromosomes, a long interval perhaps in pieces. NaN becomes 0.
  void scan(int chromosome, const std::function<void(Interval)>& visit);

 private:
  struct File;

  fs::path path_;
  std::unique_ptr<File> file_;
  Chromosomes chromosomes_;
};

}  // namespace locusfit
