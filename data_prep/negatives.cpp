#include "data_prep/negatives.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include <fmt/core.h>

#include "core/random.hpp"

namespace locusfit {
namespace {

struct Composition {
  int gc_percent = 0;  // Of the known bases.
  bool has_unknown = false;
};

Composition composition_of(std::span<const Base> bases) {
  constexpr std::size_t step = 240;  // Counted in bytes, so that a vector counts many bases.
  int gc = 0;
  int unknown = 0;
  for (std::size_t first = 0; first < bases.size(); first += step) {
    std::uint8_t some_gc = 0;
    std::uint8_t some_unknown = 0;
    for (const Base base : bases.subspan(first, std::min(step, bases.size() - first))) {
      some_gc += static_cast<std::uint8_t>(base - 1) < 2 ? 1 : 0;  // C and G are 1 and 2.
      some_unknown += base == unknown_base ? 1 : 0;
    }
    gc += some_gc;
    unknown += some_unknown;
  }
  const int known = std::max<int>(std::ssize(bases) - unknown, 1);
  return {(100 * gc + known / 2) / known, unknown > 0};
}

/// Of windows in the genome's order; those that abut are read together. Nothing is unknown, and GC
/// content is 0, in a genome without sequence.
std::vector<Composition> measure(std::span<const Window> windows, const WindowSet& set,
                                 const Team& team) {
  if (!set.genome.has_sequence()) return std::vector<Composition>(windows.size());
  const std::size_t length = set.schema.window;
  const std::size_t batches = windows.size() / (1 + (1 << 16) / length) + 1;
  return team.collect<Composition>(batches, [&](std::size_t batch, auto& results) {
    const Range mine = share_of(windows.size(), batch, batches);
    for (std::size_t next = mine.begin; next < mine.end;) {
      Interval stretch = set.place(windows[next++]);
      while (next < mine.end && stretch.absorb(set.place(windows[next]))) ++next;
      const auto bases = set.genome.fetch(stretch.chromosome, stretch.start, stretch.end);
      for (std::size_t first = 0; first < bases.size(); first += length) {
        results.push_back(composition_of(std::span(bases).subspan(first, length)));
      }
    }
  });
}

/// Windows side by side through `room`, from a random phase; thinned if there are millions.
std::vector<Window> list_candidates(const IntervalSet& room, int window, std::int64_t wanted,
                                    RandomKey key) {
  std::int64_t bases = 0;
  for (const Interval& part : room.intervals()) bases += part.end - part.start;
  const std::int64_t most = std::max<std::int64_t>(4'000'000, 4 * wanted);
  const std::int64_t stride = std::max<std::int64_t>(window, bases / most);
  std::vector<Window> candidates;
  for (const Interval& part : room.intervals()) {
    const std::int64_t slack = part.end - part.start - window;
    if (slack < 0) continue;
    const std::int64_t phase = key.at(part.chromosome).at(part.start).below(slack % stride + 1);
    for (std::int64_t offset = phase; offset <= slack; offset += stride) {
      candidates.push_back({part.chromosome, part.start + offset});
    }
  }
  return candidates;
}

/// Hands out each candidate once, by chromosome and GC content.
class Stock {
 public:
  explicit Stock(std::size_t candidates) : taken_(candidates) {}

  void add(int candidate, int chromosome, int gc) {
    shelves_[{chromosome, gc}].push_back(candidate);
    shelves_[{anywhere, gc}].push_back(candidate);
  }

  /// `side`, 1 or -1, says whether the higher or the lower of two equally near contents is taken.
  std::optional<int> take(int chromosome, int gc, int side) {
    constexpr int tolerance = 2;
    const auto near_by = take_nearest(chromosome, gc, side, tolerance);
    return near_by ? near_by : take_nearest(anywhere, gc, side, 100);
  }

 private:
  static constexpr int anywhere = -1;

  std::optional<int> take_nearest(int chromosome, int gc, int side, int tolerance) {
    for (int step = 0; step <= 2 * tolerance; ++step) {
      const int distance = (step + 1) / 2 * (step % 2 == 1 ? side : -side);
      const auto shelf = shelves_.find({chromosome, gc + distance});
      while (shelf != shelves_.end() && !shelf->second.empty()) {
        const int candidate = shelf->second.back();
        shelf->second.pop_back();
        if (taken_[candidate]) continue;
        taken_[candidate] = true;
        return candidate;
      }
    }
    return std::nullopt;
  }

  std::map<std::pair<int, int>, std::vector<int>> shelves_;
  std::vector<bool> taken_;
};

}  // namespace

void draw_negatives(const PrepareConfig& config, const IntervalSet& room, const Team& team,
                    WindowSet& set) {
  const RandomKey key = RandomKey(config.seed).at("negatives");
  std::vector<Window> positives = set.windows;
  const std::int64_t wanted = std::llround(config.negative_ratio * double(positives.size()));
  if (wanted == 0) return;
  team.world.together([&] { require_few_enough(wanted + std::ssize(positives)); });
  std::vector<Window> candidates = list_candidates(room, set.schema.window, wanted, key);
  std::vector<Composition> targets = measure(positives, set, team);
  std::vector<Composition> offers = measure(candidates, set, team);
  // One key shuffles two lists of one length alike.
  key.at("positives").shuffle(std::span(positives));
  key.at("positives").shuffle(std::span(targets));
  key.at("order").shuffle(std::span(candidates));
  key.at("order").shuffle(std::span(offers));

  const auto shelf = [&](Composition window) { return config.match_gc ? window.gc_percent : 0; };
  Stock stock(candidates.size());
  for (int index = 0; index < std::ssize(candidates); ++index) {
    if (!offers[index].has_unknown) {
      stock.add(index, candidates[index].chromosome, shelf(offers[index]));
    }
  }
  std::int64_t drawn = 0;
  double positive_gc = 0;
  double negative_gc = 0;
  for (; drawn < wanted; ++drawn) {
    const std::size_t model = drawn % positives.size();
    const auto found =
        stock.take(positives[model].chromosome, shelf(targets[model]), drawn % 2 == 0 ? 1 : -1);
    if (!found) break;
    set.windows.push_back(candidates[*found]);
    positive_gc += targets[model].gc_percent;
    negative_gc += offers[*found].gc_percent;
  }
  std::ranges::sort(set.windows);

  if (drawn < wanted) {
    set.removals.push_back(fmt::format("{} negatives for which there is no room", wanted - drawn));
  }
  if (drawn > 0 && set.genome.has_sequence()) {
    set.notes.push_back(fmt::format("drew {} negatives with {:.1f}% GC; the positives have {:.1f}%",
                                    drawn, negative_gc / drawn, positive_gc / drawn));
  }
}

}  // namespace locusfit
