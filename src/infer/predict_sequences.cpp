#include <algorithm>
#include <iostream>
#include <optional>

#include "core/error.hpp"
#include "core/log.hpp"
#include "engine/logistic.hpp"
#include "genome/fasta.hpp"
#include "infer/predict.hpp"
#include "infer/scorer.hpp"

namespace locusfit {
namespace {

/// Reads records that are as long as the model's window.
class WindowReader {
 public:
  WindowReader(const fs::path& path, int window) : path_(path), fasta_(path), window_(window) {}

  /// Up to `count` windows; none at the end of the file.
  Shard read(std::size_t count) {
    Shard shard;
    for (FastaRecord record; shard.size() < count && fasta_.next_header(record);) {
      while (record.bases.size() <= window_ && fasta_.append_bases(record.bases)) continue;
      if (record.bases.size() != window_) refuse(record);
      shard.names.push_back(record.name);
      shard.bases.insert(shard.bases.end(), record.bases.begin(), record.bases.end());
      shard.tracks.finish_window();
    }
    return shard;
  }

 private:
  [[noreturn]] void refuse(const FastaRecord& record) const {
    const bool shorter = record.bases.size() < window_;
    throw InputError(
        path_, record.line,
        fmt::format("{} has {} bases, but the model reads {}", excerpt(record.name),
                    shorter ? std::to_string(record.bases.size()) : "more", window_),
        shorter
            ? "extend it with flanking sequence, or pad it evenly with N"
            : "crop it around its centre, or scan the file with --genome in place of --sequences");
  }

  fs::path path_;
  FastaReader fasta_;
  std::size_t window_;
};

std::string table_rows(Scorer& scorer, const Shard& shard, Range rows, std::size_t labels) {
  const std::vector<float> logits = scorer.pool(shard, rows, scorer.score(shard, rows));
  std::string text;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    text += shard.names[rows.begin + i];
    for (const float logit : std::span(logits).subspan(i * labels, labels)) {
      text += fmt::format("\t{}", probability(logit));
    }
    text += '\n';
  }
  return text;
}

}  // namespace

void predict_sequences(const SavedModel& model, const fs::path& fasta, const fs::path& output,
                       const ComputeSettings& compute, const World& world) {
  const Schema& schema = model.schema;
  if (!schema.tracks.empty()) {
    throw Error("the model reads tracks, which a FASTA record does not have",
                "use --genome with --tracks, and --regions for the places to score");
  }
  // A pipe can be read only once, and by one rank; a file is checked before any long work.
  std::int64_t total = 0;
  world.together([&] {
    if (world.size() == 1 && !fs::is_regular_file(fasta)) return;
    WindowReader reader(fasta, schema.window);
    while (reader.read(1).size() > 0) ++total;
  });

  std::optional<TextWriter> file;
  const auto write = [&](const std::string& text) {
    if (file) return file->write(text);
    std::cout << text;
  };
  world.on_root([&] {
    if (!output.empty()) file.emplace(output);
    std::string header = "name";
    for (const auto& label : schema.labels) {
      header += '\t' + (schema.labels.size() == 1 ? "score" : label);
    }
    write(header + '\n');
  });

  Engine engine(Plan(model.spec), resolve(compute, world), {model.weights});
  Schema bare = schema;
  bare.flank = 0;
  ModelScorer scorer(engine, model, bare);
  WindowReader reader(fasta, schema.window);
  ProgressBar progress("predicting", "sequences", total);
  for (Shard shard; (shard = reader.read(scorer.batch_size() * world.size())).size() > 0;) {
    const auto parts = world.gather_bytes(
        table_rows(scorer, shard, world.share(shard.size()), schema.labels.size()));
    world.on_root([&] { std::ranges::for_each(parts, write); });
    if (total > 0) progress.advance(std::ssize(shard));
  }
  world.on_root([&] {
    if (file) file->publish();
  });
}

}  // namespace locusfit
