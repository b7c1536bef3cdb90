#include <algorithm>
#include <numeric>

#include "core/error.hpp"
#include "core/log.hpp"
#include "engine/logistic.hpp"
#include "genome/interval_file.hpp"
#include "genome/score_writer.hpp"
#include "genome/text_file.hpp"
#include "infer/ensemble_scorer.hpp"
#include "infer/predict.hpp"

namespace locusfit {
namespace {

/// Chromosomes are cut into cells of `step` bases, each scored by the window that starts `margin`
/// bases before it. The grid does not depend on the regions or the ranks, so neither do scores.
struct Grid {
  int step;
  int margin;
  bool per_base = false;  // Otherwise a cell has one score.
};

/// How far from a base a model looks. An LSTM has no such bound, but forgets within this one.
int reach(const Plan& plan) {
  int bases = plan.total_stride();
  for (int stride = 1; const Stage& stage : plan.stages()) {
    if (stage.is_lstm()) return plan.input().length / 10 + bases;
    bases += stage.taps.length / 2 * stride;
    stride *= stage.taps.stride;
  }
  return bases;
}

/// A per-base model's cells leave out the bases that see a window's edge, and all windows start
/// in step with its strides. The scores then show no seams.
Grid grid_for(const Ensemble& model, const GenomeScan& scan) {
  const int window = model.schema.window;
  int step = scan.step;
  if (model.per_window() || scan.per_tile) {
    if (step > window) {
      throw UsageError(fmt::format("--step is longer than the model's window of {}", window),
                       "lower it");
    }
    if (step == 0) step = model.schema.per_base ? window : std::max(window / 25, 1);
    return {step, (window - step) / 2};
  }
  if (step > 0) {
    throw UsageError("this model scores every base", "leave out --step, or add --per-tile");
  }
  int stride = 1;
  int furthest = 0;
  for (const SavedModel& member : model.members) {
    const Plan plan(member.spec);
    stride =
        static_cast<int>(std::min<long>(std::lcm<long, long>(stride, plan.total_stride()), window));
    furthest = std::max(furthest, reach(plan));
  }
  const int margin = std::min(furthest + stride - 1, window / 3) / stride * stride;
  return {std::max((window - 2 * margin) / stride, 1) * stride, margin, true};
}

fs::path output_for(const fs::path& output, const Schema& schema, std::size_t label) {
  if (schema.labels.size() == 1) return output;
  const std::string stem = format_stem(output);
  const std::string extensions = output.filename().string().substr(stem.size());
  return output.parent_path() /
         (stem + '.' + fs::path(schema.labels[label]).filename().string() + extensions);
}

IntervalSet read_regions(const fs::path& path, const Chromosomes& chromosomes) {
  IntervalFile file;
  if (!path.empty()) file = read_intervals(path, chromosomes);
  for (int i = 0; path.empty() && i < chromosomes.size(); ++i) {
    file.intervals.push_back({i, 0, chromosomes.length(i)});
  }
  if (file.intervals.empty()) throw InputError(path, "has no regions", "give a BED file");
  for (const std::string& note : file.notes) log_line(note);
  return IntervalSet(std::move(file.intervals));
}

class Scanner {
 public:
  Scanner(const GenomeWindows& windows, const IntervalSet& regions, Grid grid, Scorer& scorer)
      : schema_(windows.schema()),
        windows_(windows),
        regions_(regions),
        grid_(grid),
        scorer_(scorer) {}

  /// Calls `body(cells)` for all cells that touch a region, `count` at a time.
  template <typename Body>
  void for_each_round(std::size_t count, const Body& body) const {
    std::vector<Interval> cells;
    Interval last;
    for (const Interval& region : regions_.intervals()) {
      const std::int64_t done = last.chromosome == region.chromosome ? last.end : 0;
      for (std::int64_t start = std::max(region.start / grid_.step * grid_.step, done);
           start < region.end; start += grid_.step) {
        last = cells.emplace_back(Interval{region.chromosome, start, start + grid_.step});
        if (cells.size() == count) body(std::exchange(cells, {}));
      }
    }
    if (!cells.empty()) body(cells);
  }

  /// Probabilities, [cells, values_per_cell, labels]; -1 for a cell that lies in a gap.
  [[nodiscard]] std::vector<float> score(std::span<const Interval> cells) const {
    std::vector<float> scores;
    while (!cells.empty()) {
      std::size_t count = 1;
      while (count < cells.size() && cells[count - 1].meets(cells[count])) ++count;
      score_stretch(cells.first(count), scores);
      cells = cells.subspan(count);
    }
    return scores;
  }

