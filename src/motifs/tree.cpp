#include "motifs/tree.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include <fmt/core.h>

namespace locusfit {

/// Follows nearest neighbours until two are each other's, which takes quadratic time in all.
Tree::Tree(std::vector<float> distances, std::size_t leaves) : nodes_(leaves) {
  const auto between = [&](std::size_t a, std::size_t b) -> float& {
    return distances[a * leaves + b];
  };
  std::vector<std::size_t> rows(leaves);  // Those of the matrix that stand for a subtree.
  std::iota(rows.begin(), rows.end(), 0);
  std::vector<std::size_t> node_of = rows;
  std::vector<float> sizes(leaves, 1);
  std::vector<std::size_t> chain;
  while (rows.size() > 1) {
    if (chain.empty()) chain.push_back(rows[0]);
    const std::size_t a = chain.back();
    const std::size_t before = chain.size() > 1 ? chain.rbegin()[1] : a;
    std::size_t b = before;
    for (const std::size_t row : rows) {
      if (row != a && (b == a || between(a, row) < between(a, b))) b = row;
    }
    if (b != before) {
      chain.push_back(b);
      continue;
    }
    chain.resize(chain.size() - 2);
    nodes_.push_back({{node_of[b], node_of[a]}, between(a, b)});
    std::erase(rows, a);
    for (const std::size_t row : rows) {
      const float low = std::min(between(a, row), between(b, row));  // Rounding must not go below.
      between(row, b) = between(b, row) = std::max(
          (sizes[a] * between(a, row) + sizes[b] * between(b, row)) / (sizes[a] + sizes[b]), low);
    }
    sizes[b] += sizes[a];
    node_of[b] = nodes_.size() - 1;
  }
}

std::vector<std::vector<std::size_t>> Tree::cut(double distance) const {
  std::vector<std::vector<std::size_t>> groups(nodes_.size());
  for (std::size_t index = 0; index < nodes_.size(); ++index) {
    const Node& node = nodes_[index];
    if (node.children.empty()) groups[index] = {index};
    if (node.distance > distance) continue;
    for (const std::size_t child : node.children) {
      std::ranges::copy(std::exchange(groups[child], {}), std::back_inserter(groups[index]));
    }
  }
  std::erase_if(groups, [](const auto& group) { return group.empty(); });
  return groups;
}

std::string Tree::newick(std::span<const std::string> names) const {
  std::vector<std::string> texts(names.begin(), names.end());
  for (const Node& node : std::span(nodes_).subspan(names.size())) {
    const auto branch = [&](std::size_t child) {
      return fmt::format("{}:{:.5f}", std::exchange(texts[child], {}),
                         (node.distance - nodes_[child].distance) / 2);
    };
    texts.push_back(fmt::format("({},{})", branch(node.children[0]), branch(node.children[1])));
  }
  return (texts.empty() ? "" : texts.back()) + ";\n";
}

}  // namespace locusfit
