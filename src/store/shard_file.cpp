#include "store/shard_file.hpp"

#include <zlib.h>

#include <algorithm>
#include <cmath>
#include <future>

#include <fmt/core.h>

#include "core/error.hpp"
#include "store/hdf5.hpp"
#include "store/manifest.hpp"

namespace locusfit {
namespace {

constexpr const char* repair = "copy the data set again, or run `locusfit prepare` again";

/// Calls `visit(name, array)` for every array but the names, in the order of the checksum.
template <typename AnyShard, typename Visit>
void for_each_array(AnyShard& shard, const Visit& visit) {
  visit("chromosomes", shard.chromosomes);
  visit("starts", shard.starts);
  visit("groups", shard.groups);
  visit("min_shifts", shard.min_shifts);
  visit("max_shifts", shard.max_shifts);
  visit("bases", shard.bases);
  visit("labels", shard.labels);
  visit("track_runs", shard.tracks.runs);
  visit("track_offsets", shard.tracks.offsets);
  visit("site_runs", shard.sites.runs);
  visit("site_offsets", shard.sites.offsets);
  visit("masked_runs", shard.masked.runs);
  visit("masked_offsets", shard.masked.offsets);
}

/// Whether there are `count` values, all in [low, high].
template <typename T>
bool holds(const std::vector<T>& values, std::size_t count, std::int64_t low, std::int64_t high) {
  if (values.size() != count) return false;
  if (values.empty()) return true;
  T least = values.front();
  T most = values.front();
  for (const T value : values) {
    least = std::min(least, value);
    most = std::max(most, value);
  }
  return least >= low && most <= high;
}

bool holds(const RunLists& lists, std::size_t windows, int length, std::size_t channels) {
  const auto is_sound = [&](const Run& run) {
    return run.start >= 0 && run.start < run.end && run.end <= length &&
           static_cast<std::size_t>(run.channel) < channels && std::isfinite(run.value);
  };
  return lists.offsets.size() == windows + 1 && lists.offsets.front() == 0 &&
         lists.offsets.back() == lists.runs.size() && std::ranges::is_sorted(lists.offsets) &&
         std::ranges::all_of(lists.runs, is_sound);
}

bool is_in_range(const Shard& shard, const Manifest& manifest) {
  const Schema& schema = manifest.schema;
  const std::size_t count = shard.size();
  const int length = schema.stored_length();
  return holds(shard.chromosomes, count, -1, std::ssize(manifest.chromosomes) - 1) &&
         holds(shard.starts, count, -max_window, std::int64_t{1} << 40) &&
         shard.groups.size() == count && holds(shard.min_shifts, count, -schema.flank, 0) &&
         holds(shard.max_shifts, count, 0, schema.flank) &&
         holds(shard.bases, schema.has_sequence ? count * length : 0, 0, unknown_base) &&
         holds(shard.labels, count * schema.labels.size(), 0, 1) &&
         holds(shard.tracks, count, length, schema.tracks.size()) &&
         holds(shard.sites, count, length, schema.labels.size()) &&
         holds(shard.masked, count, length, 1);
}

}  // namespace

std::string shard_file_name(Split split, std::size_t index) {
  return fmt::format("{}-{:05}.h5", split_name(split), index);
}

ShardInfo describe_shard(const Shard& shard) {
  ShardInfo info{.samples = std::ssize(shard.names)};
  const auto add = [&](std::string_view /*name*/, const auto& values) {
    const auto bytes = std::as_bytes(std::span(values));
    if (bytes.empty()) return;  // A null pointer would reset the checksum.
    info.bytes += std::ssize(bytes);
    info.checksum =
        crc32_z(info.checksum, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  };
  for (const std::string& name : shard.names) add("names", name);
  for_each_array(shard, add);
  // Without `is_positive`, since a damaged shard may have no labels.
  const std::size_t labels = shard.labels.size() / std::max<std::size_t>(shard.size(), 1);
  for (std::size_t window = 0; window < shard.size(); ++window) {
    const auto row = std::span(shard.labels).subspan(window * labels, labels);
    info.positives += std::ranges::count(row, 1) > 0 ? 1 : 0;
  }
  return info;
}

ShardInfo write_shard(const fs::path& path, const Schema& schema, const Shard& shard) {
  auto described = std::async(describe_shard, std::cref(shard));
  Hdf5Writer file(path, Hdf5Writer::Checksums::KeptElsewhere);
  file.set_attribute("version", dataset_format_version);
  file.set_attribute("window", schema.window);
  file.set_attribute("flank", schema.flank);
  file.write_texts("names", shard.names);
  for_each_array(shard, [&](const std::string& name, const auto& values) {
    std::size_t columns = 0;
    if (name == "bases") columns = schema.stored_length();
    if (name == "labels") columns = schema.labels.size();
    file.write(name, values, columns);
  });
  file.publish();
  ShardInfo info = described.get();
  info.file = path.filename();
  return info;
}

Shard read_shard(const fs::path& folder, const Manifest& manifest, const ShardInfo& info) {
  const fs::path path = folder / info.file;
  const Hdf5Reader file(path, repair);
  Shard shard;
  shard.names = file.read_texts("names");
  for_each_array(shard, [&]<typename T>(const std::string& name, std::vector<T>& values) {
    values = file.read<T>(name);
  });
  const ShardInfo found = describe_shard(shard);
  if (found.checksum != info.checksum || found.samples != info.samples) {
    throw InputError(path, "is damaged or belongs to another data set", repair);
  }
  if (!is_in_range(shard, manifest)) throw InputError(path, "holds values out of range", repair);
  return shard;
}

int bases_in_window(const Schema& schema, const Run& run) {
  const int end = schema.flank + schema.window;
  return std::max(0, std::min(run.end, end) - std::max(run.start, schema.flank));
}

void count_labels(const Schema& schema, const Shard& shard, SplitInfo& split) {
  const std::size_t labels = schema.labels.size();
  split.label_positives.resize(labels);
  split.label_bases.resize(labels);
  for (std::size_t window = 0; window < shard.size(); ++window) {
    split.scored_bases += schema.window;
    for (const Run& run : shard.masked[window]) split.scored_bases -= bases_in_window(schema, run);
    for (std::size_t label = 0; label < labels; ++label) {
      split.label_positives[label] += shard.labels[window * labels + label];
    }
    for (const Run& site : shard.sites[window]) {
      split.label_bases[site.channel] += bases_in_window(schema, site);
    }
  }
}

}  // namespace locusfit