  /// Calls `body(interval with its score)` for the parts of the cells that lie in a region.
  template <typename Body>
  void for_each_score(std::span<const Interval> cells, std::span<const float> scores,
                      std::size_t label, const Body& body) const {
    const std::size_t labels = schema_.labels.size();
    const int width = grid_.per_base ? 1 : grid_.step;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const Interval& cell = cells[i];
      for (const Interval& region : regions_.overlapping(cell)) {
        const std::int64_t end = std::min(region.end, cell.end);
        for (std::int64_t at = std::max(region.start, cell.start); at < end; at += width) {
          const std::size_t value = i * values_per_cell() + (grid_.per_base ? at - cell.start : 0);
          body(Interval{cell.chromosome, at, std::min(at + width, end),
                        scores[value * labels + label]});
        }
      }
    }
  }

 private:
  [[nodiscard]] std::size_t values_per_cell() const { return grid_.per_base ? grid_.step : 1; }

  /// Scores cells that follow each other, but for those that hold no known base.
  void score_stretch(std::span<const Interval> cells, std::vector<float>& scores) const {
    if (!schema_.has_sequence) return score_neighbours(cells, scores);
    const std::vector<Base> bases =
        windows_.genome().fetch(cells[0].chromosome, cells[0].start, cells.back().end);
    std::size_t first = 0;  // Of the cells that are not yet scored.
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const auto own = std::span(bases).subspan(i * grid_.step, grid_.step);
      if (std::ranges::any_of(own, [](Base base) { return base != unknown_base; })) continue;
      score_neighbours(cells.subspan(first, i - first), scores);
      scores.resize(scores.size() + values_per_cell() * schema_.labels.size(), -1);
      first = i + 1;
    }
    score_neighbours(cells.subspan(first), scores);
  }

  void score_neighbours(std::span<const Interval> cells, std::vector<float>& scores) const {
    if (cells.empty()) return;
    const auto source = [&](Shard& shard, std::int64_t offset) {
      windows_.add(shard, cells[0].chromosome, cells[0].start - grid_.margin + offset);
    };
    const std::vector<float> logits =
        scorer_.score_sliding(source, cells.size(), grid_.step, !grid_.per_base);
    const std::size_t labels = schema_.labels.size();
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::size_t first = grid_.per_base ? i * schema_.window + grid_.margin : i;
      std::ranges::transform(std::span(logits).subspan(first * labels, values_per_cell() * labels),
                             std::back_inserter(scores), probability);
    }
  }

  const Schema& schema_;
  const GenomeWindows& windows_;
  const IntervalSet& regions_;
  Grid grid_;
  Scorer& scorer_;
};

}  // namespace

void predict_genome(const Ensemble& model, const GenomeScan& scan, const ComputeSettings& compute,
                    const World& world) {
  const Schema& schema = model.schema;
  score_format(scan.output);  // A wrong extension is refused before any long work.
  const EngineOptions options = resolve(compute, world);
  const Grid grid = grid_for(model, scan);
  std::unique_ptr<GenomeWindows> windows;
  std::unique_ptr<IntervalSet> regions;
  world.together([&] {
    windows = std::make_unique<GenomeWindows>(schema, scan.sources, options.threads);
    regions =
        std::make_unique<IntervalSet>(read_regions(scan.regions, windows->genome().chromosomes()));
  });
  EnsembleScorer scorer(model, windows->schema(), options);
  const Scanner scanner(*windows, *regions, grid, scorer);

  std::vector<std::unique_ptr<ScoreWriter>> writers;
  world.on_root([&] {
    for (const float logit : grid.per_base ? model.thresholds.base : model.thresholds.window) {
      writers.push_back(ScoreWriter::create(output_for(scan.output, schema, writers.size()),
                                            windows->genome().chromosomes(), probability(logit)));
    }
  });
  // Overlapping windows share work, and the more of them the better.
  const std::size_t overlap = std::min(schema.window / grid.step, 8);
  const std::size_t round = scorer.batch_size() * overlap * world.size();
  std::int64_t total = 0;
  scanner.for_each_round(round, [&](const auto& cells) { total += std::ssize(cells); });
  ProgressBar progress("predicting", "windows", total);
  scanner.for_each_round(round, [&](std::span<const Interval> cells) {
    const Range mine = world.share(cells.size());
    const auto scores = world.gather(scanner.score(cells.subspan(mine.begin, mine.size())));
    world.on_root([&] {
      for (std::size_t label = 0; label < writers.size(); ++label) {
        scanner.for_each_score(cells, scores, label, [&](const Interval& scored) {
          if (scored.value >= scan.min_score) writers[label]->add(scored);
        });
      }
    });
    progress.advance(std::ssize(cells));
  });
  world.on_root([&] {
    for (const auto& writer : writers) writer->publish();
  });
}

}  // namespace locusfit
