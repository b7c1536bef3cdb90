#include <algorithm>
#include <iostream>
#include <optional>

#include "core/error.hpp"
#include "core/log.hpp"
#include "engine/logistic.hpp"
#include "infer/ensemble_scorer.hpp"
#include "infer/fasta_windows.hpp"
#include "infer/predict.hpp"

namespace locusfit {
namespace {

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

void predict_sequences(const Ensemble& model, const fs::path& fasta, const fs::path& output,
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
    FastaWindows reader(fasta, schema.window);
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

  Schema bare = schema;
  bare.flank = 0;
  EnsembleScorer scorer(model, bare, resolve(compute, world));
  FastaWindows reader(fasta, schema.window);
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
