#include "data_prep/split.hpp"

#include <algorithm>
#include <map>
#include <ranges>

#include <fmt/core.h>

#include "core/error.hpp"
#include "data_prep/deal.hpp"
#include "data_prep/groups.hpp"

namespace locusfit {
namespace {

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
void join_blocks(const std::vector<Window>& windows, std::int64_t block, Groups& groups) {
  std::vector<bool> seen(windows.empty() ? 0 : windows.back().group + 1);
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
    std::int64_t room = furthest_shift(schema);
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
  Groups groups = group_windows(set, team);
  const std::int64_t block = config.block > 0 ? config.block : choose_block(set);
  if (config.method == SplitMethod::Blocks) {
    join_blocks(windows, block, groups);
    if (!windows.empty() && windows.back().chromosome >= 0) {
      set.notes.push_back(fmt::format("split in blocks of {} bases", block));
    }
  }
  deal_groups(config, RandomKey(seed).at("split"), groups, windows);

  // Tiles that ended up side by side in one split may as well shift into each other.
  for (std::size_t index = 1; index < windows.size(); ++index) {
    const Window& last = windows[index - 1];
    const Window& window = windows[index];
    if (last.split == window.split && share_block(last, window, block) &&
        is_within(last, window, set.schema.flank, set.schema)) {
      groups.join(last.group, window.group);
    }
  }
  for (Window& window : windows) window.group = groups.find(window.group);
  limit_shifts(windows, set.schema, &Window::min_shift, -1);
  limit_shifts(windows | std::views::reverse, set.schema, &Window::max_shift, 1);
}

}  // namespace locusfit
