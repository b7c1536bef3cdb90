#include <fmt/core.h>

#include "core/error.hpp"
#include "engine/logistic.hpp"
#include "genome/fasta.hpp"
#include "infer/ensemble_scorer.hpp"
#include "locusfit.hpp"

namespace locusfit {
namespace {

Schema without_flanks(Schema schema) {
  schema.flank = 0;
  return schema;
}

/// `number` counts from 0, as the caller's vector does.
void append_window(const std::string& letters, std::size_t number, std::size_t window,
                   Shard& shard) {
  if (letters.size() != window) {
    throw Error(fmt::format("sequence {} has {} bases, but the model reads {}", number,
                            letters.size(), window),
                "crop it around its centre, or pad it evenly with N");
  }
  for (const char letter : letters) {
    const std::optional<Base> base = to_base(letter);
    if (!base) {
      throw Error(fmt::format("sequence {} holds {}", number, excerpt({&letter, 1})),
                  "a sequence may hold only A, C, G, T and IUPAC codes such as N");
    }
    shard.bases.push_back(*base);
  }
  shard.names.emplace_back();
  shard.tracks.finish_window();
}

}  // namespace

struct Predictor::Parts {
  Parts(const Ensemble& model, int threads)
      : schema(without_flanks(model.schema)), scorer(model, schema, {.threads = threads}) {}

  Schema schema;
  EnsembleScorer scorer;
};

Predictor::Predictor(const std::string& run, int threads) {
  if (threads < 1) throw Error(fmt::format("threads is {}", threads), "ask for at least one");
  const Ensemble model = load_ensemble(run);
  if (!model.schema.tracks.empty()) {
    throw InputError(run, "its model reads tracks, which a sequence does not have",
                     "use `locusfit predict --genome --tracks`");
  }
  parts_ = std::make_unique<Parts>(model, threads);
}

Predictor::Predictor(Predictor&& other) noexcept = default;
Predictor& Predictor::operator=(Predictor&& other) noexcept = default;
Predictor::~Predictor() = default;

std::size_t Predictor::window() const { return parts_->schema.window; }

const std::vector<std::string>& Predictor::labels() const { return parts_->schema.labels; }

std::vector<float> Predictor::score(const std::vector<std::string>& sequences) {
  Scorer& scorer = parts_->scorer;
  std::vector<float> probabilities;
  for (std::size_t next = 0; next < sequences.size();) {
    Shard shard;
    for (; next < sequences.size() && shard.size() < scorer.batch_size(); ++next) {
      append_window(sequences[next], next, window(), shard);
    }
    const Range rows{0, shard.size()};
    for (const float logit : scorer.pool(shard, rows, scorer.score(shard, rows))) {
      probabilities.push_back(probability(logit));
    }
  }
  return probabilities;
}

}  // namespace locusfit
