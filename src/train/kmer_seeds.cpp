#include "train/kmer_seeds.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/kmers.hpp"

namespace locusfit {
namespace {

constexpr int longest_word = 6;
constexpr std::size_t most_bases = 50'000'000;  // Enough to rank all 4,096 words.

/// The k-mers of one length.
struct Words {
  int length;

  [[nodiscard]] unsigned count() const { return kmer_count(length); }
  [[nodiscard]] Base base(unsigned word, int place) const {
    return (word >> (2 * (length - 1 - place))) & 3;
  }
  /// Whether they differ in one base at most, or are equal where they overlap after a shift by one.
  [[nodiscard]] bool similar(unsigned a, unsigned b) const {
    int mismatches = 0;
    for (int place = 0; place < length; ++place) mismatches += base(a, place) != base(b, place);
    return mismatches <= 1 || a / 4 == b % (count() / 4) || b / 4 == a % (count() / 4);
  }
};

/// For each word, how unevenly positives and negatives hold it on either strand, as a z-score.
std::vector<double> contrasts(const ShardSet& training, Words words) {
  const Schema& schema = training.schema();
  std::vector<std::array<double, 2>> holders(words.count());
  std::vector<std::size_t> last_holder(words.count());
  std::array<double, 2> totals{};
  std::size_t window = 0;
  for (std::size_t i = 0; i < training.shards() && window * schema.window < most_bases; ++i) {
    const auto shard = training.load(i);
    for (std::size_t row = 0; row < shard->size(); ++row) {
      const int positive = shard->is_positive(row) ? 1 : 0;
      ++totals.at(positive);
      ++window;
      const auto bases = shard->stored_bases(row).subspan(schema.flank, schema.window);
      for_each_kmer(bases, words.length, [&](unsigned word) {
        if (std::exchange(last_holder[word], window) != window) ++holders[word][positive];
      });
    }
  }
  const double share = totals[1] / (totals[0] + totals[1]);
  std::vector<double> scores(words.count());
  for (unsigned word = 0; word < words.count(); ++word) {
    const unsigned other = other_strand(word, words.length);
    const double positives = holders[word][1] + holders[other][1];
    const double all = positives + holders[word][0] + holders[other][0];
    scores[word] = std::abs(positives - share * all) / std::sqrt(share * (1 - share) * all + 1);
  }
  return scores;
}

std::vector<unsigned> choose_words(const ShardSet& training, Words words, std::size_t most) {
  const std::vector<double> scores = contrasts(training, words);
  std::vector<unsigned> ranked(words.count());
  std::iota(ranked.begin(), ranked.end(), 0);
  std::ranges::sort(ranked, {}, [&](unsigned word) { return std::pair(-scores[word], word); });
  std::vector<unsigned> chosen;
  for (const unsigned word : ranked) {
    if (chosen.size() == most || scores[word] <= 0) break;
    if (std::ranges::none_of(chosen, [&](unsigned taken) { return words.similar(word, taken); })) {
      chosen.push_back(word);
    }
  }
  return chosen;
}

}  // namespace

void seed_kernels(const Plan& plan, const ShardSet& training, std::span<float> parameters) {
  const Stage& stage = plan.stages().front();
  if (!plan.input().has_sequence || stage.operation != Operation::InputConv) return;
  const Words words{std::min(stage.taps.length, longest_word)};
  const int first_tap = (stage.taps.length - words.length) / 2;
  // A mismatch costs `penalty`: the word itself gives 1.7 of it, and one mismatch leaves 0.7.
  constexpr float penalty = 0.25F;
  for (std::size_t kernel = 0; const unsigned word : choose_words(training, words, stage.width)) {
    for (int tap = 0; tap < stage.taps.length; ++tap) {
      const int place = tap - first_tap;
      for (std::size_t base = 0; base < 4; ++base) {
        float& weight = parameters[stage.weight.offset + (4 * tap + base) * stage.width + kernel];
        weight /= 10;
        if (place < 0 || place >= words.length) continue;
        weight += penalty * (base == words.base(word, place) ? 0.75F : -0.25F);
      }
    }
    parameters[stage.bias.offset + kernel++] =
        penalty * (1.7F - 0.75F * static_cast<float>(words.length));
  }
}

}  // namespace locusfit
