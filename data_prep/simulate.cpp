#include "data_prep/simulate.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "core/thread_pool.hpp"
#include "data_prep/output.hpp"
#include "genome/intervals.hpp"
#include "genome/text_file.hpp"

namespace locusfit {
namespace {

// The sites of BEAF-32 and GAGA factor, which bind boundaries in the fruit fly. The second also
// tilts a window towards purines, which gives a deep network a slope to start down.
constexpr std::array<std::string_view, 2> motifs = {"TATCGATA", "GAGAGAGAGA"};
constexpr int motifs_per_boundary = 32;
constexpr int boundary_window = 1000;
constexpr int gap_length = 300;  // Unknown bases at the start of each chromosome.

/// A stream of random numbers, for code that draws one after another.
class Dice {
 public:
  explicit Dice(RandomKey key) : key_(key) {}
  RandomKey next() { return key_.at(rolls_++); }
  /// Uniform in [low, high].
  std::int64_t between(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(next().below(high - low + 1));
  }

 private:
  RandomKey key_;
  std::uint64_t rolls_ = 0;
};

std::string chromosome_name(int index) { return fmt::format("chr{}", index + 1); }

std::string track_name(int track) {
  if (track < 2) return track == 0 ? "active" : "repressed";
  return fmt::format("noise_{:04}", track - 1);
}

/// The first two tracks each cover about a third of the genome; the others are sparse.
std::vector<Interval> peaks(const SimulateConfig& config, int track, int chromosome) {
  Dice dice(RandomKey(config.seed).at("tracks").at(track).at(chromosome));
  const std::int64_t width = track < 2 ? 600 : typical_run_length;
  const std::int64_t gap = track < 2 ? 2 * width : typical_run_spacing - width;
  std::vector<Interval> found;
  for (std::int64_t start = dice.between(0, gap), end = 0;;
       start = end + dice.between(1, 2 * gap)) {
    end = start + dice.between(width / 2, width * 3 / 2);
    if (end > config.length) return found;
    found.push_back({chromosome, start, end, static_cast<float>(dice.between(200, 1000))});
  }
}

/// GC content drifts between 37% and 53%, so that matching it is not trivial.
std::string background(std::int64_t length, Dice& dice) {
  constexpr int stretch = 1000;
  std::string letters(length, 'N');
  const double phase = 2 * std::numbers::pi * dice.next().uniform();
  for (std::int64_t start = gap_length; start < length; start += stretch) {
    const auto strong =
        static_cast<std::uint64_t>(128 * (0.45 + 0.08 * std::sin(phase + start / 1e4)));
    std::uint64_t bits = 0;
    for (std::int64_t place = 0; place < std::min<std::int64_t>(stretch, length - start); ++place) {
      bits = place % 8 == 0 ? dice.next().bits() : bits >> 8;
      letters[start + place] = "ATCG"[((bits >> 1 & 127) < strong ? 2 : 0) + (bits & 1)];
    }
  }
  return letters;
}

/// Returns the boundaries, each amid a cluster of motifs.
std::vector<std::int64_t> plant_boundaries(std::string& letters, Dice& dice) {
  constexpr int slot = 20;
  std::vector<std::int64_t> boundaries;
  for (std::int64_t place = 2 * boundary_window; place + boundary_window < std::ssize(letters);
       place += dice.between(3000, 5000)) {
    boundaries.push_back(place);
    for (int index = -motifs_per_boundary / 2; index < motifs_per_boundary / 2; ++index) {
      const std::string_view motif = motifs[dice.between(0, motifs.size() - 1)];
      letters.replace(place + index * slot + dice.between(0, slot - motif.size()), motif.size(),
                      motif);
    }
  }
  return boundaries;
}

/// Plants stretches of alternating purines and pyrimidines, never across the edge of a peak, and
/// returns those that lie under `active` and not under `repressed`.
std::vector<Interval> plant_sites(const SimulateConfig& config, int chromosome,
                                  std::string& letters, Dice& dice) {
  const IntervalSet active(peaks(config, 0, chromosome));
  const IntervalSet open = active.without(IntervalSet(peaks(config, 1, chromosome)));
  std::vector<Interval> sites;
  for (std::int64_t start = 2 * gap_length; start + 100 < config.length;
       start += dice.between(100, 5000)) {
    const Interval site = {chromosome, start, start + 2 * dice.between(12, 24)};
    const auto cover = open.overlapping(site);
    if (!cover.empty() && (cover[0].start > site.start || cover[0].end < site.end)) continue;
    for (std::int64_t place = site.start; place < site.end; place += 2) {
      letters.replace(place, 2, std::array{"CG", "CG", "CA", "TG"}[dice.between(0, 3)]);
    }
    if (!cover.empty()) sites.push_back(site);
  }
  return sites;
}

void write_genome(const SimulateConfig& config, const fs::path& folder) {
  TextWriter genome(folder / "genome.fa.gz");
  TextWriter sizes(folder / "chrom.sizes");
  TextWriter boundaries(folder / "boundaries.bed");
  TextWriter domains(folder / "domains.bed");
  TextWriter sites(folder / "sites.bed");
  std::size_t boundary_count = 0;
  std::size_t site_count = 0;
  for (int chromosome = 0; chromosome < config.chromosomes; ++chromosome) {
    const std::string name = chromosome_name(chromosome);
    const auto row = [&](std::int64_t start, std::int64_t end) {
      return fmt::format("{}\t{}\t{}\n", name, start, end);
    };
    Dice dice(RandomKey(config.seed).at("genome").at(chromosome));
    std::string letters = background(config.length, dice);
    const std::vector<std::int64_t> edges = plant_boundaries(letters, dice);
    for (std::size_t index = 0; index < edges.size(); ++index, ++boundary_count) {
      boundaries.write(row(edges[index] - boundary_window / 2, edges[index] + boundary_window / 2));
      if (index > 0) domains.write(row(edges[index - 1], edges[index]));
    }
    for (const Interval& site : plant_sites(config, chromosome, letters, dice)) {
      sites.write(row(site.start, site.end));
      ++site_count;
    }
    sizes.write(fmt::format("{}\t{}\n", name, config.length));
    genome.write(">" + name + "\n");
    for (std::size_t start = 0; start < letters.size(); start += 60) {
      genome.write(std::string_view(letters).substr(start, 60));
      genome.write("\n");
    }
  }
  for (TextWriter* file : {&genome, &sizes, &boundaries, &domains, &sites}) file->publish();

  const nlohmann::ordered_json truth = {
      {"seed", config.seed},
      {"boundaries",
       {{"count", boundary_count}, {"motifs", motifs}, {"copies", motifs_per_boundary}}},
      {"sites",
       {{"count", site_count},
        {"sequence", "24 to 48 alternating pyrimidines and purines"},
        {"under_track", track_name(0)},
        {"not_under_track", track_name(1)}}}};
  write_file(folder / "truth.json", truth.dump(2) + '\n');
}

void write_track(const SimulateConfig& config, int track, const fs::path& folder) {
  TextWriter file(folder / (track_name(track) + ".bedGraph.gz"));
  for (int chromosome = 0; chromosome < config.chromosomes; ++chromosome) {
    const std::string name = chromosome_name(chromosome);
    for (const Interval& peak : peaks(config, track, chromosome)) {
      file.write(fmt::format("{}\t{}\t{}\t{}\n", name, peak.start, peak.end, peak.value));
    }
  }
  file.publish();
}

void require_between(const char* option, std::int64_t value, std::int64_t low, std::int64_t high) {
  if (value >= low && value <= high) return;
  throw UsageError(fmt::format("{} is {}", option, value), fmt::format("give {} to {}", low, high));
}

}  // namespace

void simulate(const SimulateConfig& config) {
  require_between("--chromosomes", config.chromosomes, 1, 10'000);
  require_between("--length", config.length, 10'000, 1'000'000'000);
  require_between("--tracks", config.tracks, 2, 10'000);
  require_between("--threads", config.threads, 0, 4096);
  require_vacant(config.output);
  StagedPath staged(config.output);
  fs::create_directories(staged.path() / "tracks");
  ThreadPool pool(config.threads > 0 ? config.threads : static_cast<int>(allowed_cpus().size()));
  pool.for_each(1 + config.tracks, [&](std::size_t item) {
    if (item == 0) return write_genome(config, staged.path());
    write_track(config, item - 1, staged.path() / "tracks");
  });
  staged.publish();
}

}  // namespace locusfit
