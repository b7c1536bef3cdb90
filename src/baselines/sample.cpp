#include "baselines/sample.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "data_prep/deal.hpp"

namespace locusfit {

TrainingSample::TrainingSample(const ShardSet& windows, std::size_t most, int folds)
    : windows_(windows), rows_(windows.shards()), labels_(schema().labels.size()) {
  const auto positives = static_cast<std::size_t>(windows.info().positives());
  std::array left = {windows.samples() - positives, positives};  // By class.
  std::array<std::size_t, 2> places{};
  places[1] = std::min(left[1], most - std::min(left[0], most / 2));
  places[0] = std::min(left[0], most - places[1]);
  if (places[0] > 0 && places[1] > 0) {
    log_odds_shift_ =
        std::log(static_cast<float>(places[1] * left[0]) / static_cast<float>(places[0] * left[1]));
  }

  std::map<std::int64_t, std::size_t> unit_of_group;
  std::vector<Unit> units;
  std::vector<std::size_t> unit_of_window;
  for (std::size_t index = 0; index < windows.shards(); ++index) {
    const auto shard = windows.load(index);
    const RandomKey key = RandomKey(0).at("sample").at(index);
    for (std::uint32_t row = 0; row < shard->size(); ++row) {
      const int kind = shard->is_positive(row) ? 1 : 0;
      if (key.at(row).below(left.at(kind)--) >= places.at(kind)) continue;
      --places.at(kind);
      rows_[index].push_back(row);
      for (std::size_t label = 0; label < labels_.size(); ++label) {
        labels_[label].push_back(shard->labels_of(row)[label]);
      }
      const auto [entry, is_new] = unit_of_group.emplace(shard->groups[row], units.size());
      if (is_new) units.emplace_back();
      ++units[entry->second][kind];
      unit_of_window.push_back(entry->second);
    }
  }
  const std::vector<int> dealt =
      deal(units, std::vector(folds, 1.0 / folds), RandomKey(0).at("folds"));
  for (const std::size_t unit : unit_of_window) folds_.push_back(dealt[unit]);
}

void TrainingSample::for_each(
    ThreadPool& pool,
    const std::function<void(const Shard&, std::size_t, std::size_t)>& visit) const {
  std::size_t first = 0;
  for (std::size_t index = 0; index < rows_.size(); first += rows_[index++].size()) {
    const auto shard = windows_.load(index);
    pool.for_each(rows_[index].size(),
                  [&](std::size_t i) { visit(*shard, rows_[index][i], first + i); });
  }
}

}  // namespace locusfit
