#include "data_prep/split.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>

#include <fmt/core.h>

#include "core/error.hpp"
#include "data_prep/copies.hpp"
#include "data_prep/deal.hpp"

namespace locusfit {
namespace {

/// Disjoint sets of numbers, each known by its least member.
class Groups {
 public:
  explicit Groups(std::size_t count) : parents_(count) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  int find(int member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return member;
  }

  void join(int one, int other) {
    const auto [low, high] = std::minmax({find(one), find(other)});
    parents_[high] = low;
  }

 private:
  std::vector<int> parents_;
};

/// Until the windows are dealt, Split::Train marks those that may go anywhere.
void hold_out_chromosomes(const SplitConfig& config, WindowSet& set) {
  const std::vector<bool> test = set.named(config.test_chromosomes, "--test-chroms");
  const std::vector<bool> valid = set.named(config.valid_chromosomes, "--valid-chroms");
  for (Window& window : set.windows) {
    if (window.chromosome < 0) continue;
    if (test[window.chromosome] && valid[window.chromosome]) {
      throw Error(set.genome.chromosomes().name(window.chromosome) +
                      " is in both --test-chroms and --valid-chroms",
                  "take it out of one");
    }
    if (test[window.chromosome]) window.split = Split::Test;
    if (valid[window.chromosome]) window.split = Split::Valid;
  }
}

/// Whether fewer than `gap` bases lie between a window and the next.
bool is_within(const Window& window, const Window& next, std::int64_t gap, const Schema& schema) {
  return window.chromosome >= 0 && window.chromosome == next.chromosome &&
         next.start - window.start < schema.window + gap;
}

/// Sliding windows each overlap the next, which would tie a whole chromosome into one group. So
/// a very long chain is broken by removing enough windows to open a gap.
void break_chains(WindowSet& set) {
  const std::size_t longest = std::max<std::size_t>(100, set.windows.size() / 50);
  std::size_t chain = 0;
  Window last;
  set.remove_if("to part long chains of overlapping windows", [&](const Window& window) {
    if (!is_within(last, window, 2 * set.schema.flank, set.schema)) chain = 0;
    if (chain >= longest && window.split == Split::Train) return true;
    ++chain;
    last = window;
    return false;
  });
}

/// Joins windows that copy each other. Where a copy lies on a held-out chromosome, those that lie
/// elsewhere are removed: the test split keeps its own before the validation split does.
void join_copies(const Team& team, WindowSet& set, Groups& groups) {
  const Schema& schema = set.schema;
  const std::size_t count = set.windows.size();
  std::vector<Split> splits(count);
  std::ranges::transform(set.windows, splits.begin(), &Window::split);
  const auto take_print = [&](std::size_t index, std::vector<Fingerprint>& prints) {
    const std::vector<Base> bases = set.stored_bases(set.windows[index]);
    prints.emplace_back(std::span(bases).subspan(schema.flank, schema.window));
  };
  const CopyFinder finder(team.collect<Fingerprint>(count, take_print), splits);
  const auto find = [&](std::size_t index, std::vector<Copy>& copies) {
    finder.find(index, set.stored_bases(set.windows[index]), schema.window, copies);
  };
  for (const Copy& copy : team.collect<Copy>(count, find)) groups.join(copy.window, copy.other);

  for (const Window& window : set.windows) {
    Split& keeper = splits[groups.find(window.group)];
    keeper = std::max(keeper, window.split);
  }
  set.remove_if("that copy a window on a held-out chromosome", [&](const Window& window) {
    return window.split != splits[groups.find(window.group)];
  });
}

/// Windows stay together if their flanks overlap, and tiles if one site runs through both.
bool must_join(const Window& window, const Window& next, const WindowSet& set) {
  if (!set.schema.per_base) return is_within(window, next, 2 * set.schema.flank, set.schema);
  if (window.kind == 0 || next.kind == 0 || !is_within(window, next, 1, set.schema)) return false;
  return std::ranges::any_of(set.sites, [&](const IntervalSet& sites) {
    const auto found = sites.overlapping({next.chromosome, next.start, next.start + 1});
    return !found.empty() && found[0].start < next.start;
  });
}

/// A megabase, or less if that would give fewer than 200 blocks. Always whole windows.
std::int64_t choose_block(const WindowSet& set) {
  std::int64_t extent = 0;
  for (std::size_t index = 1; index < set.windows.size(); ++index) {
    const Window& last = set.windows[index - 1];
    const Window& window = set.windows[index];
    if (window.chromosome == last.chromosome) extent += window.start - last.start;
  }
  const std::int64_t bases = std::min<std::int64_t>(extent / 200, 1'000'000);
  return std::max<std::int64_t>(bases / set.schema.window, 1) * set.schema.window;
}

bool share_block(const Window& one, const Window& other, std::int64_t block) {
  return one.chromosome >= 0 && one.chromosome == other.chromosome &&
         one.start / block == other.start / block;
}

/// Each group goes with the block of its first window. Joining all the blocks that it touches
/// would let a few repeats tie much of the genome together.
void join_blocks(const std::vector<Window>& windows, std::int64_t block, Groups& groups,
                 std::size_t numbers) {
  std::vector<bool> seen(numbers);
  const Window* last = nullptr;
  for (const Window& window : windows) {
    if (seen[groups.find(window.group)]) continue;
    if (last != nullptr && share_block(*last, window, block))
      groups.join(last->group, window.group);
    seen[groups.find(window.group)] = true;
    last = &window;
  }
}

/// Moves the groups that are dealt part `chosen` from the training split into `target`.
void hold_out(Split target, const std::vector<double>& shares, int chosen, RandomKey key,
              Groups& groups, std::vector<Window>& windows) {
  std::map<int, int> unit_of;
  std::vector<Unit> units;
  for (const Window& window : windows) {
    if (window.split != Split::Train) continue;
    const auto [entry, is_new] = unit_of.emplace(groups.find(window.group), units.size());
    if (is_new) units.emplace_back();
    ++units[entry->second][window.kind];
  }
  const std::vector<int> parts = deal(units, shares, key.at(split_name(target)));
  for (Window& window : windows) {
    if (window.split == Split::Train && parts[unit_of[groups.find(window.group)]] == chosen) {
      window.split = target;
    }
  }
}

void deal_groups(const SplitConfig& config, RandomKey key, Groups& groups,
                 std::vector<Window>& windows) {
  const bool four_to_one = config.method == SplitMethod::Stratified;
  if (config.folds > 0) {
    const std::vector<double> shares(config.folds, 1.0 / config.folds);
    hold_out(Split::Test, shares, config.fold, key, groups, windows);
  } else if (config.test_chromosomes.empty()) {
    const double share = four_to_one ? 0.2 : 0.1;
    hold_out(Split::Test, {1 - share, share}, 1, key, groups, windows);
  }
  if (config.valid_chromosomes.empty()) {
    const double share = four_to_one ? 1.0 / 8 : 1.0 / 9;
    hold_out(Split::Valid, {1 - share, share}, 1, key, groups, windows);
  }
}

/// Lets each window shift, in the direction in which `windows` runs backwards, up to the nearest
/// window of another group.
template <typename Windows>
void limit_shifts(Windows&& windows, const Schema& schema, int Window::* limit, int sign) {
  const Window* last = nullptr;
  const Window* stranger = nullptr;
  for (Window& window : windows) {
    if (last != nullptr && last->group != window.group) stranger = last;
    std::int64_t room = schema.flank;
    if (stranger != nullptr && window.chromosome >= 0 &&
        stranger->chromosome == window.chromosome) {
      room = std::min(room, std::abs(window.start - stranger->start) - schema.window);
    }
    window.*limit = sign * static_cast<int>(room);
    last = &window;
  }
}

}  // namespace

void assign_splits(const SplitConfig& config, std::uint64_t seed, const Team& team,
                   WindowSet& set) {
  std::vector<Window>& windows = set.windows;
  team.world.together([&] { hold_out_chromosomes(config, set); });
  if (!set.schema.per_base) break_chains(set);
  const std::size_t numbers = windows.size();
  for (std::size_t index = 0; index < numbers; ++index) windows[index].group = index;
  Groups groups(numbers);
  const auto join_neighbours = [&](const auto& belong_together) {
    for (std::size_t next = 1; next < windows.size(); ++next) {
      if (!belong_together(windows[next - 1], windows[next])) continue;
      groups.join(windows[next - 1].group, windows[next].group);
    }
  };

  if (set.schema.has_sequence) join_copies(team, set, groups);
  join_neighbours([&](const Window& one, const Window& next) { return must_join(one, next, set); });
  const std::int64_t block = config.block > 0 ? config.block : choose_block(set);
  if (config.method == SplitMethod::Blocks) {
    join_blocks(windows, block, groups, numbers);
    if (!windows.empty() && windows.back().chromosome >= 0) {
      set.notes.push_back(fmt::format("split in blocks of {} bases", block));
    }
  }
  deal_groups(config, RandomKey(seed).at("split"), groups, windows);

  // Tiles that ended up side by side in one split may as well shift into each other.
  join_neighbours([&](const Window& one, const Window& next) {
    return one.split == next.split && share_block(one, next, block) &&
           is_within(one, next, set.schema.flank, set.schema);
  });
  for (Window& window : windows) window.group = groups.find(window.group);
  limit_shifts(windows, set.schema, &Window::min_shift, -1);
  limit_shifts(windows | std::views::reverse, set.schema, &Window::max_shift, 1);
}

}  // namespace locusfit
