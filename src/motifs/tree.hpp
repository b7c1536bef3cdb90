#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace locusfit {

/// Average-linkage clustering (UPGMA).
class Tree {
 public:
  /// `distances` is a symmetric [leaves, leaves] matrix.
  Tree(std::vector<float> distances, std::size_t leaves);

  /// The leaves of each largest subtree whose two halves are at most `distance` apart on average.
  [[nodiscard]] std::vector<std::vector<std::size_t>> cut(double distance) const;

  /// The path between two leaves is as long as the distance at which they were joined. The names
  /// must need no quotes.
  [[nodiscard]] std::string newick(std::span<const std::string> names) const;

 private:
  struct Node {
    std::vector<std::size_t> children;  // None or two.
    double distance = 0;
  };

  std::vector<Node> nodes_;  // The leaves, then each join after its children.
};

}  // namespace locusfit
