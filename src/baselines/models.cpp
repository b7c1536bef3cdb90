#include "baselines/models.hpp"

#include <algorithm>
#include <array>
#include <set>

#include <fmt/ranges.h>

#include "core/error.hpp"
#include "core/suggest.hpp"

namespace locusfit {
namespace {

/// LIBSVM holds 16 bytes for each pair of windows.
constexpr std::size_t most_svm_windows = 8'000;
constexpr std::size_t merged_kmer_count = 2080;
/// In one matrix of features.
constexpr std::size_t most_values = 500'000'000;

struct Entry {
  std::string_view name;
  Method method;
  FeatureKind features = FeatureKind::CommonKmers;
};

/// The slowest first, so that threads end together.
constexpr std::array<Entry, 8> catalogue = {
    {{"forest", Method::Forest},
     {"boosted", Method::Boosted},
     {"svm", Method::GappedSvm, FeatureKind::Bases},
     {"logistic-all", Method::Ridge, FeatureKind::MergedKmers},
     {"dense", Method::Dense},
     {"elastic-net", Method::ElasticNet},
     {"tree", Method::Tree},
     {"neighbours", Method::Neighbours}}};

void validate(const BaselineConfig& config) {
  const std::vector<std::string> names = baseline_names();
  for (const std::string& name : config.models) {
    if (std::ranges::count(names, name) > 0) continue;
    throw UsageError(
        "there is no baseline '" + name + "'",
        did_you_mean(name, names, fmt::format("choose from {}", fmt::join(names, ", "))));
  }
  for (const int k : config.kmer_lengths) {
    if (k >= 1 && k <= max_kmer_length) continue;
    throw UsageError(fmt::format("--k is {}", k), fmt::format("choose 1 to {}", max_kmer_length));
  }
}

}  // namespace

std::vector<std::string> baseline_names() {
  std::vector<std::string> names(catalogue.size());
  std::ranges::transform(catalogue, names.begin(), &Entry::name);
  return names;
}

std::vector<BaselineModel> choose_models(const BaselineConfig& config, const Schema& schema) {
  validate(config);
  std::set<int> lengths = {0};
  if (schema.has_sequence) lengths = {config.kmer_lengths.begin(), config.kmer_lengths.end()};
  const std::size_t most = std::min<std::size_t>(
      config.most_windows, most_values / (merged_kmer_count + 2 * schema.tracks.size()));

  std::vector<BaselineModel> models;
  for (const auto& [name, method, kind] : catalogue) {
    const bool is_svm = kind == FeatureKind::Bases;
    const bool suits = schema.per_base ? method == Method::Boosted || method == Method::Ridge
                                       : schema.has_sequence || !is_svm;
    if (config.models.empty() ? !suits : std::ranges::count(config.models, name) == 0) continue;
    if (is_svm && !schema.has_sequence) {
      throw Error("the svm reads sequence, and the data has none", "leave it out of --models");
    }
    if (kind != FeatureKind::CommonKmers) {
      models.push_back(
          {std::string(name),
           method,
           {kind, schema.has_sequence ? 6 : 0},
           is_svm ? std::min({most, most_svm_windows, most_values / schema.window}) : most});
      continue;
    }
    for (const int k : lengths) {
      models.push_back(
          {k > 0 ? fmt::format("{}-k{}", name, k) : std::string(name), method, {kind, k}, most});
    }
  }
  return models;
}

}  // namespace locusfit
