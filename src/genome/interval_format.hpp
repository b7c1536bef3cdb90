#pragma once

#include <map>
#include <optional>
#include <string>

#include "genome/input_path.hpp"

namespace locusfit {

enum class IntervalFormat { Bed, BedGraph, Peaks, BigWig };

/// The format that a file's extension stands for, if any.
inline std::optional<IntervalFormat> interval_format(const fs::path& path) {
  using enum IntervalFormat;
  static const std::map<std::string, IntervalFormat> formats = {
      {".bed", Bed},          {".bedgraph", BedGraph}, {".bg", BedGraph}, {".bdg", BedGraph},
      {".narrowpeak", Peaks}, {".broadpeak", Peaks},   {".bw", BigWig},   {".bigwig", BigWig}};
  const auto found = formats.find(format_extension(path));
  return found == formats.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace locusfit
