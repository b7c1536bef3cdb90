#include "motifs/cluster.hpp"

#include <algorithm>

#include "motifs/tree.hpp"

namespace locusfit {
namespace {

std::vector<float> distances_between(std::span<const Motif> motifs, ThreadPool& pool) {
  const std::size_t count = motifs.size();
  const std::vector<Profile> profiles(motifs.begin(), motifs.end());
  std::vector<float> distances(count * count);
  pool.for_each(count, [&](std::size_t a) {
    for (std::size_t b = a + 1; b < count; ++b) {
      distances[a * count + b] = distances[b * count + a] =
          static_cast<float>(profiles[a].distance(profiles[b]));
    }
  });
  return distances;
}

MotifCluster merge(std::span<const Motif> members, double trim_bits) {
  auto [placements, mean] = align_motifs(members);
  double bits = 0;  // Its best column stays, however weak.
  for (const Column& column : mean.columns) bits = std::max(bits, information(column));
  MotifCluster cluster{.placements = std::move(placements),
                       .mean = trimmed(mean, std::min(trim_bits, bits))};
  const auto dropped =
      std::ranges::find(mean.columns, cluster.mean.columns[0]) - mean.columns.begin();
  for (Placement& placement : cluster.placements) placement.offset -= static_cast<int>(dropped);
  for (const Motif& member : members) cluster.mean.sites += member.sites;
  cluster.mean.name = consensus(cluster.mean);
  return cluster;
}

}  // namespace

Clustering cluster_motifs(std::span<const Motif> motifs, const ClusterSettings& settings,
                          ThreadPool& pool) {
  std::vector<Motif> kept;
  std::vector<std::size_t> origins;
  std::vector<std::string> names;
  for (std::size_t index = 0; index < motifs.size() && kept.size() < settings.most; ++index) {
    Motif core = trimmed(motifs[index], settings.trim_bits);
    if (core.width() < std::max(settings.least_width, 1)) continue;
    origins.push_back(index);
    names.push_back(core.id);
    kept.push_back(std::move(core));
  }
  const Tree tree(distances_between(kept, pool), kept.size());
  std::vector<std::vector<std::size_t>> groups = tree.cut(settings.distance);
  std::ranges::sort(groups, {}, [](const auto& group) { return std::ranges::min(group); });

  Clustering clustering{std::vector<MotifCluster>(groups.size()), tree.newick(names)};
  pool.for_each(groups.size(), [&](std::size_t index) {
    std::ranges::sort(groups[index]);
    std::vector<Motif> members;
    for (const std::size_t leaf : groups[index]) members.push_back(kept[leaf]);
    MotifCluster& cluster = clustering.clusters[index] = merge(members, settings.trim_bits);
    for (const std::size_t leaf : groups[index]) cluster.members.push_back(origins[leaf]);
    cluster.mean.id = "cluster_" + std::to_string(index + 1);
  });
  return clustering;
}

}  // namespace locusfit
