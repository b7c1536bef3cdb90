#include "interpret/variants.hpp"

#include <algorithm>
#include <set>

#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "core/log.hpp"
#include "genome/fasta.hpp"
#include "infer/ensemble_scorer.hpp"
#include "interpret/variant_file.hpp"
#include "interpret/windows.hpp"

namespace locusfit {
namespace {

std::vector<Base> to_bases(const std::string& letters) {
  std::vector<Base> bases(letters.size());
  std::ranges::transform(letters, bases.begin(),
                         [](char letter) { return to_base(letter).value_or(unknown_base); });
  return bases;
}

/// Splits a file's sites into alleles and checks them against the genome.
class AlleleReader {
 public:
  AlleleReader(const fs::path& path, const Genome& genome)
      : path_(path), file_(path), genome_(genome) {}

  /// About `count` alleles; none at the end of the file, once it has proved to suit the genome.
  std::vector<Allele> read(std::size_t count) {
    std::vector<Allele> alleles;
    for (VcfSite site; alleles.size() < count && file_.next(site);) {
      Allele allele = place(site);
      if (site.alleles.size() == 1) site.alleles.emplace_back(".");
      for (const std::string& alt : std::span(site.alleles).subspan(1)) {
        Allele& one = alleles.emplace_back(allele);
        one.site.alleles = {site.alleles[0], alt};
        if (one.outcome == Outcome::Scored && !is_spelt_out(alt)) one.outcome = Outcome::Symbolic;
        ++counts_[static_cast<std::size_t>(one.outcome)];
      }
    }
    if (alleles.empty()) require_fit();
    return alleles;
  }

  [[nodiscard]] std::int64_t count(Outcome outcome) const {
    return counts_[static_cast<std::size_t>(outcome)];
  }

  void log_notes() const {
    if (!respelt_.empty()) log_info("{}: took {}", path_.string(), respelt_);
    if (!first_wrong_.empty()) {
      log_info("{}: {} alleles are not scored because their REF is not the genome's; {}",
               path_.string(), count(Outcome::WrongRef), first_wrong_);
    }
    if (!unknown_.empty()) {
      log_info("{}: {} alleles are not scored because the genome lacks {}", path_.string(),
               count(Outcome::UnknownChromosome), list_some({unknown_.begin(), unknown_.end()}));
    }
  }

 private:
  Allele place(const VcfSite& site) {
    const Chromosomes& chromosomes = genome_.chromosomes();
    Allele allele{{site.chromosome, site.position, site.id}, chromosomes.find(site.chromosome)};
    if (allele.chromosome < 0) {
      unknown_.insert(site.chromosome);
      allele.outcome = Outcome::UnknownChromosome;
      return allele;
    }
    const std::string& name = allele.site.chromosome = chromosomes.name(allele.chromosome);
    if (respelt_.empty() && name != site.chromosome) respelt_ = site.chromosome + " as " + name;
    const std::string& ref = site.alleles[0];
    const std::int64_t length = chromosomes.length(allele.chromosome);
    // VCF puts a telomere's breakend one base outside the chromosome.
    if (site.position + std::ssize(ref) - 1 > length + 1) {
      file_.fail(fmt::format("position {} is past the end of {} ({})", site.position, name, length),
                 "use the assembly that the variants were called on");
    }
    const std::vector<Base> bases =
        genome_.fetch(allele.chromosome, site.position - 1, site.position - 1 + std::ssize(ref));
    allele.genome_ref = to_letters(bases);
    if (bases == to_bases(ref)) return allele;
    allele.outcome = Outcome::WrongRef;
    if (first_wrong_.empty()) {
      first_wrong_ = fmt::format("the first is {}:{}, with {} for the genome's {}", name,
                                 site.position, excerpt(ref), excerpt(allele.genome_ref));
    }
    return allele;
  }

