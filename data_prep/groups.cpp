#include "data_prep/groups.hpp"

#include <map>

#include "data_prep/copies.hpp"

namespace locusfit {
namespace {

/// Whether their flanks overlap.
bool are_neighbours(const Window& one, const Window& other, const Schema& schema) {
  const auto [first, second] = std::minmax(one, other);
  return is_within(first, second, 2 * schema.flank, schema);
}

/// Groups are kept to about this size, so that they can be dealt evenly.
std::size_t large_group(const WindowSet& set) {
  return std::max<std::size_t>(50, set.windows.size() / 50);
}

/// For each window, whether it stays with the one before it because their flanks overlap.
///
/// Abutting or sliding windows would tie a whole chromosome into one group that way. So a chain
/// of ten or more ends where two windows share no base, and shifts will stop there. A large one
/// that offers no such place loses enough windows to make one.
std::vector<bool> chain_windows(WindowSet& set) {
  const std::size_t large = large_group(set);
  std::vector<bool> follows;
  std::size_t chain = 0;
  Window last;
  set.remove_if("to part long chains of overlapping windows", [&](const Window& window) {
    const bool overlaps = is_within(last, window, 0, set.schema);
    if (overlaps && chain >= large && window.split == Split::Train) return true;
    follows.push_back(overlaps || (chain < 10 && are_neighbours(last, window, set.schema)));
    chain = follows.back() ? chain + 1 : 1;
    last = window;
    return false;
  });
  return follows;
}

/// For each tile, whether it stays with the one before it because a site runs through both.
std::vector<bool> chain_tiles(const WindowSet& set) {
  std::vector<bool> follows;
  Window last;
  for (const Window& tile : set.windows) {
    const auto crosses_edge = [&](const IntervalSet& sites) {
      const auto found = sites.overlapping({tile.chromosome, tile.start, tile.start + 1});
      return !found.empty() && found[0].start < tile.start;
    };
    follows.push_back(tile.kind > 0 && is_within(last, tile, 1, set.schema) &&
                      std::ranges::any_of(set.sites, crosses_edge));
    last = tile;
  }
  return follows;
}

/// Families of windows that copy each other, directly or through other members.
Groups find_families(const WindowSet& set, Groups& chains, const Team& team) {
  const Schema& schema = set.schema;
  const std::size_t count = set.windows.size();
  Groups families(count);
  if (!schema.has_sequence) return families;
  const auto within = [&](const std::vector<Base>& stored, int margin) {
    return std::span(stored).subspan(schema.flank - margin, schema.window + 2 * margin);
  };
  std::vector<Split> splits(count);
  std::ranges::transform(set.windows, splits.begin(), &Window::split);
  const auto take_print = [&](std::size_t index, std::vector<Fingerprint>& prints) {
    prints.emplace_back(within(set.stored_bases(set.windows[index]), 0));
  };
  const CopyFinder finder(team.collect<Fingerprint>(count, take_print), splits);
  const auto copies = team.collect<Copy>(count, [&](std::size_t index, std::vector<Copy>& found) {
    const std::vector<Base> stored = set.stored_bases(set.windows[index]);
    finder.find(index, within(stored, furthest_shift(schema)), schema.window, found);
  });

  // Sliding windows copy their neighbours, with which they stay in any case. That would make one
  // family of a whole chain, so it counts only where the neighbour has a copy further away.
  const auto is_local = [&](const Copy& copy) {
    return chains.find(copy.window) == chains.find(copy.other) &&
           are_neighbours(set.windows[copy.window], set.windows[copy.other], schema);
  };
  std::vector<bool> has_far_copy(count);
  for (const Copy& copy : copies) {
    if (!is_local(copy)) has_far_copy[copy.window] = has_far_copy[copy.other] = true;
  }
  for (const Copy& copy : copies) {
    if (has_far_copy[copy.other]) families.join(copy.window, copy.other);
  }
  return families;
}

/// A family with a member on a held-out chromosome loses those that lie elsewhere. The test split
/// keeps its own before the validation split does.
void remove_copies_of_held_out(Groups& families, WindowSet& set) {
  std::vector<Split> keepers(set.windows.size(), Split::Train);
  for (const Window& window : set.windows) {
    Split& keeper = keepers[families.find(window.group)];
    keeper = std::max(keeper, window.split);
  }
  set.remove_if("that copy a window on a held-out chromosome", [&](const Window& window) {
    return window.split != keepers[families.find(window.group)];
  });
}

/// Puts each family into one group. A member that would tie two long chains together is removed.
void join_families(Groups& families, Groups& groups, WindowSet& set) {
  const std::size_t large = large_group(set);
  std::map<int, int> eldest;
  set.remove_if("that copy a window in another long chain", [&](const Window& window) {
    if (families.size_of(window.group) == 1) return false;
    const int other = eldest.emplace(families.find(window.group), window.group).first->second;
    const auto [fewer, more] = std::minmax({groups.size_of(window.group), groups.size_of(other)});
    const bool ties_chains = groups.find(window.group) != groups.find(other) && fewer > 10 &&
                             fewer + more > large && window.split == Split::Train;
    if (!ties_chains) groups.join(window.group, other);
    return ties_chains;
  });
}

}  // namespace

Groups group_windows(WindowSet& set, const Team& team) {
  const std::vector<bool> follows = set.schema.per_base ? chain_tiles(set) : chain_windows(set);
  const int numbers = std::ssize(set.windows);
  Groups groups(numbers);
  for (int index = 0; index < numbers; ++index) {
    set.windows[index].group = index;
    if (follows[index]) groups.join(index - 1, index);
  }
  Groups families = find_families(set, groups, team);
  remove_copies_of_held_out(families, set);
  join_families(families, groups, set);
  return groups;
}

}  // namespace locusfit
