#include "data_prep/summary.hpp"

#include <ostream>

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "genome/fasta.hpp"
#include "store/json.hpp"

namespace locusfit {

std::string describe(const Manifest& manifest) {
  const Schema& schema = manifest.schema;
  std::string text = fmt::format("{} of {} bases with flanks of {}; {}; {} tracks; labels: {}\n\n",
                                 schema.per_base ? "Tiles" : "Windows", schema.window, schema.flank,
                                 schema.has_sequence ? "sequence" : "no sequence",
                                 schema.tracks.size(), list_some(schema.labels));
  constexpr const char* row = "{:<6}{:>11}{:>11}{:>8}\n";
  text += fmt::format(row, "split", "windows", "positives", "shards");
  for (const Split split : all_splits) {
    const SplitInfo& info = manifest[split];
    text +=
        fmt::format(row, split_name(split), info.samples(), info.positives(), info.shards.size());
  }
  if (!manifest.notes.empty()) text += '\n';
  for (const std::string& note : manifest.notes) text += "note: " + note + '\n';
  return text;
}

std::string describe(const Leakage& leakage) {
  return fmt::format(
      "Windows that leak between splits: {} overlaps, {} repeats, {} reverse complements, "
      "{} near-duplicates, {} in shared groups\n",
      leakage.overlaps, leakage.repeats, leakage.reverse_complements, leakage.near_duplicates,
      leakage.shared_groups);
}

Json summary_json(const Manifest& manifest) {
  const Schema& schema = manifest.schema;
  Json splits;
  for (const Split split : all_splits) {
    const SplitInfo& info = manifest[split];
    Json& entry = splits[std::string(split_name(split))];
    entry = {{"samples", info.samples()},
             {"positives", info.positives()},
             {"shards", info.shards.size()},
             {"label_positives", info.label_positives}};
    if (!schema.per_base) continue;
    entry["scored_bases"] = info.scored_bases;
    entry["label_bases"] = info.label_bases;
  }
  Json track_names = Json::array();
  for (const TrackInfo& track : schema.tracks) track_names.push_back(track.name);
  return {{"id", manifest.id},
          {"splits", splits},
          {"window", schema.window},
          {"flank", schema.flank},
          {"has_sequence", schema.has_sequence},
          {"per_base", schema.per_base},
          {"labels", schema.labels},
          {"tracks", schema.tracks.size()},
          {"track_names", track_names},
          {"notes", manifest.notes}};
}

Json summary_json(const Leakage& leakage) {
  return {{"overlaps", leakage.overlaps},
          {"repeats", leakage.repeats},
          {"reverse_complements", leakage.reverse_complements},
          {"near_duplicates", leakage.near_duplicates},
          {"shared_groups", leakage.shared_groups}};
}

void write_fasta(const Dataset& data, std::ostream& out) {
  const Schema& schema = data.schema();
  for (const Split split : all_splits) {
    for (std::size_t index = 0; index < data.manifest()[split].shards.size() && out; ++index) {
      const Shard shard = data.read(split, index);
      for (std::size_t row = 0; row < shard.size(); ++row) {
        out << fmt::format(">{} label={} split={}\n", shard.names[row],
                           fmt::join(shard.labels_of(row), ","), split_name(split))
            << (schema.has_sequence
                    ? to_letters(shard.stored_bases(row).subspan(schema.flank, schema.window))
                    : std::string(schema.window, 'N'))
            << '\n';
      }
    }
  }
}

}  // namespace locusfit