  /// On another assembly three REFs in four are wrong, and the rest are right by chance.
  void require_fit() const {
    const std::int64_t wrong = count(Outcome::WrongRef);
    const std::int64_t placed = wrong + count(Outcome::Scored) + count(Outcome::Symbolic);
    if (placed == 0 && !unknown_.empty()) {
      throw InputError(path_,
                       fmt::format("none of its chromosomes ({}) is in the genome ({})",
                                   list_some({unknown_.begin(), unknown_.end()}),
                                   list_some(genome_.chromosomes().names())),
                       "use the genome that the variants were called on");
    }
    if (wrong >= 10 && wrong > 0.6 * static_cast<double>(placed)) {
      throw InputError(
          path_,
          fmt::format("{} of {} alleles have a REF that is not the genome's; {}", wrong, placed,
                      first_wrong_),
          "use the assembly that the variants were called on, with POS counted from 1");
    }
  }

  fs::path path_;
  VcfReader file_;
  const Genome& genome_;
  std::array<std::int64_t, outcome_names.size()> counts_{};
  std::set<std::string> unknown_;
  std::string respelt_;
  std::string first_wrong_;
};

/// `removed` bases from `start` on give way to others.
struct Change {
  /// Without the bases that both alleles have at their ends, however the file pads them.
  explicit Change(const VcfSite& site)
      : start(site.position - 1), added(to_bases(site.alleles[1])) {
    std::vector<Base> ref = to_bases(site.alleles[0]);
    while (!ref.empty() && !added.empty() && ref.back() == added.back()) {
      ref.pop_back();
      added.pop_back();
    }
    const auto shared = std::ranges::mismatch(ref, added).in1 - ref.begin();
    added.erase(added.begin(), added.begin() + shared);
    start += shared;
    removed = std::ssize(ref) - shared;
  }

