#include "data_prep/audit.hpp"

#include <algorithm>
#include <functional>

#include "data_prep/copies.hpp"
#include "genome/intervals.hpp"

namespace locusfit {
namespace {

/// Calls `visit(shard, window in the shard, window in the data set)` from many threads.
void for_each_window(const Dataset& data, ThreadPool& pool,
                     const std::function<void(const Shard&, std::size_t, int)>& visit) {
  struct Item {
    Split split;
    std::size_t shard;
    int first_window;
  };
  std::vector<Item> items;
  int windows = 0;
  for (const Split split : all_splits) {
    for (std::size_t shard = 0; const ShardInfo& info : data.manifest()[split].shards) {
      items.push_back({split, shard++, windows});
      windows += info.samples;
    }
  }
  pool.for_each(items.size(), [&](std::size_t item) {
    const Shard shard = data.read(items[item].split, items[item].shard);
    for (std::size_t row = 0; row < shard.size(); ++row) {
      visit(shard, row, items[item].first_window + row);
    }
  });
}

struct Entry {
  Interval place;
  Interval reach;  // With its shifts.
  std::int64_t group = 0;
};

void count_ties(const std::vector<Entry>& entries, const std::vector<Split>& splits,
                Leakage& leakage) {
  for (const Split split : all_splits) {
    std::vector<Interval> places;
    std::vector<std::int64_t> groups;
    for (std::size_t window = 0; window < entries.size(); ++window) {
      if (splits[window] == split) continue;
      if (entries[window].place.chromosome >= 0) places.push_back(entries[window].place);
      groups.push_back(entries[window].group);
    }
    const IntervalSet elsewhere(std::move(places));
    std::ranges::sort(groups);
    for (std::size_t window = 0; window < entries.size(); ++window) {
      if (splits[window] != split) continue;
      leakage.overlaps += elsewhere.overlaps(entries[window].reach) ? 1 : 0;
      leakage.shared_groups += std::ranges::binary_search(groups, entries[window].group) ? 1 : 0;
    }
  }
}

}  // namespace

Leakage audit(const Dataset& data, ThreadPool& pool) {
  const Schema& schema = data.schema();
  std::vector<Split> splits;
  for (const Split split : all_splits) {
    splits.insert(splits.end(), data.manifest()[split].samples(), split);
  }
  std::vector<Entry> entries(splits.size());
  std::vector<Fingerprint> prints(schema.has_sequence ? splits.size() : 0);
  for_each_window(data, pool, [&](const Shard& shard, std::size_t row, int window) {
    const int chromosome = shard.chromosomes[row];
    const std::int64_t start = shard.starts[row];
    const std::int64_t end = start + schema.window;
    entries[window] = {{chromosome, start, end},
                       {chromosome, start + shard.min_shifts[row], end + shard.max_shifts[row]},
                       shard.groups[row]};
    if (!schema.has_sequence) return;
    prints[window] = Fingerprint(shard.stored_bases(row).subspan(schema.flank, schema.window));
  });
  Leakage leakage;
  count_ties(entries, splits, leakage);
  if (!schema.has_sequence) return leakage;

  const CopyFinder finder(std::move(prints), splits);
  std::vector<std::array<bool, 3>> found(splits.size());  // By CopyKind.
  for_each_window(data, pool, [&](const Shard& shard, std::size_t row, int window) {
    const auto reach = shard.stored_bases(row).subspan(
        schema.flank + shard.min_shifts[row],
        schema.window + shard.max_shifts[row] - shard.min_shifts[row]);
    std::vector<Copy> copies;
    finder.find(window, reach, schema.window, copies);
    for (const Copy& copy : copies) {
      if (splits[copy.other] != splits[window]) found[window][static_cast<int>(copy.kind)] = true;
    }
  });
  for (const auto& [repeat, reverse_complement, near_duplicate] : found) {
    leakage.repeats += repeat ? 1 : 0;
    leakage.reverse_complements += reverse_complement ? 1 : 0;
    leakage.near_duplicates += near_duplicate ? 1 : 0;
  }
  return leakage;
}

}  // namespace locusfit
