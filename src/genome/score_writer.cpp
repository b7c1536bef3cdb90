#include "genome/score_writer.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "core/error.hpp"
#include "genome/bigwig_writer.hpp"
#include "genome/interval_format.hpp"
#include "genome/text_file.hpp"

namespace locusfit {
namespace {

/// Joins neighbours into one row: those of equal score in a bedGraph, and all that reach the
/// threshold in a BED file.
class TextScores : public ScoreWriter {
 public:
  TextScores(const fs::path& path, Chromosomes chromosomes, std::optional<float> threshold)
      : file_(path), chromosomes_(std::move(chromosomes)), threshold_(threshold) {}

  void add(const Interval& scored) override {
    if (threshold_ && scored.value < *threshold_) return;
    if (threshold_ && row_.start < row_.end && row_.meets(scored)) {
      row_.end = scored.end;
      row_.value = std::max(row_.value, scored.value);
    } else if (!row_.absorb(scored)) {
      write_row();
      row_ = scored;
    }
  }

  void publish() override {
    write_row();
    file_.publish();
  }

 private:
  void write_row() {
    if (row_.start == row_.end) return;
    const auto& [chromosome, start, end, value] = row_;
    const std::string& name = chromosomes_.name(chromosome);
    // A call's name is its best score, and its BED score is that in thousandths.
    file_.write(threshold_ ? fmt::format("{}\t{}\t{}\t{}\t{}\n", name, start, end, value,
                                         std::clamp(std::lround(value * 1000), 0L, 1000L))
                           : fmt::format("{}\t{}\t{}\t{}\n", name, start, end, value));
  }

  TextWriter file_;
  Chromosomes chromosomes_;
  std::optional<float> threshold_;
  Interval row_;
};

}  // namespace

ScoreFormat score_format(const fs::path& path) {
  const auto format = interval_format(path);
  if (format == IntervalFormat::Bed) return ScoreFormat::Bed;
  if (format == IntervalFormat::BedGraph) return ScoreFormat::BedGraph;
  if (format == IntervalFormat::BigWig && !has_gzip_extension(path)) {
    return ScoreFormat::BigWig;
  }
  throw UsageError("the format of " + path.string() + " is not one for scores along a genome",
                   "end its name in .bw, .bedGraph or .bed");
}

std::unique_ptr<ScoreWriter> ScoreWriter::create(const fs::path& path,
                                                 const Chromosomes& chromosomes, float threshold) {
  const ScoreFormat format = score_format(path);
  if (format == ScoreFormat::BigWig) return create_bigwig(path, chromosomes);
  return std::make_unique<TextScores>(
      path, chromosomes, format == ScoreFormat::Bed ? std::optional(threshold) : std::nullopt);
}

}  // namespace locusfit
