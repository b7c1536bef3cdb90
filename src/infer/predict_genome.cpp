#include <algorithm>

#include "core/error.hpp"
#include "core/log.hpp"
#include "engine/logistic.hpp"
#include "genome/genome.hpp"
#include "genome/interval_file.hpp"
#include "genome/score_writer.hpp"
#include "genome/text_file.hpp"
#include "genome/track_store.hpp"
#include "infer/predict.hpp"
#include "infer/scorer.hpp"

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
Grid grid_for(const Plan& plan, const Schema& schema, const GenomeScan& scan) {
  const int window = schema.window;
  int step = scan.step;
  if (plan.per_window() || scan.per_tile) {
    if (step > window) {
      throw UsageError(fmt::format("--step is longer than the model's window of {}", window),
                       "lower it");
    }
    if (step == 0) step = schema.per_base ? window : std::max(window / 25, 1);
    return {step, (window - step) / 2};
  }
  if (step > 0)
    throw UsageError("this model scores every base", "leave out --step, or add --per-tile");
  const int stride = plan.total_stride();
  const int margin = std::min(reach(plan) + stride - 1, window / 3) / stride * stride;
  return {std::max((window - 2 * margin) / stride, 1) * stride, margin, true};
}

fs::path output_for(const fs::path& output, const Schema& schema, std::size_t label) {
  if (schema.labels.size() == 1) return output;
  const std::string stem = format_stem(output);
  const std::string extensions = output.filename().string().substr(stem.size());
  return output.parent_path() /
         (stem + '.' + fs::path(schema.labels[label]).filename().string() + extensions);
}

std::vector<TrackFile> model_tracks(const Schema& schema, const std::vector<std::string>& sources) {
  if (schema.tracks.empty() && !sources.empty()) {
    throw UsageError("the model reads no tracks", "leave out --tracks");
  }
  if (schema.tracks.empty()) return {};
  if (sources.empty()) {
    throw UsageError(fmt::format("the model reads {} tracks", schema.tracks.size()),
                     "name their folder, list or files with --tracks");
  }
  std::vector<std::string> names;
  names.reserve(schema.tracks.size());
  for (const TrackInfo& track : schema.tracks) names.push_back(track.name);
  return select_tracks(find_tracks(sources), names);
}

/// The inputs of a scan, which each rank unpacks for itself.
struct Inputs {
  Inputs(const Schema& schema, const GenomeScan& scan, int threads)
      : files(model_tracks(schema, scan.tracks)),
        genome(scan.genome.empty() ? Genome(Chromosomes::read(scan.chrom_sizes))
                                   : Genome::read(scan.genome)),
        regions(read_regions(scan.regions, genome.chromosomes())),
        pool(threads),
        tracks(files, genome.chromosomes(), pool) {
    for (const std::string& note : tracks.notes()) log_line(note);
  }

  static IntervalSet read_regions(const fs::path& path, const Chromosomes& chromosomes) {
    IntervalFile file;
    if (!path.empty()) file = read_intervals(path, chromosomes);
    for (int i = 0; path.empty() && i < chromosomes.size(); ++i) {
      file.intervals.push_back({i, 0, chromosomes.length(i)});
    }
    if (file.intervals.empty()) throw InputError(path, "has no regions", "give a BED file");
    for (const std::string& note : file.notes) log_line(note);
    return IntervalSet(std::move(file.intervals));
  }

  std::vector<TrackFile> files;
  Genome genome;
  IntervalSet regions;
  ThreadPool pool;
  TrackStore tracks;
};

class Scanner {
 public:
  Scanner(const Schema& schema, const Inputs& inputs, Grid grid, ModelScorer& scorer)
      : schema_(schema), inputs_(inputs), grid_(grid), scorer_(scorer) {}

  /// Calls `body(cells)` for all cells that touch a region, `count` at a time.
  template <typename Body>
  void for_each_round(std::size_t count, const Body& body) const {
    std::vector<Interval> cells;
    Interval last;
    for (const Interval& region : inputs_.regions.intervals()) {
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
    std::size_t first = 0;  // Of the neighbouring cells that are not yet scored.
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const bool gap = is_gap(cells[i]);
      if (gap || (i > 0 && !cells[i - 1].meets(cells[i]))) {
        score_neighbours(cells.subspan(first, i - first), scores);
        first = gap ? i + 1 : i;
      }
      if (gap) scores.resize(scores.size() + values_per_cell() * schema_.labels.size(), -1);
    }
    score_neighbours(cells.subspan(first), scores);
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
      for (const Interval& region : inputs_.regions.overlapping(cell)) {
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

  [[nodiscard]] bool is_gap(const Interval& cell) const {
    if (!schema_.has_sequence) return false;
    const auto bases = inputs_.genome.fetch(cell.chromosome, cell.start, cell.end);
    return std::ranges::count(bases, unknown_base) == grid_.step;
  }

  void add_window(Shard& shard, int chromosome, std::int64_t start) const {
    const std::int64_t end = start + schema_.window;
    if (schema_.has_sequence) {
      const auto bases = inputs_.genome.fetch(chromosome, start, end);
      shard.bases.insert(shard.bases.end(), bases.begin(), bases.end());
    }
    shard.names.emplace_back();
    inputs_.tracks.append_runs(chromosome, start, end, shard.tracks.runs);
    shard.tracks.finish_window();
  }

  void score_neighbours(std::span<const Interval> cells, std::vector<float>& scores) const {
    if (cells.empty()) return;
    const auto source = [&](Shard& shard, std::int64_t offset) {
      add_window(shard, cells[0].chromosome, cells[0].start - grid_.margin + offset);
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
  const Inputs& inputs_;
  Grid grid_;
  ModelScorer& scorer_;
};

}  // namespace

void predict_genome(const SavedModel& model, const GenomeScan& scan, const ComputeSettings& compute,
                    const World& world) {
  Schema schema = model.schema;
  schema.flank = 0;
  if (schema.has_sequence && scan.genome.empty()) {
    throw UsageError("the model reads sequence", "give --genome in place of --chrom-sizes");
  }
  score_format(scan.output);  // A wrong extension is refused before any long work.
  const EngineOptions options = resolve(compute, world);
  Engine engine(Plan(model.spec), options, {model.weights});
  const Grid grid = grid_for(engine.plan(), schema, scan);
  ModelScorer scorer(engine, model, schema);
  std::unique_ptr<Inputs> inputs;
  world.together([&] { inputs = std::make_unique<Inputs>(schema, scan, options.threads); });
  const Scanner scanner(schema, *inputs, grid, scorer);

  std::vector<std::unique_ptr<ScoreWriter>> writers;
  world.on_root([&] {
    for (const float logit : grid.per_base ? model.thresholds.base : model.thresholds.window) {
      writers.push_back(ScoreWriter::create(output_for(scan.output, schema, writers.size()),
                                            inputs->genome.chromosomes(), probability(logit)));
    }
  });
  // Overlapping windows share work, and the more of them the better.
  const std::size_t overlap = std::min(schema.window / grid.step, 8);
  const std::size_t round = scorer.batch_size() * overlap * world.size();
  std::int64_t windows = 0;
  scanner.for_each_round(round, [&](const auto& cells) { windows += std::ssize(cells); });
  ProgressBar progress("predicting", "windows", windows);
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
