#include "data_prep/audit.hpp"

#include <algorithm>
#include <functional>

#include "core/log.hpp"
#include "data_prep/copies.hpp"
#include "genome/intervals.hpp"

namespace locusfit {
namespace {

/// A data set's windows, read some shards at a time. A small data set is read only once.
class Windows {
 public:
  Windows(const Dataset& data, ThreadPool& pool) : data_(&data), pool_(&pool) {
    constexpr std::int64_t batch_bytes = 64 << 20;
    std::int64_t bytes = 0;
    int windows = 0;
    for (const Split split : all_splits) {
      for (std::size_t index = 0; const ShardInfo& info : data.manifest()[split].shards) {
        if (bytes >= batch_bytes && batches_.back().size() % pool.size() == 0) {
          batches_.emplace_back();
          bytes = 0;
        }
        batches_.back().push_back({split, index++, windows});
        bytes += info.bytes;
        windows += info.samples;
      }
    }
  }

  /// Calls `visit(shard, window in the shard, window in the data set)` from many threads.
  void for_each(ProgressBar& progress,
                const std::function<void(const Shard&, std::size_t, int)>& visit) {
    constexpr std::size_t parts = 16;  // Of a shard.
    for (const std::vector<Item>& batch : batches_) {
      if (batches_.size() > 1 || shards_.empty()) {
        shards_.resize(batch.size());
        pool_->for_each(batch.size(), [&](std::size_t item) {
          shards_[item] = data_->read(batch[item].split, batch[item].index);
        });
      }
      pool_->for_each(batch.size() * parts, [&](std::size_t part) {
        const Shard& shard = shards_[part / parts];
        const Range rows = share_of(shard.size(), part % parts, parts);
        for (std::size_t row = rows.begin; row < rows.end; ++row) {
          visit(shard, row, batch[part / parts].first_window + row);
        }
        progress.advance(rows.size());
      });
    }
  }

 private:
  struct Item {
    Split split;
    std::size_t index;
    int first_window;
  };

  const Dataset* data_;
  ThreadPool* pool_;
  std::vector<std::vector<Item>> batches_{1};
  std::vector<Shard> shards_;
};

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
  Windows windows(data, pool);
  ProgressBar progress("auditing", "windows", (schema.has_sequence ? 2 : 1) * std::ssize(splits));
  windows.for_each(progress, [&](const Shard& shard, std::size_t row, int window) {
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
  windows.for_each(progress, [&](const Shard& shard, std::size_t row, int window) {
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
