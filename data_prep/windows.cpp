#include "data_prep/windows.hpp"

#include <utility>

#include <fmt/core.h>

#include "core/error.hpp"
#include "core/text.hpp"
#include "genome/interval_file.hpp"

namespace locusfit {

std::string WindowSet::name(const Window& window) const {
  if (window.record >= 0) return records[window.record].name;
  return fmt::format("{}:{}-{}", genome.chromosomes().name(window.chromosome), window.start,
                     window.start + schema.window);
}

std::vector<Base> WindowSet::stored_bases(const Window& window) const {
  std::vector<Base> bases(schema.stored_length());
  if (window.record >= 0) {
    record_bases->read(records[window.record].offset, std::as_writable_bytes(std::span(bases)));
  } else {
    genome.fetch(window.chromosome, window.start - schema.flank, bases);
  }
  return bases;
}

std::vector<Interval> WindowSet::read_places(const fs::path& path) {
  IntervalFile file = read_intervals(path, genome.chromosomes());
  if (file.intervals.empty()) throw InputError(path, "holds no intervals", "check the file");
  add_notes(file.notes);
  return std::move(file.intervals);
}

void WindowSet::add_notes(const std::vector<std::string>& more) {
  notes.insert(notes.end(), more.begin(), more.end());
}

void WindowSet::note_unknown_bases(const std::string& path, std::int64_t count) {
  if (count == 0) return;
  notes.push_back(fmt::format("{}: {} bases are unknown (N or another IUPAC code)", path, count));
}

void WindowSet::remove_if(const std::string& reason,
                          const std::function<bool(const Window&)>& unwanted) {
  std::size_t kept = 0;
  for (const Window& window : windows) {
    if (!unwanted(window)) windows[kept++] = window;
  }
  if (kept < windows.size())
    removals.push_back(fmt::format("{} {}", windows.size() - kept, reason));
  windows.resize(kept);
}

std::vector<bool> WindowSet::named(const std::vector<std::string>& names,
                                   const std::string& option) const {
  const Chromosomes& chromosomes = genome.chromosomes();
  std::vector<bool> is_named(chromosomes.size());
  for (const std::string& wanted : names) {
    const int index = chromosomes.find(wanted);
    if (index < 0) {
      throw Error(fmt::format("{} names {}, but there is no such chromosome, so it would take 0 "
                              "of the {} windows",
                              option, excerpt(wanted), windows.size()),
                  chromosomes.size() == 0 ? "name the FASTA records as chr2R:100-1100"
                                          : "choose from " + list_some(chromosomes.names(), 30));
    }
    is_named[index] = true;
  }
  return is_named;
}

void WindowSet::exclude_chromosomes(const PrepareConfig& config) {
  const std::vector<bool> excluded = named(config.excluded_chromosomes, "--exclude-chroms");
  remove_if("on excluded chromosomes", [&](const Window& window) {
    return window.chromosome >= 0 && excluded[window.chromosome];
  });
}

void require_few_enough(std::int64_t windows) {
  if (windows <= max_windows) return;
  throw Error(fmt::format("there would be more than {} windows", max_windows),
              "use longer tiles, fewer sites or a part of the genome");
}

}  // namespace locusfit