  std::int64_t start;
  std::int64_t removed = 0;
  std::vector<Base> added;
};

/// Appends the window in which the change starts at base `at`. Tracks move with the bases, and
/// added bases have the values of those that they replace, or of the one after them.
void add_changed_window(const GenomeWindows& genome, int chromosome, const Change& change, int at,
                        Shard& shard) {
  const int window = genome.schema().window;
  const auto added =
      static_cast<int>(std::min<std::int64_t>(std::ssize(change.added), window - at));
  const int resumes = at + added;
  Shard sides;  // Both lie as they will in the new window.
  genome.add(sides, chromosome, change.start - at);
  genome.add(sides, chromosome, change.start + change.removed - resumes);
  const auto left = sides.stored_bases(0).first(at);
  const auto right = sides.stored_bases(1).subspan(resumes);
  shard.bases.insert(shard.bases.end(), left.begin(), left.end());
  shard.bases.insert(shard.bases.end(), change.added.begin(), change.added.begin() + added);
  shard.bases.insert(shard.bases.end(), right.begin(), right.end());

  const int kept = at + static_cast<int>(std::min<std::int64_t>(change.removed, added));
  std::vector<Run> runs;
  for (Run run : sides.tracks[0]) {
    run.end = std::min(run.end, kept);
    if (run.start < run.end) runs.push_back(run);
  }
  for (Run run : sides.tracks[1]) {
    if (run.start <= resumes) run.start = kept;
    if (run.end > resumes) runs.push_back(run);
  }
  std::ranges::sort(runs, {}, [](const Run& run) { return std::pair(run.channel, run.start); });
  shard.tracks.runs.insert(shard.tracks.runs.end(), runs.begin(), runs.end());
  shard.tracks.finish_window();
  shard.names.emplace_back();
}

/// [alleles, REF and ALT, labels]; zero for those that are not to be scored.
std::vector<float> score_alleles(std::span<const Allele> alleles, const GenomeWindows& genome,
                                 const VariantScan& scan, Scorer& scorer) {
  struct Use {
    std::size_t row;
    std::size_t first_logit;
    Run focus;
  };
  const int window = genome.schema().window;
  const std::size_t labels = genome.schema().labels.size();
  std::vector<float> logits(alleles.size() * 2 * labels);
  for (int shift = 0; shift < scan.shifts; ++shift) {
    // As `prepare` centres a window on a site of one base.
    const int at = std::clamp(window / 2 + shift - scan.shifts / 2, 0, window - 1);
    const auto around = [&](std::int64_t length) {
      return Run{std::max(at - scan.reach, 0), static_cast<int>(std::clamp<std::int64_t>(
                                                   at + length + scan.reach, at + 1, window))};
    };
    Shard shard;
    std::vector<Use> uses;
    std::pair<int, std::int64_t> last = {-1, 0};
    for (std::size_t i = 0, ref_row = 0; i < alleles.size(); ++i) {
      if (alleles[i].outcome != Outcome::Scored) continue;
      const Change change(alleles[i].site);
      const std::pair place = {alleles[i].chromosome, change.start};
      if (std::exchange(last, place) != place) {
        ref_row = shard.size();
        genome.add(shard, place.first, change.start - at);
      }
      uses.push_back({ref_row, 2 * i * labels, around(change.removed)});
      uses.push_back({shard.size(), (2 * i + 1) * labels, around(std::ssize(change.added))});
      add_changed_window(genome, place.first, change, at, shard);
    }
    if (uses.empty()) break;
    const std::vector<float> scores = scorer.score(shard, {0, shard.size()});
    const std::size_t each = scores.size() / shard.size();
    for (const Use& use : uses) {
      const std::vector<float> weights = focus_weights({&use.focus, 1}, scorer.positions());
      for (std::size_t label = 0; label < labels; ++label) {
        logits[use.first_logit + label] +=
            focused_score(std::span(scores).subspan(use.row * each, each), weights, label) /
            static_cast<float>(scan.shifts);
      }
    }
  }
  return logits;
}

}  // namespace

Json score_variants(const Ensemble& model, const VariantScan& scan, const ComputeSettings& compute,
                    const World& world) {
  if (!model.schema.has_sequence) {
    throw Error("the model reads no sequence, so no variant changes its score",
                "train one on data that was prepared with --genome");
  }
  const EngineOptions options = resolve(compute, world);
  std::unique_ptr<GenomeWindows> windows;
  std::unique_ptr<AlleleReader> reader;
  std::int64_t total = 0;
  world.together([&] {
    // A pipe can be read only once, and by one rank; a file is checked before any long work.
    const bool is_file = world.size() > 1 || !fs::is_other(scan.vcf);
    if (VcfSite first; is_file) VcfReader(scan.vcf).next(first);
    windows = std::make_unique<GenomeWindows>(model.schema, scan.sources, options.threads);
    if (is_file) {
      AlleleReader check(scan.vcf, windows->genome());
      while (const std::size_t count = check.read(1).size())
        total += static_cast<std::int64_t>(count);
    }
    reader = std::make_unique<AlleleReader>(scan.vcf, windows->genome());
  });
  std::unique_ptr<VariantWriter> writer;
  world.on_root([&] {
    writer = std::make_unique<VariantWriter>(scan.output, windows->genome().chromosomes(),
                                             model.schema.labels);
  });

  EnsembleScorer scorer(model, windows->schema(), options);
  const std::size_t round = (scorer.batch_size() + 1) / 2 * world.size();
  const std::size_t each = 2 * model.schema.labels.size();
  ProgressBar progress("scoring", "alleles", total);
  for (std::vector<Allele> alleles; !(alleles = reader->read(round)).empty();) {
    const Range mine = world.share(alleles.size());
    const std::vector<float> logits = world.gather(
        score_alleles(std::span(alleles).subspan(mine.begin, mine.size()), *windows, scan, scorer));
    world.on_root([&] {
      for (std::size_t i = 0; i < alleles.size(); ++i) {
        const bool scored = alleles[i].outcome == Outcome::Scored;
        writer->add(alleles[i], std::span(logits).subspan(i * each, scored ? each : 0));
      }
    });
    if (total > 0) progress.advance(std::ssize(alleles));
  }
  world.on_root([&] { writer->publish(); });
  reader->log_notes();
  Json counts;
  for (std::size_t i = 0; i < outcome_names.size(); ++i) {
    counts[outcome_names[i]] = reader->count(static_cast<Outcome>(i));
  }
  return counts;
}

}  // namespace locusfit
